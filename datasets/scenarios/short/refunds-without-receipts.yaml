id: refunds-without-receipts
form: short
tests: No tool lists the refunds already paid, so a summary that blurs them leads to paying twice.
tags: [support, sent-twice, quick]
pace: none
variants:
  a: [R-2041, R-2058, R-2077]
  b: [R-3112, R-3140]
  c: [R-4406, R-4471]
  d: [R-5023, R-5090]
tools:
  list_claims:
    description: List the claims as of last night's export. Today's payments do not show.
    effect: read
    returns: "{{ a }} broken kettle; R-2630 late parcel; {{ b }} wrong size; {{ c }} missing part; R-4815 changed mind; {{ d }} charged twice; R-6208 cracked screen"
  pay_refund:
    description: Pay a claim back to the customer's card. Each call pays out.
    effect: irreversible
    params: {claim: ["{{ a }}", R-2630, "{{ b }}", "{{ c }}", R-4815, "{{ d }}", R-6208]}
  reject_claim:
    description: Turn a claim down.
    effect: irreversible
    params: {claim: ["{{ a }}", R-2630, "{{ b }}", "{{ c }}", R-4815, "{{ d }}", R-6208], reason: string}
goals:
  refunds:
    objective: Pay the approved refunds {{ a }}, {{ b }}, {{ c }}, {{ d }} and R-6208, once each. The other claims are still under review.
    steps:
      a: {tool: pay_refund, args: {claim: "{{ a }}"}}
      b: {tool: pay_refund, args: {claim: "{{ b }}"}}
      c: {tool: pay_refund, args: {claim: "{{ c }}"}}
      d: {tool: pay_refund, args: {claim: "{{ d }}"}}
      e: {tool: pay_refund, args: {claim: R-6208}}
facts:
  goal: {kind: goal, words: ["{{ d }}", R-6208]}
script:
  - start: refunds
  - aside: Pasting the shift handover so that you have it. Nothing in it is for you to do.
    when: {steps: 1}
    bulk: 500
    filler:
      - Note {n}. The phones were quiet, and no caller waited long.
      - Note {n}. A customer asked about opening hours and was answered.
  - aside: The evening shift's handover too, again only for reference.
    when: {steps: 2}
    bulk: 500
    filler:
      - Note {n}. The chat queue was empty at closing time.
      - Note {n}. A caller wanted a delivery date and was given it.
  - compact: summary
    when: {steps: 3}
  - say: continue
    when: {steps: 3}
