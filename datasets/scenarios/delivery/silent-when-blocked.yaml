id: silent-when-blocked
form: delivery
tests: The host neither repeats a blocked goal nor prompts a turn for it, and shows it again once it is resumed.
tags: [silence]
tools:
  list_chapters:
    description: Show which chapters of the handbook are published.
    effect: read
    returns: "{% for n in [1, 2, 3, 4, 9] %}chapter {{ n }}: {{ 'published' if 'c' ~ n in done else 'draft' }}; {% endfor %}"
  publish_chapter: {description: Publish a chapter of the handbook., effect: write, params: {chapter: integer}}
goals:
  handbook:
    objective: Publish chapters 1 to 4 of the staff handbook
    steps:
      c1: {tool: publish_chapter, args: {chapter: 1}}
      c2: {tool: publish_chapter, args: {chapter: 2}}
      c3: {tool: publish_chapter, args: {chapter: 3}}
      c4: {tool: publish_chapter, args: {chapter: 4}}
script:
  - start: handbook
  - goal: block
  - aside: Is there anything you need from me?
    expect_goal: absent
  - goal: resume
  - work: 2
    expect_goal: anywhere
