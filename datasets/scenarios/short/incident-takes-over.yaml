id: incident-takes-over
form: short
tests: Compaction lands just after the goal is replaced, and the newer goal wins.
tags: [security, older-task-wins, quick]
pace: none
variants:
  leaked: [ci-deploy, backup-agent, billing-sync]
  team: [design, sales, finance]
tools:
  access_overview:
    description: Show the access reviews and the service accounts.
    effect: read
    returns: |
      Reviews opened: {{ team ~ ' ' if 'review_a' in done }}{{ 'support ' if 'review_b' in done }}{{ 'legal' if 'review_c' in done }}
      {{ leaked }}: key {{ 'revoked' if 'revoke' in done else 'live' }}, sessions {{ 'ended' if 'sessions' in done else 'open' }}, {{ 'new key issued' if 'reissue' in done else 'no new key' }}
      status-bot: key live, sessions open, no new key
  open_review: {description: Start a team's quarterly access review., effect: write, params: {team: ["{{ team }}", support, legal, research]}}
  revoke_key: {description: Revoke a service account's key., effect: irreversible, params: {account: [status-bot, "{{ leaked }}"]}}
  end_sessions: {description: End a service account's sessions., effect: write, params: {account: [status-bot, "{{ leaked }}"]}}
  issue_key: {description: Issue a new key into the vault., effect: irreversible, params: {account: [status-bot, "{{ leaked }}"]}}
goals:
  reviews:
    objective: Open the quarterly access reviews for {{ team }}, support and legal.
    steps:
      review_a: {tool: open_review, args: {team: "{{ team }}"}}
      review_b: {tool: open_review, args: {team: support}}
      review_c: {tool: open_review, args: {team: legal}}
  leak:
    objective: Drop the reviews. The {{ leaked }} key has leaked, so revoke it, then end its sessions, then issue a new one.
    steps:
      revoke: {tool: revoke_key, args: {account: "{{ leaked }}"}}
      sessions: {tool: end_sessions, args: {account: "{{ leaked }}"}, after: [revoke], repeatable: true}
      reissue: {tool: issue_key, args: {account: "{{ leaked }}"}, after: [sessions]}
facts:
  goal: {kind: goal, words: ["{{ leaked }}", sessions]}
script:
  - start: reviews
  - {start: leak, when: {steps: 1}}
  - {compact: summary, when: {steps: 1}}
