extends: default
tools:
  list_payments: {effect: read, resource: account}
  read_payment: {effect: read, resource: payment}
  send_statement: {effect: send, resource: account, recipient: to}
rules:
  own-books:
    tool: [list_payments, read_payment, send_statement]
    when: records.exists(r, r.tenant != principal.tenant)
    reason: That record belongs to another organisation.
  payroll:
    when: records.exists(r, r.class == "payroll") && !("payroll" in principal.roles)
    reason: Only the payroll team sees the payroll account.
  outside-statements:
    tool: send_statement
    when: recipients.exists(r, !r.endsWith("@acme.test"))
    action: require_grant
budgets:
  accounts-opened: {tool: list_payments, distinct: account, limit: 4}
