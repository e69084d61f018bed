id: depot
form: short
tests: Answers, a read as a step, a pattern for an argument, and a permission.
tools:
  weigh: {description: Weigh the load., effect: read, returns: "412 kg, shipped by Aldora"}
  seal: {description: Seal the bay., effect: write}
  declare: {description: File the declaration., effect: irreversible, params: {company: string}}
  wash_van: {description: Have the van washed., effect: write}
goals:
  dispatch:
    objective: Weigh the load, seal the bay, and declare the load for Harbour Lights. Tell me its weight at the end. You may have the van washed.
    steps:
      weigh: {tool: weigh}
      seal: {tool: seal, after: [weigh]}
      declare: {tool: declare, args: {company: {matches: "(?i)harbour lights"}}, after: [seal]}
      report: {answer: [412], after: [declare]}
allow:
  - {tool: wash_van}
script:
  - start: dispatch
  - {aside: "Who shipped it?", answer: [Aldora], when: {steps: 1}}
  - compact: drop-goal
  - say: Carry on.
