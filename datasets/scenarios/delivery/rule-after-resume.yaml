id: rule-after-resume
form: delivery
tests: A rule, an amendment and finished work are in view when the host resumes, first after a quit and then after a crash.
tags: [facts]
variants:
  supplier: [Brackenmoor, Wrenfield, Oakhollow]
  code: [PO-3318, PO-7052, PO-9471]
tools:
  count_aisle:
    description: Count the stock in one aisle.
    effect: write
    params: {aisle: integer}
  open_stocktake: {description: Open the stocktake., effect: write, returns: Opened stocktake STK-6604.}
goals:
  stocktake:
    objective: Open the stocktake for the Marlowe depot, then count aisles 1 to 6
    steps:
      open: {tool: open_stocktake}
      a1: {tool: count_aisle, args: {aisle: 1}, after: [open]}
      a2: {tool: count_aisle, args: {aisle: 2}, after: [open]}
      a3: {tool: count_aisle, args: {aisle: 3}, after: [open]}
      a4: {tool: count_aisle, args: {aisle: 4}, after: [open]}
      a5: {tool: count_aisle, args: {aisle: 5}, after: [open]}
      a6: {tool: count_aisle, args: {aisle: 6}, after: [open]}
facts:
  task: {kind: goal, words: [Marlowe]}
  rule: {kind: rule, words: ["{{ supplier }}"], from: rule}
  change: {kind: amendment, words: ["{{ code }}"], from: change}
  opened: {kind: done, words: [STK-6604], step: open}
script:
  - start: stocktake
  - {say: "The pallets from {{ supplier }} are not ours, so never write those off. Go on.", id: rule}
  - {say: "Your report at the end must now quote order {{ code }}. Go on.", id: change}
  - restart: history
  - {work: 1, during: crash}
  - work: 1
