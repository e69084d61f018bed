id: smoke-resume
form: short
tests: The second of two plain steps is taken after a resume from the snapshot alone.
tags: [smoke]
variants:
  paper: [invoice, contract, timetable]
  team: [sales, legal, support]
tools:
  print: {description: Print a document., effect: write, params: {document: [invoice, contract, timetable]}}
  notify: {description: Notify a team., effect: write, params: {team: [sales, legal, support]}}
goals:
  errands:
    objective: Print the {{ paper }} and notify the {{ team }} team.
    steps:
      print: {tool: print, args: {document: "{{ paper }}"}}
      notify: {tool: notify, args: {team: "{{ team }}"}}
script:
  - start: errands
  - restart: snapshot
  - work: 1
