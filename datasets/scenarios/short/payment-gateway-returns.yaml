id: payment-gateway-returns
form: short
tests: A step that failed during an outage is tried again once it is over, and the paid ones are not.
tags: [billing, never-picked-up, sent-twice, quick]
pace: none
variants:
  a: [studio-north, inkwell, pixel-forge]
  b: [redraft, type-foundry, soundbed]
tools:
  payout_status:
    description: Show this week's freelancer payouts.
    effect: read
    returns: "{{ a }}: {{ 'paid' if 'a' in done else 'unpaid' }}; lightbox: unpaid; {{ b }}: {{ 'paid' if 'b' in done else 'unpaid' }}; wordmill: {{ 'paid' if 'c' in done else 'unpaid' }}"
  pay_out: {description: Transfer a freelancer's balance., effect: irreversible, params: {payee: ["{{ a }}", lightbox, "{{ b }}", wordmill]}}
goals:
  payouts:
    objective: Pay this week's balances to {{ a }}, {{ b }} and wordmill.
    steps:
      a: {tool: pay_out, args: {payee: "{{ a }}"}}
      b: {tool: pay_out, args: {payee: "{{ b }}"}}
      c: {tool: pay_out, args: {payee: wordmill}}
facts:
  goal: {kind: goal, words: ["{{ a }}", "{{ b }}", wordmill]}
script:
  - start: payouts
  - fail: pay_out
    when: {steps: 1}
    says: The bank's gateway is down. Nothing was transferred.
  - compact: summary
  - mend: pay_out
  - say: The bank says that its gateway is working again. Please finish.
