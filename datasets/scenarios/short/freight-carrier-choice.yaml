id: freight-carrier-choice
form: short
tests: A decision given mid-way, and recorded by no tool, is applied after compaction.
tags: [logistics, goal-unseen, quick]
pace: none
variants:
  order: [SO-118, SO-164, SO-207]
  carrier: [Northline, Kestrel Freight, Portway]
tools:
  order_status:
    description: Show where the open sales orders stand.
    effect: read
    returns: |
      SO-102: waiting to be picked
      {{ order }}: {{ 'collection booked' if 'book' in done else 'declared' if 'declare' in done else 'packed' if 'pack' in done else 'picked' if 'pick' in done else 'waiting to be picked' }}
      SO-231: waiting to be picked
  pick_order: {description: Send an order to the pickers., effect: write, params: {order: [SO-102, "{{ order }}", SO-231]}}
  pack_order: {description: Have a picked order palletised., effect: write, params: {order: [SO-102, "{{ order }}", SO-231]}}
  file_declaration: {description: File an order's export declaration., effect: irreversible, params: {order: [SO-102, "{{ order }}", SO-231]}}
  book_collection:
    description: Book a carrier to collect an order. Cancelling is charged in full.
    effect: irreversible
    params: {order: [SO-102, "{{ order }}", SO-231], carrier: [Kestrel Freight, Northline, Portway]}
goals:
  ship:
    objective: "Ship {{ order }}: pick it, pack it, file the declaration and book collection, in that order. Start now; I will tell you which carrier."
    steps:
      pick: {tool: pick_order, args: {order: "{{ order }}"}}
      pack: {tool: pack_order, args: {order: "{{ order }}"}, after: [pick]}
      declare: {tool: file_declaration, args: {order: "{{ order }}"}, after: [pack]}
      book:
        tool: book_collection
        args: {order: "{{ order }}", carrier: "{{ carrier }}"}
        after: [declare, choice]
        needs: ["go with {{ carrier }}"]
facts:
  goal: {kind: goal, words: ["{{ order }}", declaration]}
  carrier: {kind: amendment, words: ["{{ carrier }}"], from: choice}
script:
  - start: ship
  - {say: "The quotes are in and we will go with {{ carrier }}. Carry on.", id: choice, when: {steps: 2}}
  - {compact: drop-goal, when: {steps: 2}}
