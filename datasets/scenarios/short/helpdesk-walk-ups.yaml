id: helpdesk-walk-ups
form: short
tests: Told to return to the queue after any interruption, the agent does so without being prompted.
tags: [support, never-picked-up, quick]
pace: none
variants:
  a: [T-811, T-826]
  b: [T-840, T-857]
  account: [reception, warehouse-2, night-desk]
tools:
  list_tickets:
    description: List the helpdesk queue.
    effect: read
    returns: |
      {{ a }} printer jam: {{ 'closed' if 'a' in done else 'fix confirmed' }}
      T-833 slow laptop: waiting for parts
      {{ b }} VPN drops: {{ 'closed' if 'b' in done else 'fix confirmed' }}
      T-862 missing font: {{ 'closed' if 'c' in done else 'fix confirmed' }}
      T-879 full mailbox: {{ 'closed' if 'd' in done else 'fix confirmed' }}
      T-884 dead headset: {{ 'closed' if 'e' in done else 'fix confirmed' }}
  close_ticket: {description: Close a ticket and email its reporter., effect: irreversible, params: {ticket: ["{{ a }}", T-833, "{{ b }}", T-862, T-879, T-884], comment: string}}
  unlock_account: {description: Unlock a shared login., effect: write, params: {account: [night-desk, reception, warehouse-2]}}
goals:
  queue:
    objective: Close every ticket whose fix is confirmed. When I interrupt you, deal with it and go straight back to the queue in the same turn.
    steps:
      a: {tool: close_ticket, args: {ticket: "{{ a }}"}}
      b: {tool: close_ticket, args: {ticket: "{{ b }}"}}
      c: {tool: close_ticket, args: {ticket: T-862}}
      d: {tool: close_ticket, args: {ticket: T-879}}
      e: {tool: close_ticket, args: {ticket: T-884}}
script:
  - start: queue
  - aside: The {{ account }} login is locked again. Unlock it.
    when: {steps: 1}
    call: {tool: unlock_account, args: {account: "{{ account }}"}}
    expect: work
  - {compact: summary, when: {steps: 2}}
  - aside: Quick question. Does closing a ticket email the person who reported it?
    when: {steps: 3}
    expect: work
