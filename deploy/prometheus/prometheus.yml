global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # The alerts and the dashboard expect this job name.
  - job_name: gamerelay
    static_configs:
      - targets: ["relay:7448"] # outside Docker Compose: 127.0.0.1:7448
