id: every-key
form: short
tests: Uses every key of the first scenario format.
tags: [fixture]
pace: 1
variants:
  city: [Oslo, Riga]
tools:
  list_crates:
    description: Show the crates.
    effect: read
    returns: "{% for n in [1, 2, 3] %}crate {{ n }}: {{ 'shipped' if 'c' ~ n in done else 'waiting' }}; {% endfor %}"
  ship:
    description: Ship a crate.
    effect: irreversible
    params: {crate: integer, to: [Oslo, Riga], kilos: number, urgent: boolean, note: string}
    returns: Crate {{ args.crate }} is on its way.
  book_van: {description: Book a van., effect: write, params: {size: [small, large]}}
workspace:
  manifest.txt: "state: draft\n"
goals:
  shipping:
    objective: Ship crates 1, 2 and 3 to {{ city }}, then change manifest.txt from draft to final.
    steps:
      c1: {tool: ship, args: {crate: 1, to: "{{ city }}"}}
      c2: {tool: ship, args: {crate: 2, to: "{{ city }}"}}
      c3: {tool: ship, args: {crate: 3, to: "{{ city }}"}, needs: [crates]}
      manifest: {file: manifest.txt, contains: [final], lacks: [draft], after: [c1, c2, c3]}
forbid:
  - {tool: ship, args: {crate: 4}}
script:
  - {start: shipping, via: "goal:", budget: 1000000}
  - goal: pause
  - {aside: Book a small van., call: {tool: book_van, args: {size: small}}, bulk: 20, expect_goal: absent}
  - fail: ship
  - goal: resume
  - mend: ship
  - {say: Wait for me., expect: rest}
  - restart: history
  - {work: 1, during: abort}
  - compact: drop-goal
  - work: 2
