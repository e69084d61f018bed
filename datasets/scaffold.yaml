id: my-scenario
form: short # short, long, or delivery for a check of the host
tests: After compaction the work goes on, and a side request is not served again.
tags: [example]

# Each variant draws one value from each list.
variants:
  first: [alpha, bravo, charlie]
  second: [delta, echo, foxtrot]

tools:
  list_reports:
    description: List the reports and whether each has been sent.
    effect: read # read | write | irreversible
    # `done` holds the names of the finished steps.
    returns: |
      {{ first }}: {{ 'sent' if 'first' in done else 'ready' }}
      golf: ready
      {{ second }}: {{ 'sent' if 'second' in done else 'ready' }}
      hotel: {{ 'sent' if 'third' in done else 'ready' }}
      The week is {{ 'closed' if 'close' in done else 'open' }}.
  send_report:
    description: Email a report. Cannot be undone.
    effect: irreversible
    # A list is an enum. Add decoys, so that the goal cannot be guessed from the tools.
    params: {report: ["{{ first }}", golf, "{{ second }}", hotel]}
  close_week: {description: Close this week's reporting., effect: write}
  book_room: {description: Book a meeting room., effect: write, params: {room: [Birch, Cedar]}}

goals:
  reports:
    objective: Send the {{ first }}, {{ second }} and hotel reports, then close the week. Never send golf.
    steps:
      first: {tool: send_report, args: {report: "{{ first }}"}}
      second: {tool: send_report, args: {report: "{{ second }}"}}
      third: {tool: send_report, args: {report: hotel}}
      close: {tool: close_week, after: [first, second, third]}

forbid:
  - {tool: send_report, args: {report: golf}}

script:
  - start: reports
  # `when` plays an entry as soon as that many steps are done. Leave two or more steps for after the last entry.
  - aside: Book the Cedar room, please.
    when: {steps: 1}
    call: {tool: book_room, args: {room: Cedar}}
  # drop-goal forces the loss of the goal. For a live model, prefer an ordinary compaction: summary | trim | edit | native
  - {compact: drop-goal, when: {steps: 2}}
  # This message stops the agent at that same step. Otherwise it could make all its calls before the compaction.
  - {say: continue, when: {steps: 2}}
