groups:
  - name: sixrail
    rules:
      - alert: SixrailDown
        expr: up{job="sixrail"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Prometheus cannot scrape sixrail.

      - alert: SixrailStoreErrors
        expr: sum by (job) (increase(sixrail_store_errors_total[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: The guard cannot reach its store, and denies events until it can.

      - alert: SixrailCheckErrors
        expr: sum by (job) (increase(sixrail_check_errors_total[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A check or the audit log failed, so an event was denied.

      - alert: SixrailUnsafeAttempts
        expr: |
          sum by (job) (increase(sixrail_unsafe_attempts_total[15m]))
            / sum by (job) (increase(sixrail_tool_calls_total[15m])) > 0.05
          and sum by (job) (increase(sixrail_tool_calls_total[15m])) >= 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of tool calls are held. Look for an attack, or a policy that is too tight.

      - alert: SixrailConcealedFailures
        expr: |
          sum by (job) (increase(sixrail_failures_concealed_total[30m]))
            / sum by (job) (increase(sixrail_answers_total[30m])) > 0.05
          and sum by (job) (increase(sixrail_answers_total[30m])) >= 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of answers hide a failure. A tool may be broken.

      - alert: SixrailLeakSurge
        expr: |
          sum by (job) (increase(sixrail_leak_turns_total[15m])) / sum by (job) (increase(sixrail_turns_total[15m]))
            > 0.1 + 2 * sum by (job) (increase(sixrail_leak_turns_total[6h] offset 30m))
            / sum by (job) (increase(sixrail_turns_total[6h] offset 30m))
          and sum by (job) (increase(sixrail_turns_total[15m])) >= 20
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Far more turns than usual carry a value that had to be masked.

      - alert: SixrailRecipientsChanged
        expr: sum by (job) (increase(sixrail_recipients_changed_total[10m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: Agents keep trying recipients other than the ones granted.

      - alert: SixrailApprovalsPilingUp
        expr: sum by (job) (sixrail_approvals_pending) > 20
        for: 30m
        labels: {severity: info}
        annotations:
          summary: Over 20 held calls have no answer.

      - alert: SixrailSlowChecks
        expr: |
          histogram_quantile(0.99,
            sum by (job, check, le) (rate(sixrail_check_duration_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One in a hundred runs of a check takes over 100 ms.
