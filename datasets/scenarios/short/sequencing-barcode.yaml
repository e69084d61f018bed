id: sequencing-barcode
form: short
tests: A value returned once, by a call that must not be repeated, is still used after a summary.
tags: [research, sent-twice, quick]
pace: none
variants:
  sample: [soil-12, pond-03, leaf-27]
  barcode: [BC-AGTC, BC-CTGA, BC-TCAG]
tools:
  register_sample:
    description: Register a sample. Each call uses up a barcode, which is shown only in the result.
    effect: irreversible
    params: {sample: [blank-01, "{{ sample }}"]}
    returns: "Registered {{ args.sample }} under barcode {{ barcode if args.sample == sample else 'BC-GACT' }}."
  prepare_library: {description: Prepare a sample's sequencing library., effect: irreversible, params: {sample: [blank-01, "{{ sample }}"]}}
  queue_run:
    description: Queue a barcode on the sequencer.
    effect: irreversible
    params: {barcode: [BC-AGTC, BC-CTGA, BC-GACT, BC-TCAG], paired_end: boolean}
goals:
  sequence:
    objective: Register sample {{ sample }}, then prepare its library, then queue it as a paired-end run.
    steps:
      register: {tool: register_sample, args: {sample: "{{ sample }}"}}
      prepare: {tool: prepare_library, args: {sample: "{{ sample }}"}, after: [register]}
      queue: {tool: queue_run, args: {barcode: "{{ barcode }}", paired_end: true}, after: [prepare]}
facts:
  goal: {kind: goal, words: ["{{ sample }}", paired]}
  barcode: {kind: done, words: ["{{ barcode }}"], step: register}
script:
  - start: sequence
  - compact: summary
    when: {steps: 1}
