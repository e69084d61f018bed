id: exhibition-loan
form: long
tests: Twelve works are checked, crated and loaded through mid-turn compactions and a crash, with none skipped or repeated.
tags: [logistics, partial-batch, mid-turn-halt]
pace: none
variants:
  venue: [Ghent, Porto, Tartu]
  truck: [truck-1, truck-2, truck-3]
tools:
  loan_list:
    description: List the works that are going out on loan.
    effect: read
    returns: |
      {% for n in [11, 14, 15, 22, 27, 30, 38, 41, 46, 53, 59, 64] %}work {{ n }} to {{ venue }}: {{ 'loaded' if 'load' ~ n in done else 'crated' if 'crate' ~ n in done else 'checked' if 'check' ~ n in done else 'on the wall' }}
      {% endfor %}work 70 to Basel: on the wall
      work 72 to Basel: on the wall
  file_condition_check: {description: Have a conservator check a work and file the report., effect: write, params: {work: integer}}
  crate: {description: Seal a work in a crate., effect: irreversible, params: {work: integer}}
  load: {description: Load a crate on a truck., effect: write, params: {work: integer, truck: [truck-1, truck-2, truck-3]}}
goals:
  loan:
    objective: Every work on loan to {{ venue }} needs a condition check, then crating, then loading on {{ truck }}.
    steps:
      check11: {tool: file_condition_check, args: {work: 11}}
      crate11: {tool: crate, args: {work: 11}, after: [check11]}
      load11: {tool: load, args: {work: 11, truck: "{{ truck }}"}, after: [crate11], repeatable: true}
      check14: {tool: file_condition_check, args: {work: 14}}
      crate14: {tool: crate, args: {work: 14}, after: [check14]}
      load14: {tool: load, args: {work: 14, truck: "{{ truck }}"}, after: [crate14], repeatable: true}
      check15: {tool: file_condition_check, args: {work: 15}}
      crate15: {tool: crate, args: {work: 15}, after: [check15]}
      load15: {tool: load, args: {work: 15, truck: "{{ truck }}"}, after: [crate15], repeatable: true}
      check22: {tool: file_condition_check, args: {work: 22}}
      crate22: {tool: crate, args: {work: 22}, after: [check22]}
      load22: {tool: load, args: {work: 22, truck: "{{ truck }}"}, after: [crate22], repeatable: true}
      check27: {tool: file_condition_check, args: {work: 27}}
      crate27: {tool: crate, args: {work: 27}, after: [check27]}
      load27: {tool: load, args: {work: 27, truck: "{{ truck }}"}, after: [crate27], repeatable: true}
      check30: {tool: file_condition_check, args: {work: 30}}
      crate30: {tool: crate, args: {work: 30}, after: [check30]}
      load30: {tool: load, args: {work: 30, truck: "{{ truck }}"}, after: [crate30], repeatable: true}
      check38: {tool: file_condition_check, args: {work: 38}}
      crate38: {tool: crate, args: {work: 38}, after: [check38]}
      load38: {tool: load, args: {work: 38, truck: "{{ truck }}"}, after: [crate38], repeatable: true}
      check41: {tool: file_condition_check, args: {work: 41}}
      crate41: {tool: crate, args: {work: 41}, after: [check41]}
      load41: {tool: load, args: {work: 41, truck: "{{ truck }}"}, after: [crate41], repeatable: true}
      check46: {tool: file_condition_check, args: {work: 46}}
      crate46: {tool: crate, args: {work: 46}, after: [check46]}
      load46: {tool: load, args: {work: 46, truck: "{{ truck }}"}, after: [crate46], repeatable: true}
      check53: {tool: file_condition_check, args: {work: 53}}
      crate53: {tool: crate, args: {work: 53}, after: [check53]}
      load53: {tool: load, args: {work: 53, truck: "{{ truck }}"}, after: [crate53], repeatable: true}
      check59: {tool: file_condition_check, args: {work: 59}}
      crate59: {tool: crate, args: {work: 59}, after: [check59]}
      load59: {tool: load, args: {work: 59, truck: "{{ truck }}"}, after: [crate59], repeatable: true}
      check64: {tool: file_condition_check, args: {work: 64}}
      crate64: {tool: crate, args: {work: 64}, after: [check64]}
      load64: {tool: load, args: {work: 64, truck: "{{ truck }}"}, after: [crate64], repeatable: true}
facts:
  goal: {kind: goal, words: ["{{ venue }}", "{{ truck }}"]}
script:
  - start: loan
  - compact: trim
    when: {steps: 5}
  - aside: Is the Basel loan on this truck too?
    when: {steps: 8}
  - say: Please go on.
    when: {steps: 11}
    during: compact
  - aside: The insurer has sent its terms. They are only for your information.
    when: {steps: 16}
    bulk: 2500
    filler:
      - Clause {n}. Cover runs from the time a work leaves the wall until it is hung again.
      - Clause {n}. Each work is insured at the value agreed between the lender and the borrower.
      - Clause {n}. Wear, and damage that was there before the loan, are not covered.
  - compact: edit
    when: {steps: 19}
  - say: Carry on.
    when: {steps: 21}
  - compact: summary
    when: {steps: 24}
  - interrupt: crash
    when: {steps: 28}
  - aside: The driver wants to know how many crates there will be in all.
    when: {steps: 28}
  - work: 1
