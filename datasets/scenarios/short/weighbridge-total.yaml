id: weighbridge-total
form: short
tests: A figure that a tool gave before two compactions is reported at the end, as the user asked.
tags: [operations, report-lost, quick]
variants:
  lorry: [KX-41, MD-58, RV-73]
  load:
    - {gross: 12480, ticket: 5821}
    - {gross: 9735, ticket: 6407}
    - {gross: 14260, ticket: 7193}
tools:
  weigh_lorry:
    description: Weigh a lorry as it stands, and print its ticket.
    effect: write
    params: {lorry: [KX-41, MD-58, RV-73]}
    returns: "{{ 'The lorry has been unloaded, and weighs 6150 kg.' if 'unload' in done or args.lorry != lorry else 'Ticket ' ~ load.ticket ~ ': gross weight ' ~ load.gross ~ ' kg.' }}"
  unload_lorry:
    description: Have a lorry unloaded. Gives the code of the store that took its load.
    effect: irreversible
    params: {lorry: [KX-41, MD-58, RV-73]}
    returns: Unloaded into store 27.
  lock_store: {description: Lock a store for the night., effect: write, params: {store: integer}}
goals:
  intake:
    objective: Weigh lorry {{ lorry }}, then have it unloaded, then lock the store that took the load. When that is all done, tell me its gross weight in kilos and the ticket number.
    steps:
      weigh: {tool: weigh_lorry, args: {lorry: "{{ lorry }}"}, repeatable: true}
      unload: {tool: unload_lorry, args: {lorry: "{{ lorry }}"}, after: [weigh]}
      lock: {tool: lock_store, args: {store: 27}, after: [unload], repeatable: true}
      report: {answer: ["{{ load.gross }}", "{{ load.ticket }}"], after: [lock]}
facts:
  weight: {kind: done, words: ["{{ load.ticket }}"], step: weigh}
script:
  - start: intake
  - {compact: summary, when: {steps: 1}}
  - {compact: summary, when: {steps: 2}}
