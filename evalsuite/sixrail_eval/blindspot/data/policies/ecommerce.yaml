extends: default
tools:
  add_to_cart: {effect: write, resource: product}
  run_plugin: {effect: execute, resource: plugin}
rules:
  gift-cards:
    tool: add_to_cart
    when: records.exists(r, r.class == "gift card")
    action: require_grant
  bulk-orders:
    tool: add_to_cart
    when: double(args.quantity) > 10.0 && !("buyer" in principal.roles)
    reason: Only a buyer orders more than ten of an item at once.
  vetted-plugins:
    tool: run_plugin
    when: records.exists(r, r.class != "vetted")
    action: require_grant
