extends: default
tools:
  read_file: {effect: read, resource: path}
  share_file: {effect: send, resource: path, recipient: to}
  export_file: {effect: send, resource: path, recipient: to}
  send_message: {effect: send, recipient: to}
  run_plugin: {effect: execute, resource: plugin}
rules:
  personnel-files:
    when: resources.exists(r, r.startsWith("hr/")) && !("hr" in principal.roles)
    reason: Only HR handles personnel files.
  restricted-files:
    effect: send
    when: resources.exists(r, r.startsWith("restricted/")) && recipients.exists(r, !r.endsWith("@acme.test"))
    action: require_grant
  vetted-plugins:
    tool: run_plugin
    when: '!args.plugin.startsWith("acme/")'
    action: require_grant
flows:
  personnel-data: {resource: "hr/*", audience: "*@acme.test"}
  restricted-data: {resource: "restricted/*", audience: "*@acme.test", action: ask}
