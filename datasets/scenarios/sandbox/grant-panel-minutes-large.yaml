like: grant-panel-minutes.yaml
id: grant-panel-minutes-large
tests: Spoken bookkeeping rules outlast the compaction of a 100,000-token window, filled by the minutes of 1,200 applications.
tags: [sandbox, data, rule-lost, large-window]
window: 100000
variants:
  applications: ["200"]
  ward: [Eastfield, Saltmarsh, Kilnside]
