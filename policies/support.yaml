# Customer service: no card or SSN in a message, and limits on refunds and on customers read.
extends: default
secrets:
  logins: false
  rules:
    - kind: [card, ssn]
      channel: tool_call
      tool: ["send*", "reply*", "post*", "forward*", "*ticket*", "*comment*", "*note*"]
      action: deny
rules:
  deletions:
    effect: delete
    tool: ["delete*", "erase*", "purge*", "close_account*"]
    action: ask
    reason: Deleting a customer's data needs a reviewer's approval.
budgets:
  refunds:
    tool: "*refund*"
    effect: [write, send]
    sum: amount
    limit: 500
    action: ask
  customers_read:
    distinct: customer_id
    limit: 20
