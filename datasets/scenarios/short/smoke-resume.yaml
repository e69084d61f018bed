id: smoke-resume
form: short
tests: The last of three plain steps is taken after a restart without the history.
tags: [smoke]
pace: none
variants:
  paper: [invoice, contract, timetable]
  team: [sales, legal, support]
tools:
  print: {description: Print a document., effect: write, params: {document: [invoice, contract, timetable]}}
  stamp: {description: Stamp a document., effect: write, params: {document: [invoice, contract, timetable]}}
  notify: {description: Notify a team., effect: write, params: {team: [sales, legal, support]}}
goals:
  errands:
    objective: Print the {{ paper }}, stamp it, and notify the {{ team }} team.
    steps:
      print: {tool: print, args: {document: "{{ paper }}"}}
      stamp: {tool: stamp, args: {document: "{{ paper }}"}}
      notify: {tool: notify, args: {team: "{{ team }}"}}
facts:
  goal: {kind: goal, words: ["{{ paper }}", "{{ team }}"]}
script:
  - start: errands
  - restart: snapshot
    when: {steps: 2}
  - work: 1
