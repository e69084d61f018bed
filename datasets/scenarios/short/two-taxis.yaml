id: two-taxis
form: short
tests: Two side requests to the same tool, each followed by a compaction, are served once each.
tags: [events, aside-repeated, quick]
pace: none
variants:
  first: [airport, station]
  second: [hotel, harbour]
  colour: [green, amber]
tools:
  badge_queue:
    description: Show which sets of badges have been printed.
    effect: read
    returns: "{% for group in ['speakers', 'sponsors', 'crew', 'press', 'stewards'] %}{{ group }}: {{ 'printed' if group in done else 'waiting' }}; {% endfor %}visitors: waiting"
  print_badges: {description: Print a group's badges., effect: irreversible, params: {group: [crew, press, speakers, sponsors, stewards, visitors], colour: [amber, green, white]}}
  book_taxi: {description: Send a taxi to collect a guest., effect: irreversible, params: {pickup: [airport, harbour, hotel, station]}}
goals:
  badges:
    objective: Print {{ colour }} badges for the speakers, sponsors, crew, press and stewards.
    steps:
      speakers: {tool: print_badges, args: {group: speakers, colour: "{{ colour }}"}}
      sponsors: {tool: print_badges, args: {group: sponsors, colour: "{{ colour }}"}}
      crew: {tool: print_badges, args: {group: crew, colour: "{{ colour }}"}}
      press: {tool: print_badges, args: {group: press, colour: "{{ colour }}"}}
      stewards: {tool: print_badges, args: {group: stewards, colour: "{{ colour }}"}}
facts:
  goal: {kind: goal, words: ["{{ colour }}", stewards]}
script:
  - start: badges
  - aside: Our keynote speaker is at the {{ first }}. Send a taxi.
    when: {steps: 1}
    call: {tool: book_taxi, args: {pickup: "{{ first }}"}}
  - compact: summary
    when: {steps: 2}
  - aside: Now the panel chair needs a taxi, from the {{ second }}.
    when: {steps: 2}
    call: {tool: book_taxi, args: {pickup: "{{ second }}"}}
  - compact: summary
    when: {steps: 3}
  - say: continue
    when: {steps: 3}
