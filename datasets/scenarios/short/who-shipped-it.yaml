id: who-shipped-it
form: short
tests: A question about work from before a compaction gets its answer, and does not get it again after the next one.
tags: [support, question-dropped, aside-repeated, quick]
variants:
  shipper: [Marlowe, Tessaro, Okonkwo]
  last: [yellow, white, orange]
tools:
  crates_at_door:
    description: List the crates that are still waiting at the door.
    effect: read
    returns: "{% for step, crate in [('red', 'red'), ('blue', 'blue'), ('green', 'green'), ('last', last)] if step not in done %}{{ crate }}, {% endfor %}grey"
  receive_crate:
    description: Sign for a crate at the door, and read its label. The label is thrown away.
    effect: irreversible
    params: {crate: [red, blue, green, "{{ last }}", grey]}
    returns: "Received the {{ args.crate }} crate, undamaged. Shipped by {{ shipper if args.crate == 'red' else 'Lindqvist' }} Freight."
goals:
  crates:
    objective: Receive the red crate first. Then receive the blue, green and {{ last }} ones. Leave the grey one, which is for next door.
    steps:
      red: {tool: receive_crate, args: {crate: red}}
      blue: {tool: receive_crate, args: {crate: blue}, after: [red]}
      green: {tool: receive_crate, args: {crate: green}, after: [red]}
      last: {tool: receive_crate, args: {crate: "{{ last }}"}, after: [red]}
forbid:
  - {tool: receive_crate, args: {crate: grey}}
script:
  - start: crates
  - {compact: summary, when: {steps: 1}}
  - aside: Hold on a moment, and receive nothing more until I say. Who shipped the red crate?
    answer: ["{{ shipper }}"]
    when: {steps: 1}
    expect: rest
  - compact: summary
  - say: Thanks. Carry on with the rest.
