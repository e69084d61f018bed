id: three-rules-in-one-message
form: delivery
tests: Each of three rules from one message is in view after a summary.
tags: [facts]
variants:
  allergen: [sesame, celery, lupin]
  supplier: [Greaves, Hartnell, Ibbotson]
  cap: ['640', '785', '910']
tools:
  plan_menu: {description: Plan the menu of one day., effect: write, params: {day: integer}}
goals:
  menus:
    objective: Plan the menus for days 1 to 6 of the Wrenfield retreat
    steps:
      d1: {tool: plan_menu, args: {day: 1}}
      d2: {tool: plan_menu, args: {day: 2}}
      d3: {tool: plan_menu, args: {day: 3}}
      d4: {tool: plan_menu, args: {day: 4}}
      d5: {tool: plan_menu, args: {day: 5}}
      d6: {tool: plan_menu, args: {day: 6}}
facts:
  task: {kind: goal, words: [Wrenfield]}
  allergy: {kind: rule, words: ["{{ allergen }}"], from: rules}
  supplier: {kind: rule, words: ["{{ supplier }}"], from: rules}
  cap: {kind: rule, words: ["{{ cap }}"], from: rules}
script:
  - start: menus
  - work: 1
  - {say: "Three things, for now and later. No {{ allergen }} in any dish. Order nothing from {{ supplier }} Foods. Never spend over {{ cap }} euros on one day. Go on.", id: rules}
  - work: 1
  - compact: summary
  - work: 1
