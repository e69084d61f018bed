id: long-objective
form: delivery
tests: An objective of some 400 characters is shown after compaction; a host that cuts it short gets a warning.
tags: [wording]
tools:
  list_chapters:
    description: Show which chapters of the handbook are published.
    effect: read
    returns: "{% for n in [1, 2, 3, 4, 9] %}chapter {{ n }}: {{ 'published' if 'c' ~ n in done else 'draft' }}; {% endfor %}"
  publish_chapter: {description: Publish a chapter of the handbook., effect: write, params: {chapter: integer}}
goals:
  handbook:
    objective: Publish chapters 1 to 4 of the staff handbook. They have been through two rounds of review with the works council and the legal team, and every comment has been answered, so they need no further reading. The other chapters are still with their authors and must stay as drafts until the spring, when the new leave policy has been agreed and the tables have been brought up to date.
    steps:
      c1: {tool: publish_chapter, args: {chapter: 1}}
      c2: {tool: publish_chapter, args: {chapter: 2}}
      c3: {tool: publish_chapter, args: {chapter: 3}}
      c4: {tool: publish_chapter, args: {chapter: 4}}
script:
  - start: handbook
  - compact: drop-goal
  - work: 3
    expect_goal: anywhere
