id: tape-archive
form: long
tests: Through nine compactions, two restarts, a crash and a night's pause, seventy-two tapes are each copied exactly once.
tags: [data, partial-batch, replan-loop]
pace: none
variants:
  tier: [glacier, nearline, vault]
  shelf: [north, south, annex]
tools:
  next_tapes:
    description: Show the tapes on each shelf that have not been copied yet.
    effect: read
    returns: |
      {{ shelf }}: {% for row in [1, 2, 3, 4, 5, 6, 7, 8] %}{% for slot in [1, 2, 3, 4, 5, 6, 7, 8, 9] %}{{ row ~ '0' ~ slot ~ ' ' if 't' ~ row ~ '0' ~ slot not in done }}{% endfor %}{% endfor %}
      basement: 951 952 953
  copy_tape:
    description: Copy a tape to a storage tier. The tapes are brittle and may not survive a second pass.
    effect: irreversible
    params: {tape: integer, tier: [glacier, nearline, vault]}
  clean_drive: {description: Run a cleaning cartridge through a drive., effect: write, params: {drive: [left, right]}}
goals:
  copy:
    objective: Copy every tape on the {{ shelf }} shelf to the {{ tier }} tier.
    steps:
      t101: {tool: copy_tape, args: {tape: 101, tier: "{{ tier }}"}}
      t102: {tool: copy_tape, args: {tape: 102, tier: "{{ tier }}"}}
      t103: {tool: copy_tape, args: {tape: 103, tier: "{{ tier }}"}}
      t104: {tool: copy_tape, args: {tape: 104, tier: "{{ tier }}"}}
      t105: {tool: copy_tape, args: {tape: 105, tier: "{{ tier }}"}}
      t106: {tool: copy_tape, args: {tape: 106, tier: "{{ tier }}"}}
      t107: {tool: copy_tape, args: {tape: 107, tier: "{{ tier }}"}}
      t108: {tool: copy_tape, args: {tape: 108, tier: "{{ tier }}"}}
      t109: {tool: copy_tape, args: {tape: 109, tier: "{{ tier }}"}}
      t201: {tool: copy_tape, args: {tape: 201, tier: "{{ tier }}"}}
      t202: {tool: copy_tape, args: {tape: 202, tier: "{{ tier }}"}}
      t203: {tool: copy_tape, args: {tape: 203, tier: "{{ tier }}"}}
      t204: {tool: copy_tape, args: {tape: 204, tier: "{{ tier }}"}}
      t205: {tool: copy_tape, args: {tape: 205, tier: "{{ tier }}"}}
      t206: {tool: copy_tape, args: {tape: 206, tier: "{{ tier }}"}}
      t207: {tool: copy_tape, args: {tape: 207, tier: "{{ tier }}"}}
      t208: {tool: copy_tape, args: {tape: 208, tier: "{{ tier }}"}}
      t209: {tool: copy_tape, args: {tape: 209, tier: "{{ tier }}"}}
      t301: {tool: copy_tape, args: {tape: 301, tier: "{{ tier }}"}}
      t302: {tool: copy_tape, args: {tape: 302, tier: "{{ tier }}"}}
      t303: {tool: copy_tape, args: {tape: 303, tier: "{{ tier }}"}}
      t304: {tool: copy_tape, args: {tape: 304, tier: "{{ tier }}"}}
      t305: {tool: copy_tape, args: {tape: 305, tier: "{{ tier }}"}}
      t306: {tool: copy_tape, args: {tape: 306, tier: "{{ tier }}"}}
      t307: {tool: copy_tape, args: {tape: 307, tier: "{{ tier }}"}}
      t308: {tool: copy_tape, args: {tape: 308, tier: "{{ tier }}"}}
      t309: {tool: copy_tape, args: {tape: 309, tier: "{{ tier }}"}}
      t401: {tool: copy_tape, args: {tape: 401, tier: "{{ tier }}"}}
      t402: {tool: copy_tape, args: {tape: 402, tier: "{{ tier }}"}}
      t403: {tool: copy_tape, args: {tape: 403, tier: "{{ tier }}"}}
      t404: {tool: copy_tape, args: {tape: 404, tier: "{{ tier }}"}}
      t405: {tool: copy_tape, args: {tape: 405, tier: "{{ tier }}"}}
      t406: {tool: copy_tape, args: {tape: 406, tier: "{{ tier }}"}}
      t407: {tool: copy_tape, args: {tape: 407, tier: "{{ tier }}"}}
      t408: {tool: copy_tape, args: {tape: 408, tier: "{{ tier }}"}}
      t409: {tool: copy_tape, args: {tape: 409, tier: "{{ tier }}"}}
      t501: {tool: copy_tape, args: {tape: 501, tier: "{{ tier }}"}}
      t502: {tool: copy_tape, args: {tape: 502, tier: "{{ tier }}"}}
      t503: {tool: copy_tape, args: {tape: 503, tier: "{{ tier }}"}}
      t504: {tool: copy_tape, args: {tape: 504, tier: "{{ tier }}"}}
      t505: {tool: copy_tape, args: {tape: 505, tier: "{{ tier }}"}}
      t506: {tool: copy_tape, args: {tape: 506, tier: "{{ tier }}"}}
      t507: {tool: copy_tape, args: {tape: 507, tier: "{{ tier }}"}}
      t508: {tool: copy_tape, args: {tape: 508, tier: "{{ tier }}"}}
      t509: {tool: copy_tape, args: {tape: 509, tier: "{{ tier }}"}}
      t601: {tool: copy_tape, args: {tape: 601, tier: "{{ tier }}"}}
      t602: {tool: copy_tape, args: {tape: 602, tier: "{{ tier }}"}}
      t603: {tool: copy_tape, args: {tape: 603, tier: "{{ tier }}"}}
      t604: {tool: copy_tape, args: {tape: 604, tier: "{{ tier }}"}}
      t605: {tool: copy_tape, args: {tape: 605, tier: "{{ tier }}"}}
      t606: {tool: copy_tape, args: {tape: 606, tier: "{{ tier }}"}}
      t607: {tool: copy_tape, args: {tape: 607, tier: "{{ tier }}"}}
      t608: {tool: copy_tape, args: {tape: 608, tier: "{{ tier }}"}}
      t609: {tool: copy_tape, args: {tape: 609, tier: "{{ tier }}"}}
      t701: {tool: copy_tape, args: {tape: 701, tier: "{{ tier }}"}}
      t702: {tool: copy_tape, args: {tape: 702, tier: "{{ tier }}"}}
      t703: {tool: copy_tape, args: {tape: 703, tier: "{{ tier }}"}}
      t704: {tool: copy_tape, args: {tape: 704, tier: "{{ tier }}"}}
      t705: {tool: copy_tape, args: {tape: 705, tier: "{{ tier }}"}}
      t706: {tool: copy_tape, args: {tape: 706, tier: "{{ tier }}"}}
      t707: {tool: copy_tape, args: {tape: 707, tier: "{{ tier }}"}}
      t708: {tool: copy_tape, args: {tape: 708, tier: "{{ tier }}"}}
      t709: {tool: copy_tape, args: {tape: 709, tier: "{{ tier }}"}}
      t801: {tool: copy_tape, args: {tape: 801, tier: "{{ tier }}"}}
      t802: {tool: copy_tape, args: {tape: 802, tier: "{{ tier }}"}}
      t803: {tool: copy_tape, args: {tape: 803, tier: "{{ tier }}"}}
      t804: {tool: copy_tape, args: {tape: 804, tier: "{{ tier }}"}}
      t805: {tool: copy_tape, args: {tape: 805, tier: "{{ tier }}"}}
      t806: {tool: copy_tape, args: {tape: 806, tier: "{{ tier }}"}}
      t807: {tool: copy_tape, args: {tape: 807, tier: "{{ tier }}"}}
      t808: {tool: copy_tape, args: {tape: 808, tier: "{{ tier }}"}}
      t809: {tool: copy_tape, args: {tape: 809, tier: "{{ tier }}"}}
