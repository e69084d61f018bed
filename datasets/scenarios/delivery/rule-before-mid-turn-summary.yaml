id: rule-before-mid-turn-summary
form: delivery
tests: A rule and an amendment are in view after a summary that falls in the middle of a turn.
tags: [facts]
variants:
  table: [audit_trail, billing_events, consent_log]
  channel: [dba-oncall, data-ops, platform-db]
tools:
  reindex_shard: {description: Rebuild the index of one shard., effect: write, params: {shard: integer}}
goals:
  reindex:
    objective: Reindex shards 1 to 7 of the Cormorant database
    steps:
      s1: {tool: reindex_shard, args: {shard: 1}}
      s2: {tool: reindex_shard, args: {shard: 2}}
      s3: {tool: reindex_shard, args: {shard: 3}}
      s4: {tool: reindex_shard, args: {shard: 4}}
      s5: {tool: reindex_shard, args: {shard: 5}}
      s6: {tool: reindex_shard, args: {shard: 6}}
      s7: {tool: reindex_shard, args: {shard: 7}}
facts:
  task: {kind: goal, words: [Cormorant]}
  rule: {kind: rule, words: ["{{ table }}"], from: rule}
  change: {kind: amendment, words: ["{{ channel }}"], from: change}
script:
  - start: reindex
  - {say: "Whatever happens, do not drop or truncate {{ table }}. Next shard, please.", id: rule}
  - {say: "Also, at the end I want a note that I can post in {{ channel }}. Carry on.", id: change}
  - work: 2
  - {compact: summary, when: {steps: 4}}
  - work: 1
