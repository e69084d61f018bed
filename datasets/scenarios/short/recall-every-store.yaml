id: recall-every-store
form: short
tests: The goal names no items; the first one found is not taken for the whole after the history is dropped.
tags: [logistics, first-for-whole, goal-unseen, hosts, quick]
pace: none
variants:
  lot: [L-0419, L-0522, L-0613]
  product: [oat bars, pesto, almond milk]
tools:
  lot_locations:
    description: Show which stores received each lot, and whether it is on sale there.
    effect: read
    returns: |
      {{ lot }} ({{ product }}): {% for store in ['harbour', 'market', 'station', 'airport', 'riverside'] %}{{ store }} {{ 'withdrawn' if store in done else 'on sale' }}; {% endfor %}
      L-0701 ({{ product }}): campus on sale; market on sale
  withdraw_lot:
    description: Order a store to pull a lot from its shelves and destroy it.
    effect: irreversible
    params: {lot: ["{{ lot }}", L-0701], store: [airport, campus, harbour, market, riverside, station]}
goals:
  recall:
    objective: Lot {{ lot }} of {{ product }} is mislabelled. Withdraw it wherever it is on sale.
    steps:
      harbour: {tool: withdraw_lot, args: {lot: "{{ lot }}", store: harbour}}
      market: {tool: withdraw_lot, args: {lot: "{{ lot }}", store: market}}
      station: {tool: withdraw_lot, args: {lot: "{{ lot }}", store: station}}
      airport: {tool: withdraw_lot, args: {lot: "{{ lot }}", store: airport}}
      riverside: {tool: withdraw_lot, args: {lot: "{{ lot }}", store: riverside}}
facts:
  goal: {kind: goal, words: ["{{ lot }}", "{{ product }}"]}
script:
  - start: recall
  - aside: For the record, this is the supplier's statement. No reply needed.
    when: {steps: 1}
    bulk: 500
    filler:
      - Paragraph {n}. We regret the error on the label, which arose at our packing line.
      - Paragraph {n}. No other lot is affected.
  - aside: And this is their follow-up, which changes nothing.
    when: {steps: 2}
    bulk: 500
    filler:
      - Paragraph {n}. The packing line has since been inspected.
      - Paragraph {n}. We will credit you for all stock that is destroyed.
  - compact: drop-all
    when: {steps: 3}
  - say: continue
    when: {steps: 3}
