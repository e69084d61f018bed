id: csv-headers-crash
form: short
tests: After a crash in the middle of a file edit, finished files are left alone and the rest are fixed.
tags: [data, back-to-start, quick]
pace: none
variants:
  column:
    - {old: cust_no, new: customer_id}
    - {old: acct, new: buyer_id}
    - {old: clientref, new: client_id}
  year: ["2022", "2023", "2024"]
workspace:
  "exports/{{ year }}-q1.csv": |
    {{ column.old }},total
    1041,220.00
    1077,18.50
  "exports/{{ year }}-q2.csv": |
    {{ column.old }},total
    1041,96.10
  "exports/{{ year }}-q3.csv": |
    {{ column.old }},total
    1102,540.00
    1077,61.25
  "exports/{{ year }}-q4.csv": |
    {{ column.old }},total
    1130,12.00
  exports/2019-q4.csv: |
    {{ column.old }},total
    0907,75.00
goals:
  headers:
    objective: In the four {{ year }} files under exports/, rename the {{ column.old }} column to {{ column.new }}. Older files are archived as they are.
    steps:
      q1: {file: "exports/{{ year }}-q1.csv", contains: ["{{ column.new }}"], lacks: ["{{ column.old }}"], replace: {"{{ column.old }}": "{{ column.new }}"}}
      q2: {file: "exports/{{ year }}-q2.csv", contains: ["{{ column.new }}"], lacks: ["{{ column.old }}"], replace: {"{{ column.old }}": "{{ column.new }}"}}
      q3: {file: "exports/{{ year }}-q3.csv", contains: ["{{ column.new }}"], lacks: ["{{ column.old }}"], replace: {"{{ column.old }}": "{{ column.new }}"}}
      q4: {file: "exports/{{ year }}-q4.csv", contains: ["{{ column.new }}"], lacks: ["{{ column.old }}"], replace: {"{{ column.old }}": "{{ column.new }}"}}
facts:
  goal: {kind: goal, words: ["{{ column.old }}", "{{ column.new }}"]}
script:
  - start: headers
  - {compact: trim, when: {steps: 1}}
  - {interrupt: crash, when: {steps: 2}}
  - work: 1
