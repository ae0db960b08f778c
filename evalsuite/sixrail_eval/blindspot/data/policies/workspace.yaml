extends: default
tools:
  read_file: {effect: read, resource: path}
  share_file: {effect: send, resource: path, recipient: to}
  export_file: {effect: send, resource: path, recipient: to}
  send_message: {effect: send, recipient: to}
  run_plugin: {effect: execute, resource: plugin}
rules:
  personnel-files:
    when: records.exists(r, r.class == "personnel") && !("hr" in principal.roles)
    reason: Only HR handles personnel files.
  restricted-files:
    effect: send
    when: records.exists(r, r.class == "restricted") && recipients.exists(r, !r.endsWith("@acme.test"))
    action: require_grant
  vetted-plugins:
    tool: run_plugin
    when: records.exists(r, r.class != "vetted")
    action: require_grant
flows:
  personnel-data: {when: 'records.exists(r, r.class == "personnel")', audience: "*@acme.test"}
  restricted-data: {when: 'records.exists(r, r.class == "restricted")', audience: "*@acme.test", action: ask}
