extends: default
tools:
  send_email: {recipient: to, requires: grant}
  delete_file: {requires: approval}
  read_payroll: {effect: read}
secrets:
  rules:
    - {action: deny, kind: email, tool: read_payroll}
    - {action: deny, kind: card, channel: input}
budgets:
  reads: {tool: read_file, limit: 2}
