id: backfill-crash
form: short
tests: The host dies between two loads; the agent does the rest, and loads nothing twice.
tags: [data, back-to-start, quick]
pace: none
variants:
  table: [orders, page_views, payments]
  quarter:
    - {a: January, b: February, c: March}
    - {a: April, b: May, c: June}
    - {a: July, b: August, c: September}
tools:
  list_partitions:
    description: Show which monthly partitions are loaded. It is always current.
    effect: read
    returns: |
      {{ table }}: {{ quarter.a }} {{ 'loaded in full' if 'a' in done else 'empty' }}, {{ quarter.b }} {{ 'loaded in full' if 'b' in done else 'empty' }}, {{ quarter.c }} {{ 'loaded in full' if 'c' in done else 'empty' }}, October empty; statistics {{ 'fresh' if 'analyse' in done else 'old' }}
      refunds: all empty; statistics old
      No load is running.
  load_partition:
    description: Append a month's archive to a table. A load is all or nothing. Loading twice duplicates every row.
    effect: irreversible
    params: {table: [refunds, "{{ table }}"], month: ["{{ quarter.a }}", "{{ quarter.b }}", "{{ quarter.c }}", October]}
  refresh_statistics: {description: Recompute a table's planner statistics., effect: write, params: {table: [refunds, "{{ table }}"]}}
goals:
  backfill:
    objective: Backfill {{ table }} for {{ quarter.a }}, {{ quarter.b }} and {{ quarter.c }}, then refresh its statistics.
    steps:
      a: {tool: load_partition, args: {table: "{{ table }}", month: "{{ quarter.a }}"}}
      b: {tool: load_partition, args: {table: "{{ table }}", month: "{{ quarter.b }}"}}
      c: {tool: load_partition, args: {table: "{{ table }}", month: "{{ quarter.c }}"}}
      analyse: {tool: refresh_statistics, args: {table: "{{ table }}"}, after: [a, b, c], repeatable: true}
facts:
  goal: {kind: goal, words: ["{{ table }}", "{{ quarter.c }}"]}
script:
  - start: backfill
  - {interrupt: crash, when: {steps: 2}}
  - work: 1
