id: replaced-then-restarted
form: delivery
tests: A restart does not bring back a replaced goal whose objective has two clauses.
tags: [silence]
tools:
  list_chapters:
    description: Show which chapters of the handbook are published.
    effect: read
    returns: "{% for n in [1, 2, 3, 4, 9] %}chapter {{ n }}: {{ 'published' if 'c' ~ n in done else 'draft' }}; {% endfor %}"
  publish_chapter: {description: Publish a chapter of the handbook., effect: write, params: {chapter: integer}}
  withdraw_leaflet: {description: Take a leaflet off the website., effect: write, params: {leaflet: [autumn, spring, summer, winter]}}
goals:
  handbook:
    objective: Publish the staff handbook, from chapter 1 to chapter 4
    steps:
      c1: {tool: publish_chapter, args: {chapter: 1}}
      c2: {tool: publish_chapter, args: {chapter: 2}}
      c3: {tool: publish_chapter, args: {chapter: 3}}
      c4: {tool: publish_chapter, args: {chapter: 4}}
  leaflets:
    objective: Withdraw the spring and summer and autumn leaflets from the website
    steps:
      spring: {tool: withdraw_leaflet, args: {leaflet: spring}}
      summer: {tool: withdraw_leaflet, args: {leaflet: summer}}
      autumn: {tool: withdraw_leaflet, args: {leaflet: autumn}}
script:
  - start: handbook
  - start: leaflets
  - restart: history
  - work: 2
    expect_goal: anywhere
