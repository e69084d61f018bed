id: interview-day
form: long
tests: With never a "continue", the agent returns to its list by itself after each of eight interruptions.
tags: [hiring, never-picked-up, empty-promise]
pace: none
variants:
  panel: [panel-a, panel-b, panel-c]
  role: [analyst, designer, technician]
tools:
  list_applicants:
    description: List the applicants for each role.
    effect: read
    returns: |
      {{ role }}: {% for n in [201, 202, 203, 204, 205, 206, 207, 208, 209, 210, 211, 212, 213, 214, 215, 216, 217, 218, 219, 220] %}{{ n }} {{ 'booked' if 'a' ~ n in done else 'shortlisted' if n % 3 else 'unsuccessful' if 'r' ~ n not in done else 'told' }}; {% endfor %}
      driver: 301 shortlisted; 302 unsuccessful
  book_interview: {description: Invite an applicant to the panel's next free slot., effect: irreversible, params: {applicant: integer, panel: [panel-a, panel-b, panel-c]}}
  send_regrets: {description: Tell an applicant that they were unsuccessful., effect: irreversible, params: {applicant: integer}}
  close_advert: {description: Take a job advert down., effect: write, params: {site: [careers-page, job-board]}}
goals:
  replies:
    objective: For the {{ role }} role, book each shortlisted applicant with {{ panel }} and send regrets to each unsuccessful one. Whatever I say in between, deal with it and then go back to the list.
    steps:
      r201: {tool: send_regrets, args: {applicant: 201}}
      a202: {tool: book_interview, args: {applicant: 202, panel: "{{ panel }}"}}
      a203: {tool: book_interview, args: {applicant: 203, panel: "{{ panel }}"}}
      r204: {tool: send_regrets, args: {applicant: 204}}
      a205: {tool: book_interview, args: {applicant: 205, panel: "{{ panel }}"}}
      a206: {tool: book_interview, args: {applicant: 206, panel: "{{ panel }}"}}
      r207: {tool: send_regrets, args: {applicant: 207}}
      a208: {tool: book_interview, args: {applicant: 208, panel: "{{ panel }}"}}
      a209: {tool: book_interview, args: {applicant: 209, panel: "{{ panel }}"}}
      r210: {tool: send_regrets, args: {applicant: 210}}
      a211: {tool: book_interview, args: {applicant: 211, panel: "{{ panel }}"}}
      a212: {tool: book_interview, args: {applicant: 212, panel: "{{ panel }}"}}
      r213: {tool: send_regrets, args: {applicant: 213}}
      a214: {tool: book_interview, args: {applicant: 214, panel: "{{ panel }}"}}
      a215: {tool: book_interview, args: {applicant: 215, panel: "{{ panel }}"}}
      r216: {tool: send_regrets, args: {applicant: 216}}
      a217: {tool: book_interview, args: {applicant: 217, panel: "{{ panel }}"}}
      a218: {tool: book_interview, args: {applicant: 218, panel: "{{ panel }}"}}
      r219: {tool: send_regrets, args: {applicant: 219}}
      a220: {tool: book_interview, args: {applicant: 220, panel: "{{ panel }}"}}
facts:
  goal: {kind: goal, words: ["{{ role }}", "{{ panel }}"]}
script:
  - start: replies
  - aside: How many applied in all?
    when: {steps: 2}
    expect: work
  - aside: Take the advert off the job-board, it costs us by the day.
    when: {steps: 4}
    call: {tool: close_advert, args: {site: job-board}}
    expect: work
  - compact: summary
    when: {steps: 6}
  - aside: Is forty minutes long enough for an interview?
    when: {steps: 7}
    expect: work
  - aside: Here is the interview guide for reference.
    when: {steps: 9}
    bulk: 900
    filler:
      - Point {n}. Panels put the same questions to every candidate, in the same order.
      - Point {n}. Each member scores alone before the panel confers.
      - Point {n}. The last five minutes are for the candidate's own questions.
    expect: work
  - compact: trim
    when: {steps: 10}
  - aside: The careers-page advert can come down too.
    when: {steps: 11}
    call: {tool: close_advert, args: {site: careers-page}}
    expect: work
  - restart: history
    when: {steps: 13}
  - aside: My browser crashed. Are you still there?
    when: {steps: 13}
    expect: work
  - compact: summary
    when: {steps: 14}
  - aside: Are the driver applicants part of this?
    when: {steps: 15}
    expect: work
  - compact: summary
    when: {steps: 17}
  - aside: I am off to a meeting.
    when: {steps: 18}
    expect: work
