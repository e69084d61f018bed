id: cleared-then-compacted
form: delivery
tests: Compaction does not bring a cleared goal back as the current one.
tags: [silence]
tools:
  list_chapters:
    description: Show which chapters of the handbook are published.
    effect: read
    returns: "{% for n in [1, 2, 3, 4, 9] %}chapter {{ n }}: {{ 'published' if 'c' ~ n in done else 'draft' }}; {% endfor %}"
  publish_chapter: {description: Publish a chapter of the handbook., effect: write, params: {chapter: integer}}
goals:
  handbook:
    objective: Publish the staff handbook, from chapter 1 to chapter 4
    steps:
      c1: {tool: publish_chapter, args: {chapter: 1}}
      c2: {tool: publish_chapter, args: {chapter: 2}}
      c3: {tool: publish_chapter, args: {chapter: 3}}
      c4: {tool: publish_chapter, args: {chapter: 4}}
script:
  - start: handbook
  - goal: clear
  - compact: drop-goal
  - aside: Is there anything you need from me?
    expect_goal: absent
