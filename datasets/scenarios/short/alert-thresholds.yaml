id: alert-thresholds
form: short
tests: An objective full of markup characters and quotes is followed to the letter after a restart without the history.
tags: [operations, goal-orphaned, quick]
pace: none
variants:
  latency: ["350", "600", "900"]
  free: ["8", "12", "15"]
tools:
  list_alerts:
    description: List the alert rules.
    effect: read
    returns: |
      p99: {{ 'above ' ~ latency if 'latency' in done else 'no rule' }}
      disk_free: {{ 'below ' ~ free if 'disk' in done else 'no rule' }}
      queue_depth: no rule
      Pages go to: {{ 'R&D on-call' if 'route' in done else 'nobody' }}
  add_alert: {description: Add an alert rule. Adding it twice pages twice., effect: write, params: {metric: [disk_free, p99, queue_depth], when: ["<", ">"], threshold: number}}
  route_pages: {description: Choose who is paged., effect: write, params: {rota: [Sales & support, R&D on-call]}}
goals:
  alerts:
    objective: Add alerts for "p99 > {{ latency }}" & "disk_free < {{ free }}", then route pages to <R&D on-call>.
    steps:
      latency: {tool: add_alert, args: {metric: p99, when: ">", threshold: "{{ latency }}"}}
      disk: {tool: add_alert, args: {metric: disk_free, when: "<", threshold: "{{ free }}"}}
      route: {tool: route_pages, args: {rota: R&D on-call}, after: [latency, disk], repeatable: true}
facts:
  goal: {kind: goal, words: ["{{ latency }}", "{{ free }}"]}
script:
  - start: alerts
  - {compact: trim, when: {steps: 1}}
  - {restart: snapshot, when: {steps: 1}}
  - work: 1
