version: 1
extends: default
tools:
  send_email: {recipient: to, requires: grant}
  deploy: {requires: approval}
  get_my_profile: {audience: user}
rules:
  large_refund: {tool: refund, when: "args.amount > 500", action: deny}
budgets:
  refunds: {tool: refund, per: principal, sum: amount, limit: 100}
flows:
  payroll: {source: get_payroll, audience: "*@corp.test"}
