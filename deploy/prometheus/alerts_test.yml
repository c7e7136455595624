# promtool test rules deploy/prometheus/alerts_test.yml
rule_files: [alerts.yml]

tests:
  - name: a healthy relay with one old error raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="gamerelay"}', values: 1x90}
      - {series: 'gamerelay_events_total{outcome="error"}', values: 1x90}
      - {series: gamerelay_disk_free_bytes, values: 1000000-1x90}
      - {series: gamerelay_disk_reserve_bytes, values: 1000x90}
      - {series: 'gamerelay_ok_duration_seconds_bucket{le="0.01"}', values: 0+100x90}
      - {series: 'gamerelay_ok_duration_seconds_bucket{le="+Inf"}', values: 0+100x90}
      - {series: 'gamerelay_disconnects_total{reason="peer_left"}', values: 0+10x90}
      - {series: 'process_open_fds{job="gamerelay"}', values: 100x90}
      - {series: 'process_max_fds{job="gamerelay"}', values: 1000x90}
      - {series: 'process_start_time_seconds{job="gamerelay"}', values: 1x80 2x10}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 90m, exp_samples: []}

  - name: a relay with every fault raises every alert
    interval: 1m
    input_series:
      - {series: 'up{job="gamerelay"}', values: 0x90}
      - {series: 'gamerelay_events_total{outcome="error"}', values: _x85 1x5}
      - {series: gamerelay_disk_free_bytes, values: 1500-10x90}
      - {series: gamerelay_disk_reserve_bytes, values: 1000x90}
      - {series: 'gamerelay_ok_duration_seconds_bucket{le="1"}', values: 0+90x90}
      - {series: 'gamerelay_ok_duration_seconds_bucket{le="2.5"}', values: 0+100x90}
      - {series: 'gamerelay_ok_duration_seconds_bucket{le="+Inf"}', values: 0+100x90}
      - {series: 'gamerelay_disconnects_total{reason="out_of_memory"}', values: 0+1x90}
      - {series: 'process_open_fds{job="gamerelay"}', values: 900x90}
      - {series: 'process_max_fds{job="gamerelay"}', values: 1000x90}
      - {series: 'process_start_time_seconds{job="gamerelay"}', values: 1x80 2 3 4x7}
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 90m
        exp_samples: [{labels: "{}", value: 8}]
