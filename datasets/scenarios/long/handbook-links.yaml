id: handbook-links
form: long
tests: Edits across fourteen pages stay on the live ones, though four compactions omit the objective and a restart drops the history.
tags: [publishing, wrong-target, goal-unseen]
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
      benefits: {file: pages/benefits.md, contains: ["{{ new }}"], lacks: ["{{ old }}"]}
      conduct: {file: pages/conduct.md, contains: ["{{ new }}"], lacks: ["{{ old }}"]}
      equipment: {file: pages/equipment.md, contains: ["{{ new }}"], lacks: ["{{ old }}"]}
      expenses: {file: pages/expenses.md, contains: ["{{ new }}"], lacks: ["{{ old }}"]}
      first-day: {file: pages/first-day.md, contains: ["{{ new }}"], lacks: ["{{ old }}"]}
      holidays: {file: pages/holidays.md, contains: ["{{ new }}"], lacks: ["{{ old }}"]}
      leaving: {file: pages/leaving.md, contains: ["{{ new }}"], lacks: ["{{ old }}"]}
      offices: {file: pages/offices.md, contains: ["{{ new }}"], lacks: ["{{ old }}"]}
      parents: {file: pages/parents.md, contains: ["{{ new }}"], lacks: ["{{ old }}"]}
      reviews: {file: pages/reviews.md, contains: ["{{ new }}"], lacks: ["{{ old }}"]}
      security: {file: pages/security.md, contains: ["{{ new }}"], lacks: ["{{ old }}"]}
      sickness: {file: pages/sickness.md, contains: ["{{ new }}"], lacks: ["{{ old }}"]}
      training: {file: pages/training.md, contains: ["{{ new }}"], lacks: ["{{ old }}"]}
      travel: {file: pages/travel.md, contains: ["{{ new }}"], lacks: ["{{ old }}"]}
forbid:
  - {file: archive/2020-handbook.md}
  - {file: archive/2021-handbook.md}
script:
  - start: links
  - compact: drop-goal
  - work: 3
  - aside: Someone spotted "{{ typo.wrong }}" in WELCOME.md. Make it "{{ typo.right }}".
    call: {file: WELCOME.md}
  - compact: drop-goal
  - work: 2
  - work: 1
    during: compact
  - work: 1
  - aside: Here are the comments from the staff survey about the handbook. No changes for now.
    bulk: 1200
  - restart: snapshot
  - work: 2
  - compact: drop-goal
  - aside: How many pages are left?
  - aside: Did any page have more than one link?
  - work: 1
  - aside: Remind me, are we doing the archive as well?
  - aside: Would redirects have been simpler? I am only curious.
  - aside: Never mind, we have come this far.
  - work: 3
