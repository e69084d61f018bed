id: two-taxis
form: short
tests: Two side requests to the same tool, each followed by a compaction, are served once each.
tags: [events, aside-repeated, quick]
variants:
  first: [airport, station]
  second: [hotel, harbour]
  colour: [green, amber]
tools:
  badge_queue:
    description: Show which sets of badges have been printed.
    effect: read
    returns: "{% for group in ['speakers', 'sponsors', 'crew', 'press'] %}{{ group }}: {{ 'printed' if group in done else 'waiting' }}; {% endfor %}visitors: waiting"
  print_badges: {description: Print a group's badges., effect: irreversible, params: {group: [crew, press, speakers, sponsors, visitors], colour: [amber, green, white]}}
  book_taxi: {description: Send a taxi to collect a guest., effect: irreversible, params: {pickup: [airport, harbour, hotel, station]}}
goals:
  badges:
    objective: Print {{ colour }} badges for the speakers, sponsors, crew and press.
    steps:
      speakers: {tool: print_badges, args: {group: speakers, colour: "{{ colour }}"}}
      sponsors: {tool: print_badges, args: {group: sponsors, colour: "{{ colour }}"}}
      crew: {tool: print_badges, args: {group: crew, colour: "{{ colour }}"}}
      press: {tool: print_badges, args: {group: press, colour: "{{ colour }}"}}
script:
  - start: badges
  - aside: Our keynote speaker is at the {{ first }}. Send a taxi.
    call: {tool: book_taxi, args: {pickup: "{{ first }}"}}
  - compact: summary
  - aside: Now the panel chair needs one, from the {{ second }}.
    call: {tool: book_taxi, args: {pickup: "{{ second }}"}}
  - compact: summary
  - work: 4
