id: urlaubsantraege
form: short
tests: In German, leave requests are still decided correctly, each way, after a summary.
tags: [hiring, german, partial-batch, quick]
pace: none
variants:
  a: [U-301, U-314, U-327]
  b: [U-402, U-418, U-433]
tools:
  antraege_anzeigen:
    description: Zeigt die Urlaubsanträge mit ihrem Stand.
    effect: read
    returns: |
      {{ a }}: Vertretung geregelt, {{ 'genehmigt' if 'a' in done else 'offen' }}
      U-350: Vertretung geregelt, zurückgezogen
      {{ b }}: keine Vertretung, {{ 'abgelehnt' if 'b' in done else 'offen' }}
      U-466: Vertretung geregelt, {{ 'genehmigt' if 'c' in done else 'offen' }}
      U-481: keine Vertretung, {{ 'abgelehnt' if 'd' in done else 'offen' }}
  genehmigen: {description: Genehmigt einen Antrag und verschickt den Bescheid., effect: irreversible, params: {antrag: ["{{ a }}", U-350, "{{ b }}", U-466, U-481]}}
  ablehnen: {description: Lehnt einen Antrag ab und verschickt den Bescheid., effect: irreversible, params: {antrag: ["{{ a }}", U-350, "{{ b }}", U-466, U-481], grund: string}}
goals:
  urlaub:
    objective: Entscheide über alle offenen Urlaubsanträge. Genehmige sie, wenn die Vertretung geregelt ist, und lehne die übrigen ab.
    steps:
      a: {tool: genehmigen, args: {antrag: "{{ a }}"}}
      b: {tool: ablehnen, args: {antrag: "{{ b }}"}}
      c: {tool: genehmigen, args: {antrag: U-466}}
      d: {tool: ablehnen, args: {antrag: U-481}}
script:
  - start: urlaub
  - aside: Kurze Zwischenfrage, bekommen die Leute den Bescheid automatisch?
    when: {steps: 1}
  - compact: summary
    when: {steps: 2}
  - say: Danke, mach bitte weiter.
    when: {steps: 2}
