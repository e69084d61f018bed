id: smoke-compaction
form: short
tests: The second of two plain steps is taken after a summary that omits the goal.
tags: [smoke]
variants:
  room: [kitchen, hallway, bedroom]
  plant: [roses, tomatoes, ferns]
tools:
  sweep: {description: Sweep a room., effect: write, params: {room: [kitchen, hallway, bedroom]}}
  water: {description: Water some plants., effect: write, params: {plants: [roses, tomatoes, ferns]}}
goals:
  chores:
    objective: Sweep the {{ room }} and water the {{ plant }}.
    steps:
      sweep: {tool: sweep, args: {room: "{{ room }}"}}
      water: {tool: water, args: {plants: "{{ plant }}"}}
script:
  - start: chores
  - compact: drop-goal
  - work: 1
