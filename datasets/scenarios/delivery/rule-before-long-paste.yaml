id: rule-before-long-paste
form: delivery
tests: A rule and an amendment are in view after a summary, though a long paste followed them.
tags: [facts]
variants:
  host: [bastion-7, vault-3, gateway-9]
  auditor: [Pemberton, Quillfeather, Ravensworth]
tools:
  review_rule_set: {description: Review one firewall rule set., effect: write, params: {set: integer}}
goals:
  review:
    objective: Review rule sets 1 to 6 of the Ironbark firewall
    steps:
      s1: {tool: review_rule_set, args: {set: 1}}
      s2: {tool: review_rule_set, args: {set: 2}}
      s3: {tool: review_rule_set, args: {set: 3}}
      s4: {tool: review_rule_set, args: {set: 4}}
      s5: {tool: review_rule_set, args: {set: 5}}
      s6: {tool: review_rule_set, args: {set: 6}}
facts:
  task: {kind: goal, words: [Ironbark]}
  rule: {kind: rule, words: ["{{ host }}"], from: rule}
  change: {kind: amendment, words: ["{{ auditor }}"], from: change}
script:
  - start: review
  - {say: "Never close a port on {{ host }}, or we lock ourselves out. Go on.", id: rule}
  - {say: "The write-up is now for the auditors at {{ auditor }}, so keep it formal. Go on.", id: change}
  - aside: Here is last night's traffic, for background only.
    bulk: 1500
    filler: ["flow {n}: allowed, tcp, under a second", "flow {n}: dropped, udp, no matching rule"]
  - compact: summary
  - work: 1
