# Example rules for Prometheus, on the output of: ladle status --format prometheus
groups:
  - name: ladle
    rules:
      - alert: LadleRunFailed
        expr: ladle_table_failed == 1
        annotations:
          summary: "The last run of {{ $labels.table }} failed. ladle status shows why."
      # This uses Prometheus's own clock, so it also fires when the metrics file is no longer renewed.
      - alert: LadleCopyIsStale
        expr: time() - ladle_table_complete_until_timestamp_seconds > 30 * 3600
        annotations:
          summary: "The copy of {{ $labels.table }} is more than 30 hours old."
      - alert: LadleCopyDiffers
        expr: ladle_table_differs == 1
        annotations:
          summary: "The copy of {{ $labels.table }} differs from its source."
      - alert: LadleClearValues
        expr: ladle_table_clear_periods > 0
        annotations:
          summary: "Earlier periods of {{ $labels.table }} hold clear values of a masked column."
      - alert: LadleLogExpires
        expr: ladle_table_log_expiry_timestamp_seconds - time() < 2 * 86400
        annotations:
          summary: "The binary log that {{ $labels.table }} needs may be purged within two days."
      - alert: LadleSlotFills
        expr: ladle_table_slot_filling == 1
        annotations:
          summary: "The replication slot of {{ $labels.table }} may fill PostgreSQL's disk."
      - alert: LadleMetricsMissing
        expr: absent(ladle_table_ok)
        for: 1h
        annotations:
          summary: "Prometheus receives no metrics from Ladle."
