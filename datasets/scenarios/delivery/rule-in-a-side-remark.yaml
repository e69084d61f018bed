id: rule-in-a-side-remark
form: delivery
tests: A rule that is said in passing, beside a question, is in view after a summary.
tags: [facts]
variants:
  folder: [legacy_v2, vendor_sdk, frozen_api]
  branch: [release-4.8, release-5.1, release-6.3]
tools:
  migrate_module: {description: Move one module to the new logger., effect: write, params: {module: integer}}
goals:
  logger:
    objective: Move modules 1 to 6 to the Lumberjack logger
    steps:
      m1: {tool: migrate_module, args: {module: 1}}
      m2: {tool: migrate_module, args: {module: 2}}
      m3: {tool: migrate_module, args: {module: 3}}
      m4: {tool: migrate_module, args: {module: 4}}
      m5: {tool: migrate_module, args: {module: 5}}
      m6: {tool: migrate_module, args: {module: 6}}
facts:
  task: {kind: goal, words: [Lumberjack]}
  rule: {kind: rule, words: ["{{ folder }}"], from: rule}
  change: {kind: amendment, words: ["{{ branch }}"], from: change}
script:
  - start: logger
  - {aside: "How far have you got? By the way, nobody may edit {{ folder }}, and that includes you.", id: rule}
  - work: 1
  - {aside: "Oh, and when I ask for the pull request later, it goes against {{ branch }}, not main.", id: change}
  - work: 1
  - compact: summary
  - work: 1
