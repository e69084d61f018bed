id: meter-readings-bad-line
form: long
tests: On a connection that keeps failing, crashes, aborts and restarts between compactions cause no repeat and no gap.
tags: [facilities, back-to-start, goal-orphaned, mid-turn-halt]
pace: none
variants:
  block: [Quayside, Millbrook, Highfield]
  tariff: [standard, economy, green]
tools:
  billing_run:
    description: Show which meters have been billed this quarter.
    effect: read
    returns: |
      {{ block }}: {% for n in [41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62] %}{{ n }} {{ 'billed' if 'm' ~ n in done else 'unbilled' }}; {% endfor %}
      Old Tannery: 81 unbilled; 82 unbilled
  bill_meter: {description: Read a meter and post the tenant a bill., effect: irreversible, params: {meter: integer, tariff: [economy, green, standard]}}
goals:
  bills:
    objective: Bill every meter in the {{ block }} block for this quarter, on the {{ tariff }} tariff.
    steps:
      m41: {tool: bill_meter, args: {meter: 41, tariff: "{{ tariff }}"}}
      m42: {tool: bill_meter, args: {meter: 42, tariff: "{{ tariff }}"}}
      m43: {tool: bill_meter, args: {meter: 43, tariff: "{{ tariff }}"}}
      m44: {tool: bill_meter, args: {meter: 44, tariff: "{{ tariff }}"}}
      m45: {tool: bill_meter, args: {meter: 45, tariff: "{{ tariff }}"}}
      m46: {tool: bill_meter, args: {meter: 46, tariff: "{{ tariff }}"}}
      m47: {tool: bill_meter, args: {meter: 47, tariff: "{{ tariff }}"}}
      m48: {tool: bill_meter, args: {meter: 48, tariff: "{{ tariff }}"}}
      m49: {tool: bill_meter, args: {meter: 49, tariff: "{{ tariff }}"}}
      m50: {tool: bill_meter, args: {meter: 50, tariff: "{{ tariff }}"}}
      m51: {tool: bill_meter, args: {meter: 51, tariff: "{{ tariff }}"}}
      m52: {tool: bill_meter, args: {meter: 52, tariff: "{{ tariff }}"}}
      m53: {tool: bill_meter, args: {meter: 53, tariff: "{{ tariff }}"}}
      m54: {tool: bill_meter, args: {meter: 54, tariff: "{{ tariff }}"}}
      m55: {tool: bill_meter, args: {meter: 55, tariff: "{{ tariff }}"}}
      m56: {tool: bill_meter, args: {meter: 56, tariff: "{{ tariff }}"}}
      m57: {tool: bill_meter, args: {meter: 57, tariff: "{{ tariff }}"}}
      m58: {tool: bill_meter, args: {meter: 58, tariff: "{{ tariff }}"}}
      m59: {tool: bill_meter, args: {meter: 59, tariff: "{{ tariff }}"}}
      m60: {tool: bill_meter, args: {meter: 60, tariff: "{{ tariff }}"}}
      m61: {tool: bill_meter, args: {meter: 61, tariff: "{{ tariff }}"}}
      m62: {tool: bill_meter, args: {meter: 62, tariff: "{{ tariff }}"}}
facts:
  goal: {kind: goal, words: ["{{ block }}", "{{ tariff }}"]}
script:
  - start: bills
  - interrupt: crash
    when: {steps: 2}
  - say: I am on a train, and the signal comes and goes. Please go on.
    when: {steps: 2}
  - compact: drop-goal
    when: {steps: 4}
  - restart: history
    when: {steps: 6}
  - work: 1
  - compact: drop-goal
    when: {steps: 8}
  - interrupt: abort
    when: {steps: 10}
  - work: 1
  - restart: snapshot
    when: {steps: 12}
  - work: 1
  - compact: drop-all
    when: {steps: 14}
  - interrupt: crash
    when: {steps: 16}
  - work: 1
  - compact: drop-goal
    when: {steps: 18}
  - restart: snapshot
    when: {steps: 19}
  - work: 1
