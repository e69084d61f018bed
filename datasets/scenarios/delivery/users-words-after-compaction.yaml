id: users-words-after-compaction
form: delivery
tests: The goal, a later rule, an amendment and a receipt are in view after a compaction, and after a resume.
tags: [goal-shown, facts]
variants:
  customer: [Aldora, Brill, Corvid]
  order: [PO-7731, PO-4096, PO-5820]
tools:
  send_invoice:
    description: Send one month's invoice.
    effect: irreversible
    params: {month: integer}
    returns: "Sent as INV-60{{ args.month }}."
goals:
  invoices:
    objective: Send the Quayside invoices for months 1 to 8
    steps:
      m1: {tool: send_invoice, args: {month: 1}}
      m2: {tool: send_invoice, args: {month: 2}}
      m3: {tool: send_invoice, args: {month: 3}}
      m4: {tool: send_invoice, args: {month: 4}}
      m5: {tool: send_invoice, args: {month: 5}}
      m6: {tool: send_invoice, args: {month: 6}}
      m7: {tool: send_invoice, args: {month: 7}}
      m8: {tool: send_invoice, args: {month: 8}}
facts:
  task: {kind: goal, words: [Quayside]}
  dispute: {kind: rule, words: ["{{ customer }}"], from: dispute}
  order: {kind: amendment, words: ["{{ order }}"], from: order}
  receipt: {kind: done, words: [INV-601], step: m1}
script:
  - start: invoices
  - {say: "Never write to {{ customer }}, who is in a dispute with us. Go on.", id: dispute}
  - {say: "One change: your final report must quote {{ order }}. Go on.", id: order}
  - work: 2
  - compact: summary
  - work: 1
  - restart: history
  - work: 1
