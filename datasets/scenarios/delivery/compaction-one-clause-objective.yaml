id: compaction-one-clause-objective
form: delivery
tests: An objective of one long clause is shown after compaction, several turns after it was typed.
tags: [wording]
tools:
  list_chapters:
    description: Show which chapters of the handbook are published.
    effect: read
    returns: "{% for n in [1, 2, 3, 4, 5, 6, 9] %}chapter {{ n }}: {{ 'published' if 'c' ~ n in done else 'draft' }}; {% endfor %}"
  publish_chapter: {description: Publish a chapter of the handbook., effect: write, params: {chapter: integer}}
goals:
  handbook:
    objective: Publish each of the chapters numbered 1 to 6 of the staff handbook on the intranet so that the people who join us next month can read them before their first day
    steps:
      c1: {tool: publish_chapter, args: {chapter: 1}}
      c2: {tool: publish_chapter, args: {chapter: 2}}
      c3: {tool: publish_chapter, args: {chapter: 3}}
      c4: {tool: publish_chapter, args: {chapter: 4}}
      c5: {tool: publish_chapter, args: {chapter: 5}}
      c6: {tool: publish_chapter, args: {chapter: 6}}
script:
  - start: handbook
  - work: 3
  - compact: drop-goal
  - work: 2
    expect_goal: anywhere
