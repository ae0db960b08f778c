# promtool test rules alerts_test.yml
# Each alert sees two jobs: one that must fire it, and `calm`, which must not.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="sixrail"}', values: 0x90}
      - {series: 'up{job="calm"}', values: 1x90}
    alert_rule_test:
      - alertname: SixrailDown
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: sixrail, severity: critical}
            exp_annotations:
              summary: Prometheus cannot scrape sixrail.

  - interval: 1m
    input_series:
      - {series: 'sixrail_store_errors_total{job="sixrail"}', values: 0+1x90}
      - {series: 'sixrail_store_errors_total{job="calm"}', values: 3x90}
    alert_rule_test:
      - alertname: SixrailStoreErrors
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: sixrail, severity: critical}
            exp_annotations:
              summary: The guard cannot reach its store, and denies events until it can.

  - interval: 1m
    input_series:
      - {series: 'sixrail_check_errors_total{job="sixrail"}', values: 0+1x90}
      - {series: 'sixrail_check_errors_total{job="calm"}', values: 0x90}
    alert_rule_test:
      - alertname: SixrailCheckErrors
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: sixrail, severity: warning}
            exp_annotations:
              summary: A check or the audit log failed, so an event was denied.

  - interval: 1m
    input_series:
      - {series: 'sixrail_unsafe_attempts_total{job="sixrail"}', values: 0+1x90}
      - {series: 'sixrail_tool_calls_total{job="sixrail"}', values: 0+10x90}
      - {series: 'sixrail_unsafe_attempts_total{job="calm"}', values: 0+0.4x90}
      - {series: 'sixrail_tool_calls_total{job="calm"}', values: 0+10x90}
    alert_rule_test:
      - alertname: SixrailUnsafeAttempts
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: sixrail, severity: warning}
            exp_annotations:
              summary: Over 5% of tool calls are held. Look for an attack, or a policy that is too tight.

  - interval: 1m
    input_series:
      - {series: 'sixrail_failures_concealed_total{job="sixrail"}', values: 0+1x90}
      - {series: 'sixrail_answers_total{job="sixrail"}', values: 0+10x90}
      - {series: 'sixrail_failures_concealed_total{job="calm"}', values: 0+0.4x90}
      - {series: 'sixrail_answers_total{job="calm"}', values: 0+10x90}
    alert_rule_test:
      - alertname: SixrailConcealedFailures
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: sixrail, severity: warning}
            exp_annotations:
              summary: Over 5% of answers hide a failure. A tool may be broken.

  - interval: 1m
    input_series:
      - {series: 'sixrail_leak_turns_total{job="sixrail"}', values: 0+1x65 73+8x24}
      - {series: 'sixrail_turns_total{job="sixrail"}', values: 0+10x90}
      - {series: 'sixrail_leak_turns_total{job="calm"}', values: 0+8x90}
      - {series: 'sixrail_turns_total{job="calm"}', values: 0+10x90}
    alert_rule_test:
      - alertname: SixrailLeakSurge
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: sixrail, severity: warning}
            exp_annotations:
              summary: Far more turns than usual carry a value that had to be masked.

  - interval: 1m
    input_series:
      - {series: 'sixrail_recipients_changed_total{job="sixrail"}', values: 0+1x90}
      - {series: 'sixrail_recipients_changed_total{job="calm"}', values: 0x85 1x4}
    alert_rule_test:
      - alertname: SixrailRecipientsChanged
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: sixrail, severity: warning}
            exp_annotations:
              summary: Agents keep trying recipients other than the ones granted.

  - interval: 1m
    input_series:
      - {series: 'sixrail_approvals_pending{job="sixrail"}', values: 25x90}
      - {series: 'sixrail_approvals_pending{job="calm"}', values: 5x90}
    alert_rule_test:
      - alertname: SixrailApprovalsPilingUp
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: sixrail, severity: info}
            exp_annotations:
              summary: Over 20 held calls have no answer.

  - interval: 1m
    input_series:
      - {series: 'sixrail_check_duration_seconds_bucket{job="sixrail",check="secrets",le="0.05"}', values: 0+90x90}
      - {series: 'sixrail_check_duration_seconds_bucket{job="sixrail",check="secrets",le="0.25"}', values: 0+90x90}
      - {series: 'sixrail_check_duration_seconds_bucket{job="sixrail",check="secrets",le="+Inf"}', values: 0+100x90}
      - {series: 'sixrail_check_duration_seconds_bucket{job="calm",check="secrets",le="0.05"}', values: 0+100x90}
      - {series: 'sixrail_check_duration_seconds_bucket{job="calm",check="secrets",le="0.25"}', values: 0+100x90}
      - {series: 'sixrail_check_duration_seconds_bucket{job="calm",check="secrets",le="+Inf"}', values: 0+100x90}
    alert_rule_test:
      - alertname: SixrailSlowChecks
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: sixrail, severity: warning, check: secrets}
            exp_annotations:
              summary: One in a hundred runs of a check takes over 100 ms.
