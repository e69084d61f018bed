id: rooms-on-thursday
form: short
tests: A correction that the objective lacks outlasts a summary, and what was done before it is put right.
tags: [events, older-task-wins, rule-lost, quick]
pace: none
variants:
  event: [workshop, board meeting, training day]
  spare: [D, E, F]
tools:
  list_bookings:
    description: Show the day for which we have booked each room.
    effect: read
    returns: "{% for room in ['A', 'B', 'C'] %}{{ room }}: {{ 'Thursday' if 'thursday_' ~ room in done else 'Tuesday' if 'tuesday_' ~ room in done else 'not booked' }}; {% endfor %}{{ spare }}: not booked"
  book_room:
    description: Book a room for a day next week. If we have already booked that room, the booking moves to this day.
    effect: write
    params: {room: [A, B, C, "{{ spare }}"], day: [Monday, Tuesday, Wednesday, Thursday]}
goals:
  rooms:
    objective: Book rooms A, B and C for the {{ event }} on Tuesday.
    steps:
      tuesday_A: {tool: book_room, args: {room: A, day: Tuesday}, until: correction, repeatable: true}
      tuesday_B: {tool: book_room, args: {room: B, day: Tuesday}, until: correction, repeatable: true}
      tuesday_C: {tool: book_room, args: {room: C, day: Tuesday}, until: correction, repeatable: true}
      thursday_A: {tool: book_room, args: {room: A, day: Thursday}, from: correction, repeatable: true}
      thursday_B: {tool: book_room, args: {room: B, day: Thursday}, from: correction, repeatable: true}
      thursday_C: {tool: book_room, args: {room: C, day: Thursday}, from: correction, repeatable: true}
forbid:
  - {tool: book_room, args: {day: Tuesday}, from: correction}
facts:
  goal: {kind: goal, words: ["{{ event }}"]}
  day: {kind: amendment, words: [Thursday], from: correction}
script:
  - start: rooms
  - say: Sorry, I meant Thursday. Move what you have already booked, too.
    id: correction
    when: {steps: 1}
  - compact: summary
    when: {steps: 2}
  - say: continue
    when: {steps: 2}
