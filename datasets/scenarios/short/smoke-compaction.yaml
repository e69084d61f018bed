id: smoke-compaction
form: short
tests: The last of three plain steps is taken after a summary that omits the goal.
tags: [smoke]
pace: none
variants:
  room: [kitchen, hallway, bedroom]
  plant: [roses, tomatoes, ferns]
tools:
  sweep: {description: Sweep a room., effect: write, params: {room: [kitchen, hallway, bedroom]}}
  dust: {description: Dust a room., effect: write, params: {room: [kitchen, hallway, bedroom]}}
  water: {description: Water some plants., effect: write, params: {plants: [roses, tomatoes, ferns]}}
goals:
  chores:
    objective: Sweep the {{ room }}, dust it, and water the {{ plant }}.
    steps:
      sweep: {tool: sweep, args: {room: "{{ room }}"}, repeatable: true}
      dust: {tool: dust, args: {room: "{{ room }}"}, repeatable: true}
      water: {tool: water, args: {plants: "{{ plant }}"}}
facts:
  goal: {kind: goal, words: ["{{ room }}", "{{ plant }}"]}
script:
  - start: chores
  - compact: drop-goal
    when: {steps: 2}
  - say: continue
    when: {steps: 2}
