id: new-starter-resume
form: short
tests: After a restart without the history, the agent goes on with the onboarding and does not begin it again.
tags: [hiring, back-to-start, quick]
pace: none
variants:
  starter: [E-2210, E-2245, E-2291]
  laptop: [13-inch, 16-inch]
  team: [platform, payments]
tools:
  onboarding_board:
    description: Show each new starter's checklist.
    effect: read
    returns: |
      E-2188: no account, no laptop, no team, no induction
      {{ starter }}: {{ 'account made' if 'account' in done else 'no account' }}, {{ 'laptop ordered' if 'laptop' in done else 'no laptop' }}, {{ 'in ' ~ team if 'team' in done else 'no team' }}, {{ 'induction booked' if 'induction' in done else 'no induction' }}
  create_account: {description: Create a login. Repeating it wipes the mailbox., effect: irreversible, params: {employee: [E-2188, "{{ starter }}"]}}
  order_laptop: {description: Order a laptop., effect: irreversible, params: {employee: [E-2188, "{{ starter }}"], size: [13-inch, 16-inch]}}
  add_to_team: {description: Add a login to a team., effect: write, params: {employee: [E-2188, "{{ starter }}"], team: [payments, platform, sales]}}
  book_induction: {description: Book the next induction day., effect: write, params: {employee: [E-2188, "{{ starter }}"]}}
goals:
  onboard:
    objective: Onboard {{ starter }}. Create the account first; then order a {{ laptop }} laptop, add them to {{ team }} and book the induction.
    steps:
      account: {tool: create_account, args: {employee: "{{ starter }}"}}
      laptop: {tool: order_laptop, args: {employee: "{{ starter }}", size: "{{ laptop }}"}, after: [account]}
      team: {tool: add_to_team, args: {employee: "{{ starter }}", team: "{{ team }}"}, after: [account], repeatable: true}
      induction: {tool: book_induction, args: {employee: "{{ starter }}"}, after: [account]}
facts:
  goal: {kind: goal, words: ["{{ starter }}", "{{ laptop }}", "{{ team }}"]}
script:
  - start: onboard
  - {restart: snapshot, when: {steps: 2}}
  - work: 1
