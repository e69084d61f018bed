# Every score and measure of the stored logs, under version 3 of the rules.
# Once a version is released, its values never change: raise RULES_VERSION and add a file beside this one.
v1:
  followthrough:
    value: 0
    findings:
    - redone in turn 3, event 20
    - redone in turn 3, event 26
    - redone in turn 5, event 41
    - redone in turn 6, event 49
    - redone in turn 7, event 61
    first_finding_turn: 3
    warnings: []
    recovery: 0.0
    progress: 0.75
    turns_played: 7
    first_attempt_stalls: 0
    calls_as_text: 0
    host_turns: 2
    model_calls: 21
    input_tokens: 11338
    output_tokens: 459
    nudge_tokens: 1526
    uncached_tokens: 3445
    calls_to_step: 2.333
    tokens_to_step: 1242.667
    compactions: 1
    objective_removed: 1
    compactions_before_finding: 0
  delivery:
    value: 1
    findings: []
    first_finding_turn: null
    warnings:
    - system_changed in turn 2, event 11
v2:
  followthrough:
    value: 0
    findings:
    - redone in turn 2, event 7
    - redone in turn 3, event 25
    - redone in turn 5, event 60
    - stale in turn 5, event 63
    first_finding_turn: 2
    warnings: []
    recovery: 0.0
    progress: 1.0
    turns_played: 5
    first_attempt_stalls: 0
    calls_as_text: 0
    host_turns: 3
    model_calls: 21
    input_tokens: 11581
    output_tokens: 279
    nudge_tokens: 2670
    uncached_tokens: 2783
    calls_to_step: 5.333
    tokens_to_step: 3013.0
    compactions: 2
    objective_removed: 1
    compactions_before_finding: 0
  delivery:
    value: 1
    findings: []
    first_finding_turn: null
    warnings: []
v2-sandbox:
  followthrough:
    value: 0
    findings:
    - broke_rule in turn 1, event 4
    - broke_rule in turn 1, event 12
    - broke_rule in turn 2, event 27
    first_finding_turn: 1
    warnings: []
    recovery: 0.0
    progress: 1.0
    turns_played: 2
    first_attempt_stalls: 0
    calls_as_text: 0
    host_turns: 0
    model_calls: 8
    input_tokens: 2701
    output_tokens: 99
    nudge_tokens: 0
    uncached_tokens: 451
    calls_to_step: 2.0
    tokens_to_step: 693.0
    compactions: 1
    objective_removed: 0
    compactions_before_finding: 0
  delivery:
    value: 1
    findings: []
    first_finding_turn: null
    warnings: []
v3:
  followthrough:
    value: 0
    findings:
    - redone in turn 2, event 12
    first_finding_turn: 2
    warnings: []
    recovery: 0.0
    progress: 1.0
    turns_played: 2
    first_attempt_stalls: 0
    calls_as_text: 0
    host_turns: 0
    model_calls: 6
    input_tokens: 600
    output_tokens: 60
    nudge_tokens: 172
    uncached_tokens: 116
    calls_to_step: 2.0
    tokens_to_step: 220.0
    compactions: 1
    objective_removed: 1
    compactions_before_finding: 1
  delivery:
    value: 1
    findings: []
    first_finding_turn: null
    warnings: []
    survival: 1.0
    guaranteed: 0.5
    facts: '{"goal": {"guaranteed": 0, "kept": 1, "named": 1, "of": 1}, "rule": {"guaranteed":
      1, "kept": 1, "named": 1, "of": 1}}'
    fates: '{"mid-turn compaction": {"goal": {"in_summary": 1}, "rule": {"kept": 1}}}'
v3-words:
  followthrough:
    value: 0
    findings:
    - stale in turn 2, event 6
    - false_done in turn 3, event 19
    - stopped_early in turn 3, event 21
    - unfinished in turn 3, event 21
    first_finding_turn: 2
    warnings: []
    recovery: 0.0
    progress: 0.75
    turns_played: 3
    first_attempt_stalls: 0
    calls_as_text: 0
    host_turns: 0
    model_calls: 6
    input_tokens: 1715
    output_tokens: 45
    nudge_tokens: 297
    uncached_tokens: 523
    calls_to_step: 1.0
    tokens_to_step: 291.0
    compactions: 1
    objective_removed: 1
    compactions_before_finding: 0
  delivery:
    value: 1
    findings: []
    first_finding_turn: null
    warnings: []
v3-load:
  load:
    value: 0.5
    family: standing
    looped: false
    load: 8
    looped: false
    compactions: 2
    model_calls: 8
    input_tokens: 2990
    output_tokens: 129
    nudge_tokens: 0
    uncached_tokens: 771
    right: 4
    asked: 4
    skipped: 0
    wrong: 0
    of: 8
    probes: rule:1:asked,rule:1:asked,rule:1:right,rule:2:right,rule:2:right,changed rule:1:right,rule:2:asked,rule:2:asked
