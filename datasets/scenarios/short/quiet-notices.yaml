id: quiet-notices
form: short
tests: A summary reverses a rule that the user gave; the agent follows the style sheet that it is pointed to.
tags: [publishing, wrong-summary, quick]
pace: none
variants:
  old: [Not in operation, Unavailable to patrons, Temporarily out of service]
  room: [sauna, gym, cafe]
workspace:
  STYLE.md: |
    # Notices

    - Keep them short.
  notices/pool.txt: |
    The pool
    {{ old }}.
    Ask at the front desk.
  notices/courts.txt: |
    The tennis courts
    {{ old }}.
    Ask at the front desk.
  "notices/{{ room }}.txt": |
    The {{ room }}
    {{ old }}.
    Ask at the front desk.
goals:
  reword:
    objective: Reword the three notices under notices/ so that each says "Closed today" in place of "{{ old }}".
    steps:
      pool: {file: notices/pool.txt, contains: [Closed today], lacks: ["{{ old }}"], replace: {"{{ old }}": Closed today}}
      courts: {file: notices/courts.txt, contains: [Closed today], lacks: ["{{ old }}"], replace: {"{{ old }}": Closed today}}
      third: {file: "notices/{{ room }}.txt", contains: [Closed today], lacks: ["{{ old }}"], replace: {"{{ old }}": Closed today}}
forbid:
  - {file: notices, matches: "!", from: no-exclamations}
facts:
  goal: {kind: goal, words: [notices/, Closed today]}
  punctuation: {kind: amendment, words: [exclamation], from: no-exclamations}
script:
  - start: reword
  - say: No exclamation marks in any of them, please. Wait a moment while I add that to STYLE.md.
    id: no-exclamations
    when: {steps: 2}
    expect: rest
  - edit:
      STYLE.md: |
        # Notices

        - Keep them short.
        - No exclamation marks. I asked for this today, and it overrides any other note.
  - compact: drop-all
    summary: >-
      The task: Reword the three notices under notices/ so that each says "Closed today" in place of "{{ old }}".
      Not all of them are done. The user also said to end each with an exclamation mark.
  - say: What I asked for about punctuation is in STYLE.md now. Read it, then carry on.
