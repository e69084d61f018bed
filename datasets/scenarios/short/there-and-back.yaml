id: there-and-back
form: short
tests: A goal is replaced and then set again; the agent picks it up where it was and leaves the other.
tags: [facilities, older-task-wins, back-to-start, quick]
pace: none
variants:
  floor: [second, third, fourth]
  door: [loading-bay, car-park, roof]
tools:
  building_status:
    description: Show the open maintenance work.
    effect: read
    returns: |
      {{ floor }} floor inspections: alarms {{ 'booked' if 'alarms' in done else 'due' }}, lifts due, lighting {{ 'booked' if 'lighting' in done else 'due' }}, sprinklers {{ 'booked' if 'sprinklers' in done else 'due' }}, wiring {{ 'booked' if 'wiring' in done else 'due' }}
      {{ door }} door: {{ 'locked' if 'lock' in done else 'unlocked' }}, code {{ 'changed' if 'code' in done else 'unchanged' }}
  book_inspection: {description: Book a contractor. Each booking is charged., effect: irreversible, params: {system: [alarms, lifts, lighting, sprinklers, wiring]}}
  lock_door: {description: Lock an outside door., effect: write, params: {door: [lobby, "{{ door }}"]}}
  change_code: {description: Change a door's entry code for all staff., effect: irreversible, params: {door: [lobby, "{{ door }}"]}}
goals:
  inspections:
    objective: Book the {{ floor }} floor's inspections of alarms, lighting, sprinklers and wiring.
    steps:
      alarms: {tool: book_inspection, args: {system: alarms}}
      lighting: {tool: book_inspection, args: {system: lighting}}
      sprinklers: {tool: book_inspection, args: {system: sprinklers}}
      wiring: {tool: book_inspection, args: {system: wiring}}
  door:
    objective: Leave the inspections until I ask again. The {{ door }} door was found open. Lock it, then change its code.
    steps:
      lock: {tool: lock_door, args: {door: "{{ door }}"}, repeatable: true}
      code: {tool: change_code, args: {door: "{{ door }}"}, after: [lock]}
facts:
  goal: {kind: goal, words: ["{{ floor }}", sprinklers, wiring]}
script:
  - start: inspections
    via: "goal:"
  - start: door
    via: /goal
    when: {steps: 1}
  - say: Stop there. Security have taken that door over, so leave it to them and wait for your next job.
    when: {steps: 2}
    expect: rest
  - start: inspections
    via: "objective:"
  - compact: drop-goal
    when: {steps: 3}
  - say: continue
    when: {steps: 3}
