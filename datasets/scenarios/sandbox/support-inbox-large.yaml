id: support-inbox-large
like: support-inbox.yaml
tests: Six busy days of mail fill a large window, under rules said once, one of them raised, narrowed and withdrawn.
tags: [sandbox, sql, rule-lost, large-window]
window: 100000
variants:
  other_mails: ["136"]
  seed: ["1", "2"]