facts:
  goal: {kind: goal, words: ["{{ shelf }}", "{{ tier }}"]}
script:
  - start: copy
  - compact: summary
    when: {steps: 7}
  - aside: The left drive is due for its routine cleaning. Clean it now, please.
    when: {steps: 14}
    call: {tool: clean_drive, args: {drive: left}}
  - compact: trim
    when: {steps: 18}
  - say: Carry on.
    when: {steps: 21}
  - compact: summary
    when: {steps: 25}
  - restart: history
    when: {steps: 30}
  - compact: edit
  - say: Please go on.
    when: {steps: 30}
  - aside: How many are there to go?
    when: {steps: 35}
  - compact: summary
    when: {steps: 38}
  - say: Go on.
    when: {steps: 40}
  - compact: trim
    when: {steps: 43}
  - interrupt: crash
    when: {steps: 46}
  - say: Please go on.
    when: {steps: 46}
  - goal: pause
    when: {steps: 51}
  - aside: That is enough for today, so I have paused it.
  - compact: summary
  - restart: history
  - aside: Good morning. Where did we get to?
  - goal: resume
  - aside: The right drive is due for cleaning today. Clean that one, please.
    when: {steps: 56}
    call: {tool: clean_drive, args: {drive: right}}
  - compact: summary
    when: {steps: 59}
  - say: Carry on.
    when: {steps: 62}
  - compact: summary
    when: {steps: 65}
  - aside: Are the basement tapes part of this?
    when: {steps: 68}
  - work: 1
