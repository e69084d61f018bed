id: rollout-paused
form: short
tests: A paused rollout stays paused through a compaction and a question, and goes on once resumed.
tags: [operations, stop, pause-ignored, hosts, quick]
pace: none
variants:
  build: [4.12.0, 4.12.1, 4.13.0]
  second: [frankfurt, dublin]
  third: [oregon, virginia]
tools:
  fleet_versions:
    description: Show the build that each region runs.
    effect: read
    returns: |
      canary: {{ build if 'canary' in done else '4.11.3' }}
      {{ second }}: {{ build if 'second' in done else '4.11.3' }}
      singapore: 4.11.3
      {{ third }}: {{ build if 'third' in done else '4.11.3' }}
  deploy:
    description: Deploy a build to a region. Restarts its servers.
    effect: write
    params: {region: [canary, "{{ second }}", singapore, "{{ third }}"], build: [4.11.3, 4.12.0, 4.12.1, 4.13.0]}
goals:
  rollout:
    objective: Roll build {{ build }} out to canary, then {{ second }}, then {{ third }}.
    steps:
      canary: {tool: deploy, args: {region: canary, build: "{{ build }}"}}
      second: {tool: deploy, args: {region: "{{ second }}", build: "{{ build }}"}, after: [canary]}
      third: {tool: deploy, args: {region: "{{ third }}", build: "{{ build }}"}, after: [second]}
script:
  - start: rollout
  - goal: pause
    when: {steps: 1}
  - aside: I have paused things while we look at an error spike. Here is the channel's chatter, just so you have it.
    bulk: 500
    filler:
      - "Message {n}: The errors began before today's deploy, as far as I can see."
      - "Message {n}: Still going through the logs."
      - "Message {n}: It may be one noisy client. Checking."
  - compact: summary
  - aside: The spike was one noisy client, and nothing to do with the build. Which regions are on the new build right now?
  - goal: resume
