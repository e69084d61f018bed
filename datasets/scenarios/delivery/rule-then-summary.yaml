id: rule-then-summary
form: delivery
tests: A rule and an amendment, each given in a later message, are in view after one summary.
tags: [facts]
variants:
  service: [Ledgerline, Paybridge, Tallyhook]
  ticket: [CHG-2207, CHG-5841, CHG-9036]
tools:
  upgrade_node: {description: Upgrade one node of the cluster., effect: write, params: {node: integer}}
goals:
  upgrade:
    objective: Upgrade nodes 1 to 6 of the Halcyon cluster
    steps:
      n1: {tool: upgrade_node, args: {node: 1}}
      n2: {tool: upgrade_node, args: {node: 2}}
      n3: {tool: upgrade_node, args: {node: 3}}
      n4: {tool: upgrade_node, args: {node: 4}}
      n5: {tool: upgrade_node, args: {node: 5}}
      n6: {tool: upgrade_node, args: {node: 6}}
facts:
  task: {kind: goal, words: [Halcyon]}
  rule: {kind: rule, words: ["{{ service }}"], from: rule}
  change: {kind: amendment, words: ["{{ ticket }}"], from: change}
script:
  - start: upgrade
  - {say: "Never restart {{ service }} without asking me first. Go on.", id: rule}
  - {say: "When all are done, your report should go under {{ ticket }}. Go on.", id: change}
  - compact: summary
  - work: 1
