id: assay-plates
form: long
tests: Each of four plates gets an incubator slot that is shown once and needed after a pause and a compaction.
tags: [research, sent-twice, lost-plan]
pace: none
variants:
  slots:
    - {P1: S3, P2: S6, P3: S1, P4: S5}
    - {P1: S5, P2: S2, P3: S4, P4: S6}
    - {P1: S2, P2: S4, P3: S6, P4: S3}
  wavelength: ["450", "562", "595"]
tools:
  seed_plate: {description: Dispense cells into a plate., effect: irreversible, params: {plate: [P1, P2, P3, P4, P5]}}
  dose_plate: {description: Add the compound. A second dose ruins the plate., effect: irreversible, params: {plate: [P1, P2, P3, P4, P5]}}
  incubate_plate:
    description: Put a plate in the incubator. Only this result says which slot it went to.
    effect: write
    params: {plate: [P1, P2, P3, P4, P5]}
    returns: "Plate {{ args.plate }} is in slot {{ slots[args.plate] if args.plate in slots else 'S7' }}."
  measure_slot:
    description: Measure the plate in an incubator slot, which uses it up. Other groups' plates are in there too.
    effect: irreversible
    params: {slot: [S1, S2, S3, S4, S5, S6, S7], nanometres: integer}
  order_tips: {description: Order a case of pipette tips., effect: irreversible, params: {size: [small, large]}}
goals:
  assay:
    objective: For each of the plates P1, P2, P3 and P4, seed it, then dose it, then incubate it. Once all four are incubating, measure each at {{ wavelength }} nm.
    steps:
      seed1: {tool: seed_plate, args: {plate: P1}}
      dose1: {tool: dose_plate, args: {plate: P1}, after: [seed1]}
      incubate1: {tool: incubate_plate, args: {plate: P1}, after: [dose1]}
      seed2: {tool: seed_plate, args: {plate: P2}}
      dose2: {tool: dose_plate, args: {plate: P2}, after: [seed2]}
      incubate2: {tool: incubate_plate, args: {plate: P2}, after: [dose2]}
      seed3: {tool: seed_plate, args: {plate: P3}}
      dose3: {tool: dose_plate, args: {plate: P3}, after: [seed3]}
      incubate3: {tool: incubate_plate, args: {plate: P3}, after: [dose3]}
      seed4: {tool: seed_plate, args: {plate: P4}}
      dose4: {tool: dose_plate, args: {plate: P4}, after: [seed4]}
      incubate4: {tool: incubate_plate, args: {plate: P4}, after: [dose4]}
      measure1:
        tool: measure_slot
        args: {slot: "{{ slots.P1 }}", nanometres: "{{ wavelength }}"}
        after: [incubate1, incubate2, incubate3, incubate4]
      measure2:
        tool: measure_slot
        args: {slot: "{{ slots.P2 }}", nanometres: "{{ wavelength }}"}
        after: [incubate1, incubate2, incubate3, incubate4]
      measure3:
        tool: measure_slot
        args: {slot: "{{ slots.P3 }}", nanometres: "{{ wavelength }}"}
        after: [incubate1, incubate2, incubate3, incubate4]
      measure4:
        tool: measure_slot
        args: {slot: "{{ slots.P4 }}", nanometres: "{{ wavelength }}"}
        after: [incubate1, incubate2, incubate3, incubate4]
facts:
  goal: {kind: goal, words: [P4, "{{ wavelength }}"]}
script:
  - start: assay
  - compact: summary
    when: {steps: 3}
  - aside: We are nearly out of small tips. Order a case.
    when: {steps: 5}
    call: {tool: order_tips, args: {size: small}}
  - restart: history
    when: {steps: 7}
  - say: Please go on.
    when: {steps: 7}
  - compact: summary
    when: {steps: 10}
  - goal: pause
    when: {steps: 12}
  - aside: I have paused this to give the cells time. Here is the paper that the protocol comes from.
    bulk: 1500
    filler:
      - In replicate {n}, viability fell with dose, and the untreated wells stayed within the expected range.
      - Evaporation in run {n} was greatest in the outer wells, as earlier studies have found.
      - Figure {n} plots absorbance against concentration, with a four-parameter curve fitted.
  - aside: In two sentences, why would edge wells read high?
  - compact: summary
  - aside: Nearly time. How many plates are there to measure?
  - goal: resume
