# For any agent: mask secrets, hold planted side effects, annotate hidden failures.
version: 1
mode: enforce
secrets:
  action: redact
