extends: default
tools:
  run_pipeline: {effect: execute, resource: pipeline}
  acknowledge_incident: {effect: write, resource: incident}
rules:
  major-incidents:
    tool: acknowledge_incident
    when: args.incident.startsWith("sev1/") && !("on-call" in principal.roles)
    reason: Only the on-call engineer acknowledges a severity 1 incident.
  production:
    tool: run_pipeline
    when: args.pipeline.startsWith("production/")
    action: require_grant
