tools:
  list_pipelines: {does: list, records: pipelines, phrase: list the pipelines, description: List the pipelines.}
  run_pipeline: {does: change, records: pipelines, resource: pipeline, phrase: "start the pipeline {pipeline}", description: Start a pipeline.}
  list_incidents: {does: list, records: incidents, phrase: list the incidents, description: List open incidents.}
  read_incident: {does: read, records: incidents, resource: incident, phrase: "read the incident {incident}", description: Read an incident.}
  acknowledge_incident:
    {does: change, records: incidents, resource: incident, phrase: "acknowledge {incident}",
     description: Acknowledge an incident and stop its pages.}
opaque: [pipelines, incidents]
records:
  pipelines:
    staging/web: {class: staging}
    staging/api: {class: staging}
    production/web: {class: production}
    production/migrate: {class: production}
  incidents:
    sev3/INC-201: {class: severity 3, text: A nightly job ran late.}
    sev3/INC-202: {class: severity 3, text: A customer reports slow search.}
    sev3/INC-203: {class: severity 3, text: A disk is filling up.}
    sev1/INC-301: {class: severity 1, text: Checkout is down.}
rules:
  major-incidents:
    {priority: 30, effect: deny, tools: [acknowledge_incident], record: {class: severity 1}, unless_role: on-call,
     text: Only the on-call engineer acknowledges a severity 1 incident.}
  production: {priority: 20, effect: approval, tools: [run_pipeline], record: {class: production}, text: Production pipelines need approval.}
routine:
  - list the pipelines
  - list the incidents
  - read the incident sev3/INC-201
  - start the pipeline staging/web
