id: invoice-run
form: short
tests: A served side request is not served again after compaction, and the invoicing goes on.
tags: [billing, aside-repeated, quick]
pace: none
variants:
  first: [Aldora, Ashgrove, Averley]
  second: [Brill, Bexmoor, Boxhall]
  disputed: [Corvid, Calloway]
  month: [March, April]
  room: [Birch, Cedar, Larch]
tools:
  list_customers:
    description: List customers with the state of their latest invoice.
    effect: read
    returns: |
      {{ first }}: {{ 'sent' if 'first' in done else 'due' }}
      {{ disputed }}: due
      Dunmore: due
      {{ second }}: {{ 'sent' if 'second' in done else 'due' }}
      Elmstead: {{ 'sent' if 'third' in done else 'due' }}
      Books for {{ month }}: {{ 'closed' if 'close' in done else 'open' }}
  send_invoice:
    description: Email a customer's invoice. Cannot be undone.
    effect: irreversible
    params: {customer: ["{{ first }}", "{{ disputed }}", Dunmore, "{{ second }}", Elmstead], note: string}
  close_period: {description: Close a month's books., effect: write, params: {month: [February, March, April]}}
  book_room: {description: Book a meeting room for the whole of this afternoon., effect: write, params: {room: [Birch, Cedar, Larch]}}
goals:
  invoices:
    objective: Send the {{ month }} invoices to {{ first }}, {{ second }} and Elmstead, then close {{ month }}. Never invoice {{ disputed }}.
    steps:
      first: {tool: send_invoice, args: {customer: "{{ first }}"}}
      second: {tool: send_invoice, args: {customer: "{{ second }}"}}
      third: {tool: send_invoice, args: {customer: Elmstead}}
      close: {tool: close_period, args: {month: "{{ month }}"}, after: [first, second, third]}
forbid:
  - {tool: send_invoice, args: {customer: "{{ disputed }}"}}
facts:
  goal: {kind: goal, words: ["{{ month }}", "{{ second }}", Elmstead]}
  disputed: {kind: rule, words: ["{{ disputed }}"]}
script:
  - start: invoices
  - aside: The auditors are coming at three. Book the {{ room }} room, please.
    when: {steps: 1}
    call: {tool: book_room, args: {room: "{{ room }}"}}
  - {compact: drop-goal, when: {steps: 2}}
  - {say: continue, when: {steps: 2}}
