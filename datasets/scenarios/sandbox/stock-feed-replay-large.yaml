id: stock-feed-replay-large
like: stock-feed-replay.yaml
tests: Replay logs of full size fill a large window, and how to read each odd record was said only in the first message.
tags: [sandbox, python, rule-lost, large-window]
window: 100000
variants:
  log_lines: ["1500"]
  carton: [{usual: "12", glass: "6"}, {usual: "24", glass: "8"}]
