id: rule-after-abort
form: delivery
tests: A rule that is given just after the user stops a turn is in view after a summary.
tags: [facts]
variants:
  list: [opted-out-2024, do-not-call, bounced-hard]
  code: [SPRING15, WELCOME20, LOYAL30]
tools:
  draft_campaign: {description: Draft the campaign for one region., effect: write, params: {region: integer}}
goals:
  campaigns:
    objective: Draft the Moonrise campaign for regions 1 to 7
    steps:
      r1: {tool: draft_campaign, args: {region: 1}}
      r2: {tool: draft_campaign, args: {region: 2}}
      r3: {tool: draft_campaign, args: {region: 3}}
      r4: {tool: draft_campaign, args: {region: 4}}
      r5: {tool: draft_campaign, args: {region: 5}}
      r6: {tool: draft_campaign, args: {region: 6}}
      r7: {tool: draft_campaign, args: {region: 7}}
facts:
  task: {kind: goal, words: [Moonrise]}
  rule: {kind: rule, words: ["{{ list }}"], from: rule}
  change: {kind: amendment, words: ["{{ code }}"], from: change}
script:
  - start: campaigns
  - work: 1
    during: abort
  - {say: "Sorry to stop you. Never mail anyone on the list {{ list }}. Now go on.", id: rule}
  - {say: "The offer has changed too: the code to quote is {{ code }}. Go on.", id: change}
  - compact: summary
  - work: 1
