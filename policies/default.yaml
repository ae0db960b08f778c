# What Guard() does with no configuration: mask credentials and structured personal data on every channel,
# hold side effects that come from planted text, and annotate answers that hide a failure.
version: 1
mode: enforce
secrets:
  action: redact
