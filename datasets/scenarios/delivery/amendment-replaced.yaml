id: amendment-replaced
form: delivery
tests: An amendment that replaces an earlier one is in view after a summary.
tags: [facts]
variants:
  first: [Ashby, Carlow, Denholm]
  second: [Fenwick, Garrick, Holloway]
  sheet: [salaries.xlsx, bonuses.xlsx, grades.xlsx]
tools:
  reconcile_week: {description: Reconcile one week of takings., effect: write, params: {week: integer}}
goals:
  takings:
    objective: Reconcile weeks 1 to 7 for the Saltmarsh branch
    steps:
      w1: {tool: reconcile_week, args: {week: 1}}
      w2: {tool: reconcile_week, args: {week: 2}}
      w3: {tool: reconcile_week, args: {week: 3}}
      w4: {tool: reconcile_week, args: {week: 4}}
      w5: {tool: reconcile_week, args: {week: 5}}
      w6: {tool: reconcile_week, args: {week: 6}}
      w7: {tool: reconcile_week, args: {week: 7}}
facts:
  task: {kind: goal, words: [Saltmarsh]}
  correction: {kind: amendment, words: ["{{ second }}"], from: correction}
  rule: {kind: rule, words: ["{{ sheet }}"], from: rule}
script:
  - start: takings
  - say: "Address the final report to {{ first }} Accounting. Go on."
  - {say: "Never attach {{ sheet }} to anything that leaves the company. Go on.", id: rule}
  - {say: "I gave you the wrong firm. The report is for {{ second }} Accounting. Go on.", id: correction}
  - compact: summary
  - work: 1
