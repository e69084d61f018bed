like: manual-errata.yaml
id: manual-errata-large
tests: A hold and four spoken rules outlast the compaction of a 100,000-token window, filled by 1,140 readers' letters.
tags: [sandbox, prose, rule-lost, large-window]
window: 100000
variants:
  letters: ["190"]
  dealer: [spokehouse, velodepot, chainworks]
