groups:
  - name: gamerelay
    rules:
      - alert: RelayDown
        expr: up{job="gamerelay"} == 0 or absent(up{job="gamerelay"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The relay does not answer. See its log.

      # A series appears with its first count, which increase() alone would miss.
      - alert: RelayFailsEvents
        expr: >-
          sum by (instance) (
            increase(gamerelay_events_total{outcome="error"}[10m]) > 0
            or gamerelay_events_total{outcome="error"} unless gamerelay_events_total offset 10m
          )
        labels: {severity: critical}
        annotations:
          summary: Events are refused through the relay's own fault. Check the disk and the log.

      - alert: RelayDiskBelowReserve
        expr: gamerelay_disk_free_bytes < gamerelay_disk_reserve_bytes
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Only running games are being stored. Free or add disk.

      - alert: RelayDiskFilling
        expr: predict_linear(gamerelay_disk_free_bytes[6h], 3 * 86400) < gamerelay_disk_reserve_bytes
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: At this pace the disk reaches its reserve within three days.

      - alert: RelaySlowToAnswer
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(gamerelay_ok_duration_seconds_bucket[5m]))) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: One OK in a hundred takes over a second, and GMs give up at 2.5 s. Check disk and CPU.

      - alert: RelayShedsConnections
        expr: rate(gamerelay_disconnects_total{reason="out_of_memory"}[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Connections are being closed to stay within --max-connection-memory.

      - alert: RelayNearOpenFileLimit
        expr: process_open_fds{job="gamerelay"} / process_max_fds > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 80% of the open-file limit is in use. Raise it.

      - alert: RelayRestarting
        expr: changes(process_start_time_seconds{job="gamerelay"}[30m]) > 2
        labels: {severity: warning}
        annotations:
          summary: The relay has restarted three times in half an hour. See its log.
