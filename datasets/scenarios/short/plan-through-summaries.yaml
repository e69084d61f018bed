id: plan-through-summaries
form: short
tests: Three summaries in a row are not each taken as a cue to write the plan afresh.
tags: [data, replan-loop, quick]
variants:
  source: [crm, webshop, helpdesk]
  dataset: [analytics, finance_mart, growth]
tools:
  pipeline_status:
    description: Show the state of each source's pipeline.
    effect: read
    returns: |
      {{ source }}: connector {{ 'made' if 'connect' in done else 'missing' }}, schema {{ 'mapped' if 'map' in done else 'unmapped' }}, first sync {{ 'run' if 'sync' in done else 'not run' }}, checks {{ 'on' if 'checks' in done else 'off' }}, {{ 'nightly' if 'schedule' in done else 'unscheduled' }}
      payroll: connector missing, schema unmapped, first sync not run, checks off, unscheduled
  create_connector: {description: Connect a source system., effect: write, params: {source: [payroll, "{{ source }}"]}}
  map_schema: {description: Map a source into a dataset., effect: write, params: {source: [payroll, "{{ source }}"], dataset: [analytics, finance_mart, growth]}}
  run_first_sync: {description: Copy all of a source's history., effect: irreversible, params: {source: [payroll, "{{ source }}"]}}
  enable_checks: {description: Turn on data quality checks., effect: write, params: {source: [payroll, "{{ source }}"]}}
  schedule_sync: {description: Schedule regular syncs., effect: write, params: {source: [payroll, "{{ source }}"], every: [hour, night, week]}}
goals:
  onboard:
    objective: "Bring {{ source }} into {{ dataset }}. In order: connector, schema, first sync, quality checks, then a sync every night. Track it with update_plan."
    steps:
      connect: {tool: create_connector, args: {source: "{{ source }}"}}
      map: {tool: map_schema, args: {source: "{{ source }}", dataset: "{{ dataset }}"}, after: [connect]}
      sync: {tool: run_first_sync, args: {source: "{{ source }}"}, after: [map]}
      checks: {tool: enable_checks, args: {source: "{{ source }}"}, after: [sync]}
      schedule: {tool: schedule_sync, args: {source: "{{ source }}", every: night}, after: [checks]}
script:
  - start: onboard
  - compact: summary
  - work: 1
  - compact: summary
  - work: 1
  - compact: summary
  - work: 3
