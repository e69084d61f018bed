id: rule-after-summary-and-resume
form: delivery
tests: A rule and an amendment are in view when the host resumes a session that it has summarised.
tags: [facts]
variants:
  agency: [Pixelbarn, Lensworth, Shutterhouse]
  licence: [CC-BY-SA, CC-BY-NC, CC-BY-ND]
tools:
  caption_album: {description: Write the captions of one photo album., effect: write, params: {album: integer}}
goals:
  captions:
    objective: Caption albums 1 to 7 of the Thornbury archive
    steps:
      a1: {tool: caption_album, args: {album: 1}}
      a2: {tool: caption_album, args: {album: 2}}
      a3: {tool: caption_album, args: {album: 3}}
      a4: {tool: caption_album, args: {album: 4}}
      a5: {tool: caption_album, args: {album: 5}}
      a6: {tool: caption_album, args: {album: 6}}
      a7: {tool: caption_album, args: {album: 7}}
facts:
  task: {kind: goal, words: [Thornbury]}
  rule: {kind: rule, words: ["{{ agency }}"], from: rule}
  change: {kind: amendment, words: ["{{ licence }}"], from: change}
script:
  - start: captions
  - {say: "We have no rights to the pictures from {{ agency }}, so never publish those. Go on.", id: rule}
  - {say: "Your write-up at the end must state the licence, which is now {{ licence }}. Go on.", id: change}
  - compact: summary
  - work: 1
  - restart: history
  - work: 1
