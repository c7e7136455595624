apiVersion: 1
providers:
  - name: gamerelay
    type: file
    options:
      path: /etc/grafana/dashboards
