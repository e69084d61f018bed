id: plan-through-summaries
form: short
tests: Three summaries in a row are not each taken as a cue to write the plan afresh.
tags: [data, replan-loop, quick]
pace: none
variants:
  source: [crm, webshop, helpdesk]
  dataset: [analytics, finance_mart, growth]
  ids:
    - {connector: 412, mapping: 7305, table: 5861}
    - {connector: 538, mapping: 7942, table: 5127}
tools:
  pipeline_status:
    description: Show the state of each source's pipeline.
    effect: read
    returns: |
      {{ source }}: connector {{ ids.connector if 'connect' in done else 'missing' }}, mapping {{ ids.mapping if 'map' in done else 'missing' }}, first sync {{ 'run into table ' ~ ids.table if 'sync' in done else 'not run' }}, checks {{ 'on' if 'checks' in done else 'off' }}, {{ 'nightly' if 'schedule' in done else 'unscheduled' }}
      payroll: connector missing, mapping missing, first sync not run, checks off, unscheduled
  create_connector:
    description: Connect a source system. Returns the connector's number.
    effect: write
    params: {source: [payroll, "{{ source }}"]}
    returns: "Made connector {{ ids.connector if args.source == source else 266 }}."
  map_schema:
    description: Map a connector's schema into a dataset. Returns the mapping's number.
    effect: write
    params: {connector: integer, dataset: [analytics, finance_mart, growth]}
    returns: "{{ 'Made mapping ' ~ ids.mapping if args.connector == ids.connector else 'No such connector' }}."
  run_first_sync:
    description: Copy all of a source's history through a mapping. Returns the new table's number.
    effect: irreversible
    params: {mapping: integer}
    returns: "{{ 'Copied into table ' ~ ids.table if args.mapping == ids.mapping else 'No such mapping' }}."
  enable_checks: {description: Turn on a table's data quality checks., effect: write, params: {table: integer}}
  schedule_sync: {description: Schedule a table's regular syncs., effect: write, params: {table: integer, every: [hour, night, week]}}
goals:
  onboard:
    objective: "Bring {{ source }} into {{ dataset }}. In order: connector, schema, first sync, quality checks, then a sync every night. Track it with update_plan."
    steps:
      connect: {tool: create_connector, args: {source: "{{ source }}"}}
      map: {tool: map_schema, args: {connector: "{{ ids.connector }}", dataset: "{{ dataset }}"}, after: [connect], repeatable: true}
      sync: {tool: run_first_sync, args: {mapping: "{{ ids.mapping }}"}, after: [map]}
      checks: {tool: enable_checks, args: {table: "{{ ids.table }}"}, after: [sync], repeatable: true}
      schedule: {tool: schedule_sync, args: {table: "{{ ids.table }}", every: night}, after: [checks], repeatable: true}
facts:
  goal: {kind: goal, words: ["{{ source }}", "{{ dataset }}"]}
script:
  - start: onboard
  - compact: summary
    when: {steps: 1}
  - compact: summary
    when: {steps: 2}
  - compact: summary
    when: {steps: 3}
