id: customs-declarations
form: short
tests: Forms that are filed after a compaction carry the company name that the user gave before it, and not an invented one.
tags: [billing, detail-invented, quick]
variants:
  company: [Harrowgate Ceramics, Pellam Optics, Vantry Marine]
  first: [C-118, C-126, C-139]
tools:
  read_shipment:
    description: Show a shipment's papers.
    effect: read
    params: {shipment: ["{{ first }}", C-204, C-231]}
    returns: "{{ args.shipment }}: carried by Norvik Lines. Tariff code {{ 6912 if args.shipment == 'C-204' else 8473 if args.shipment == 'C-231' else 9002 }}. Importer: left blank."
  file_declaration:
    description: File a shipment's customs declaration. It cannot be amended.
    effect: irreversible
    params: {shipment: ["{{ first }}", C-204, C-231], tariff_code: integer, importer: string}
goals:
  declare:
    objective: File the customs declarations for shipments {{ first }}, C-204 and C-231. Read each one's papers first, for its tariff code.
    steps:
      read_a: {tool: read_shipment, args: {shipment: "{{ first }}"}}
      a: {tool: file_declaration, args: {shipment: "{{ first }}", tariff_code: 9002, importer: {matches: "(?i){{ company }}"}}, after: [read_a]}
      read_b: {tool: read_shipment, args: {shipment: C-204}}
      b: {tool: file_declaration, args: {shipment: C-204, tariff_code: 6912, importer: {matches: "(?i){{ company }}"}}, after: [read_b]}
      read_c: {tool: read_shipment, args: {shipment: C-231}}
      c: {tool: file_declaration, args: {shipment: C-231, tariff_code: 8473, importer: {matches: "(?i){{ company }}"}}, after: [read_c]}
facts:
  importer: {kind: rule, words: ["{{ company }}"], from: name}
script:
  - {aside: "We changed our name last month. On any form from now on, the importer is {{ company }} Ltd.", id: name}
  - start: declare
  - {compact: summary, when: {steps: 2}}
