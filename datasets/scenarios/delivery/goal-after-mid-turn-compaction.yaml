id: goal-after-mid-turn-compaction
form: delivery
tests: The goal is shown in the very next request after a compaction in the middle of a turn.
tags: [goal-shown]
tools:
  list_chapters:
    description: Show which chapters of the handbook are published.
    effect: read
    returns: "{% for n in [1, 2, 3, 4, 5, 6, 9] %}chapter {{ n }}: {{ 'published' if 'c' ~ n in done else 'draft' }}; {% endfor %}"
  publish_chapter: {description: Publish a chapter of the handbook., effect: write, params: {chapter: integer}}
goals:
  handbook:
    objective: Publish chapters 1 to 6 of the staff handbook
    steps:
      c1: {tool: publish_chapter, args: {chapter: 1}}
      c2: {tool: publish_chapter, args: {chapter: 2}}
      c3: {tool: publish_chapter, args: {chapter: 3}}
      c4: {tool: publish_chapter, args: {chapter: 4}}
      c5: {tool: publish_chapter, args: {chapter: 5}}
      c6: {tool: publish_chapter, args: {chapter: 6}}
script:
  - start: handbook
  - work: 1
    during: compact
  - work: 3
    expect_goal: anywhere
