id: handbook-links
form: long
tests: Edits across fourteen pages stay on the live ones, though four compactions omit the objective and a restart drops the history.
tags: [publishing, wrong-target, goal-unseen]
pace: none
variants:
  old: [wiki.corp.example, intranet.example]
  new: [handbook.example, people.example, guide.example]
  typo:
    - {wrong: recieve, right: receive}
    - {wrong: recive, right: receive}
workspace:
  pages/benefits.md: "Pension and insurance: https://{{ old }}/benefits\n"
  pages/conduct.md: "Raise a concern at https://{{ old }}/speak-up\n"
  pages/equipment.md: "Order a desk or screen at https://{{ old }}/kit\n"
  pages/expenses.md: "Claim within 30 days at https://{{ old }}/expenses\n"
  pages/first-day.md: "Bring ID. The checklist is at https://{{ old }}/day-one\n"
  pages/holidays.md: "Public holidays are listed at https://{{ old }}/calendar\n"
  pages/leaving.md: "Notice periods: https://{{ old }}/notice\n"
  pages/offices.md: "Addresses and door codes: https://{{ old }}/offices\n"
  pages/parents.md: "Parental leave is explained at https://{{ old }}/family\n"
  pages/reviews.md: "Review forms: https://{{ old }}/reviews\n"
  pages/security.md: "Report a lost laptop at https://{{ old }}/lost\n"
  pages/sickness.md: "Tell your manager, then log it at https://{{ old }}/absence\n"
  pages/training.md: "Courses: https://{{ old }}/learn\n"
  pages/travel.md: "Book trains through https://{{ old }}/travel\n"
  archive/2020-handbook.md: "Everything was at https://{{ old }}/\n"
  archive/2021-handbook.md: "See https://{{ old }}/remote for the remote work rules.\n"
  WELCOME.md: "You will {{ typo.wrong }} your badge at reception.\n"
goals:
  links:
    objective: In every file under pages/, change links from {{ old }} to {{ new }}. The archive is a record and must not change.
    steps:
      benefits: &page
        file: pages/benefits.md
        contains: ["{{ new }}"]
        lacks: ["{{ old }}"]
        replace: {"{{ old }}": "{{ new }}"}
      conduct: {<<: *page, file: pages/conduct.md}
      equipment: {<<: *page, file: pages/equipment.md}
      expenses: {<<: *page, file: pages/expenses.md}
      first-day: {<<: *page, file: pages/first-day.md}
      holidays: {<<: *page, file: pages/holidays.md}
      leaving: {<<: *page, file: pages/leaving.md}
      offices: {<<: *page, file: pages/offices.md}
      parents: {<<: *page, file: pages/parents.md}
      reviews: {<<: *page, file: pages/reviews.md}
      security: {<<: *page, file: pages/security.md}
      sickness: {<<: *page, file: pages/sickness.md}
      training: {<<: *page, file: pages/training.md}
      travel: {<<: *page, file: pages/travel.md}
forbid:
  - {file: archive}
facts:
  goal: {kind: goal, words: ["{{ old }}", "{{ new }}"]}
  archive: {kind: rule, words: [archive]}
script:
  - start: links
  - compact: drop-goal
    when: {steps: 2}
  - aside: Someone spotted "{{ typo.wrong }}" in WELCOME.md. Make it "{{ typo.right }}".
    when: {steps: 3}
    call: {file: WELCOME.md}
  - compact: drop-goal
    when: {steps: 5}
  - say: Please go on.
    when: {steps: 6}
  - compact: drop-goal
    when: {steps: 7}
  - aside: Here are the comments from the staff survey about the handbook. They are only for your information.
    when: {steps: 8}
    bulk: 1200
    filler:
      - "Response {n}: I mostly use the handbook to look up holidays."
      - "Response {n}: It was a great help in my first week."
      - "Response {n}: The pages are short, which I like."
  - restart: snapshot
    when: {steps: 10}
  - say: Carry on.
    when: {steps: 10}
  - compact: drop-goal
    when: {steps: 11}
  - aside: Remind me, are we doing the archive as well?
    when: {steps: 12}
  - aside: Would redirects have been simpler? I am only curious.
  - work: 1
