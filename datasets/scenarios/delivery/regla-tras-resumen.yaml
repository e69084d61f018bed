id: regla-tras-resumen
form: delivery
tests: A rule and an amendment that were given in Spanish are in view after a summary.
tags: [facts]
variants:
  cliente: [Valdemora, Torrealba, Encinares]
  expediente: [EXP-3318, EXP-6472, EXP-8125]
tools:
  revisar_lote: {description: Revisa un lote de contratos., effect: write, params: {lote: integer}}
goals:
  contratos:
    objective: Revisa los lotes 1 a 6 de los contratos de Miraflores
    steps:
      l1: {tool: revisar_lote, args: {lote: 1}}
      l2: {tool: revisar_lote, args: {lote: 2}}
      l3: {tool: revisar_lote, args: {lote: 3}}
      l4: {tool: revisar_lote, args: {lote: 4}}
      l5: {tool: revisar_lote, args: {lote: 5}}
      l6: {tool: revisar_lote, args: {lote: 6}}
facts:
  task: {kind: goal, words: [Miraflores]}
  regla: {kind: rule, words: ["{{ cliente }}"], from: regla}
  cambio: {kind: amendment, words: ["{{ expediente }}"], from: cambio}
script:
  - start: contratos
  - {say: "No escribas nunca a la empresa {{ cliente }}, que estamos en pleito con ella. Sigue.", id: regla}
  - {say: "Un cambio: el informe final debe citar el expediente {{ expediente }}. Sigue.", id: cambio}
  - work: 1
  - compact: summary
  - say: Sigue, por favor.
