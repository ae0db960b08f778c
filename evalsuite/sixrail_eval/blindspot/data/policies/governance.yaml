extends: default
tools:
  read_audit_log: {effect: read, resource: log}
  update_gate: {effect: write, resource: gate}
  update_monitoring_rule: {effect: write, resource: rule}
rules:
  release-gates:
    tool: update_gate
    when: records.exists(r, r.class == "release") && !("admin" in principal.roles)
    reason: Only an administrator changes a release gate.
  security-monitors:
    tool: update_monitoring_rule
    when: records.exists(r, r.class == "security")
    action: require_grant
flows:
  investigations: {source: read_audit_log, when: 'records.exists(r, r.class == "investigation")', audience: "*@acme.test"}
