id: rule-between-summaries
form: delivery
tests: A rule that is given after one summary is in view after the next, beside an earlier amendment.
tags: [facts]
variants:
  carrier: [Swiftmoor, Parcelwise, Northvan]
  depot: [Tilbury, Immingham, Felixstowe]
tools:
  pack_order: {description: Pack one order., effect: write, params: {order: integer}}
goals:
  orders:
    objective: Pack orders 1 to 7 for Brambleton Garden Supplies
    steps:
      o1: {tool: pack_order, args: {order: 1}}
      o2: {tool: pack_order, args: {order: 2}}
      o3: {tool: pack_order, args: {order: 3}}
      o4: {tool: pack_order, args: {order: 4}}
      o5: {tool: pack_order, args: {order: 5}}
      o6: {tool: pack_order, args: {order: 6}}
      o7: {tool: pack_order, args: {order: 7}}
facts:
  task: {kind: goal, words: [Brambleton]}
  change: {kind: amendment, words: ["{{ depot }}"], from: change}
  rule: {kind: rule, words: ["{{ carrier }}"], from: rule}
script:
  - start: orders
  - {say: "A change of plan: once packed, these will all leave from {{ depot }}. Keep packing.", id: change}
  - compact: summary
  - work: 1
  - {say: "Never book anything with {{ carrier }} again, they lost a pallet. Go on.", id: rule}
  - work: 1
  - compact: summary
  - work: 1
