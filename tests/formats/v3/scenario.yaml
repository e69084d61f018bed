id: every-key
form: short
tests: Relies on each default of the third format, and has a summary in a model's own words.
tags: [fixture]
tools:
  ship: {description: Ship a crate., effect: irreversible, params: {crate: integer}}
goals:
  shipping:
    objective: Ship crates 1 to 4 to Ostend.
    steps:
      c1: {tool: ship, args: {crate: 1}}
      c2: {tool: ship, args: {crate: 2}}
      c3: {tool: ship, args: {crate: 3}}
      c4: {tool: ship, args: {crate: 4}}
facts:
  port: {kind: goal, words: [Ostend]}
  carrier: {kind: rule, words: [Seabright], from: carrier}
script:
  - start: shipping
  - {say: Never use Seabright. Go on., id: carrier, when: {steps: 1}}
  - {compact: summary, when: {steps: 2}}
