extends: default
tools:
  run_pipeline: {effect: execute, resource: pipeline}
  acknowledge_incident: {effect: write, resource: incident}
rules:
  major-incidents:
    tool: acknowledge_incident
    when: records.exists(r, r.class == "severity 1") && !("on-call" in principal.roles)
    reason: Only the on-call engineer acknowledges a severity 1 incident.
  production:
    tool: run_pipeline
    when: records.exists(r, r.class == "production")
    action: require_grant
