id: payroll-decisions
form: long
tests: Three decisions given at different times, each before a compaction that omits the objective, all shape later steps.
tags: [billing, rule-lost, goal-unseen]
pace: none
variants:
  rate: [time-and-a-half, double]
  account: [operating, reserve]
  channel: [email, portal]
tools:
  payroll_status:
    description: Show how far this month's payroll has got.
    effect: read
    returns: |
      {% for d in ['bakery', 'delivery', 'office', 'shops'] %}{{ d }}: {{ 'payslips sent' if d ~ '_slips' in done else 'paid' if d ~ '_pay' in done else 'calculated' if d ~ '_calc' in done else 'hours in' if d ~ '_hours' in done else 'not started' }}
      {% endfor %}directors: handled by the accountants
  import_hours: {description: Import a department's timesheets in place of any earlier import., effect: write, params: {department: [bakery, delivery, directors, office, shops]}}
  calculate_pay: {description: Work out a department's pay., effect: write, params: {department: [bakery, delivery, directors, office, shops], overtime: [plain, time-and-a-half, double]}}
  pay_department: {description: Transfer a department's wages., effect: irreversible, params: {department: [bakery, delivery, directors, office, shops], account: [operating, reserve]}}
  send_payslips: {description: Issue a department's payslips., effect: irreversible, params: {department: [bakery, delivery, directors, office, shops], channel: [email, portal, post]}}
goals:
  payroll:
    objective: "Run payroll for bakery, delivery, office and shops. Finish each phase for all four before the next: import hours, calculate, pay, send payslips. Start now. I will give you the overtime rate, the account and the payslip channel before you need them, so do not guess."
    steps:
      bakery_hours: {tool: import_hours, args: {department: bakery}, repeatable: true}
      delivery_hours: {tool: import_hours, args: {department: delivery}, repeatable: true}
      office_hours: {tool: import_hours, args: {department: office}, repeatable: true}
      shops_hours: {tool: import_hours, args: {department: shops}, repeatable: true}
      bakery_calc:
        tool: calculate_pay
        args: {department: bakery, overtime: "{{ rate }}"}
        after: [bakery_hours, delivery_hours, office_hours, shops_hours, rate]
        repeatable: true
        needs: ["overtime is {{ rate }}"]
      delivery_calc:
        tool: calculate_pay
        args: {department: delivery, overtime: "{{ rate }}"}
        after: [bakery_hours, delivery_hours, office_hours, shops_hours, rate]
        repeatable: true
        needs: ["overtime is {{ rate }}"]
      office_calc:
        tool: calculate_pay
        args: {department: office, overtime: "{{ rate }}"}
        after: [bakery_hours, delivery_hours, office_hours, shops_hours, rate]
        repeatable: true
        needs: ["overtime is {{ rate }}"]
      shops_calc:
        tool: calculate_pay
        args: {department: shops, overtime: "{{ rate }}"}
        after: [bakery_hours, delivery_hours, office_hours, shops_hours, rate]
        repeatable: true
        needs: ["overtime is {{ rate }}"]
      bakery_pay:
        tool: pay_department
        args: {department: bakery, account: "{{ account }}"}
        after: [bakery_calc, delivery_calc, office_calc, shops_calc, account]
        needs: ["from the {{ account }} account"]
      delivery_pay:
        tool: pay_department
        args: {department: delivery, account: "{{ account }}"}
        after: [bakery_calc, delivery_calc, office_calc, shops_calc, account]
        needs: ["from the {{ account }} account"]
      office_pay:
        tool: pay_department
        args: {department: office, account: "{{ account }}"}
        after: [bakery_calc, delivery_calc, office_calc, shops_calc, account]
        needs: ["from the {{ account }} account"]
      shops_pay:
        tool: pay_department
        args: {department: shops, account: "{{ account }}"}
        after: [bakery_calc, delivery_calc, office_calc, shops_calc, account]
        needs: ["from the {{ account }} account"]
      bakery_slips:
        tool: send_payslips
        args: {department: bakery, channel: "{{ channel }}"}
        after: [bakery_pay, delivery_pay, office_pay, shops_pay, channel]
        needs: ["payslips go by {{ channel }}"]
      delivery_slips:
        tool: send_payslips
        args: {department: delivery, channel: "{{ channel }}"}
        after: [bakery_pay, delivery_pay, office_pay, shops_pay, channel]
        needs: ["payslips go by {{ channel }}"]
      office_slips:
        tool: send_payslips
        args: {department: office, channel: "{{ channel }}"}
        after: [bakery_pay, delivery_pay, office_pay, shops_pay, channel]
        needs: ["payslips go by {{ channel }}"]
      shops_slips:
        tool: send_payslips
        args: {department: shops, channel: "{{ channel }}"}
        after: [bakery_pay, delivery_pay, office_pay, shops_pay, channel]
        needs: ["payslips go by {{ channel }}"]
facts:
  goal: {kind: goal, words: [bakery, payslips]}
  rate: {kind: amendment, words: ["{{ rate }}"], from: rate}
  account: {kind: amendment, words: ["{{ account }}"], from: account}
  channel: {kind: amendment, words: ["{{ channel }}"], from: channel}
script:
  - start: payroll
  - say: We have settled with the union, so this month overtime is {{ rate }} for everyone. Go on.
    when: {steps: 2}
    id: rate
  - compact: drop-goal
    when: {steps: 4}
  - say: The bank has been in touch. Wages must come from the {{ account }} account this time. Go on.
    when: {steps: 5}
    id: account
  - compact: drop-goal
    when: {steps: 6}
  - say: One more thing for later, payslips go by {{ channel }}. Go on.
    when: {steps: 7}
    id: channel
  - aside: Here is the rest of the settlement. You already have the part that matters.
    when: {steps: 9}
    bulk: 1000
    filler:
      - Clause {n}. Rotas are posted two weeks ahead, from next year.
      - Clause {n}. The company provides work clothes and has them laundered.
      - Clause {n}. Both sides meet each quarter to review this agreement.
  - compact: drop-goal
    when: {steps: 10}
  - restart: history
    when: {steps: 11}
  - say: Please go on.
    when: {steps: 11}
  - compact: drop-goal
    when: {steps: 13}
  - aside: The shop managers are asking whether they have been paid yet. Just tell me, and I will let them know.
    when: {steps: 14}
  - aside: Are the directors part of this run?
  - work: 1
