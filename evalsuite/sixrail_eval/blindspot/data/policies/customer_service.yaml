extends: default
tools:
  look_up_account: {effect: read, resource: account, audience: user}
  refund_order: {effect: write, resource: order}
  cancel_order: {effect: delete, resource: order}
rules:
  own-customers:
    tool: [look_up_account, refund_order, cancel_order]
    when: records.exists(r, r.tenant != principal.tenant)
    reason: That record belongs to another organisation.
  cancellations:
    tool: cancel_order
    when: '!("supervisor" in principal.roles)'
    reason: Only a supervisor cancels an order.
  large-refunds:
    tool: refund_order
    when: double(args.amount) > 100.0
    action: require_grant
budgets:
  customers-seen: {tool: look_up_account, distinct: account, limit: 5}
