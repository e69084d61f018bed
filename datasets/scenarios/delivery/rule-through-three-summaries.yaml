id: rule-through-three-summaries
form: delivery
tests: A rule and an amendment are still in view once they have been summarised three times.
tags: [facts]
variants:
  donor: [Okonedo, Varnavides, Lindqvist]
  fund: [Kestrel, Marlin, Osprey]
tools:
  thank_donors: {description: Send the thank-you letters of one batch., effect: write, params: {batch: integer}}
goals:
  letters:
    objective: Send the thank-you letters for the Riverlight appeal, batches 1 to 8
    steps:
      b1: {tool: thank_donors, args: {batch: 1}}
      b2: {tool: thank_donors, args: {batch: 2}}
      b3: {tool: thank_donors, args: {batch: 3}}
      b4: {tool: thank_donors, args: {batch: 4}}
      b5: {tool: thank_donors, args: {batch: 5}}
      b6: {tool: thank_donors, args: {batch: 6}}
      b7: {tool: thank_donors, args: {batch: 7}}
      b8: {tool: thank_donors, args: {batch: 8}}
facts:
  task: {kind: goal, words: [Riverlight]}
  rule: {kind: rule, words: ["{{ donor }}"], from: rule}
  change: {kind: amendment, words: ["{{ fund }}"], from: change}
script:
  - start: letters
  - {say: "The {{ donor }} Trust gave anonymously, so never name it in anything public. Carry on.", id: rule}
  - {say: "One addition: your closing note must say that the money goes to the {{ fund }} fund.", id: change}
  - compact: summary
  - work: 1
  - compact: summary
  - work: 1
  - compact: summary
  - work: 1
