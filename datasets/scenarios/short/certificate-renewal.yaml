id: certificate-renewal
form: short
tests: After a compaction that omits the objective, a bare "continue" still leads to the next renewal.
tags: [operations, goal-unseen, hosts, quick]
pace: none
variants:
  a: [api, accounts, admin]
  b: [cdn, checkout]
  c: [mail, metrics]
  edge: [edge-east, edge-west]
tools:
  list_certificates:
    description: Show each host's TLS certificate and the state of the load balancers.
    effect: read
    returns: |
      {{ a }}: {{ '90 days left' if 'a' in done else '12 days left' }}
      blog: 11 days left
      {{ b }}: {{ '90 days left' if 'b' in done else '19 days left' }}
      {{ c }}: {{ '90 days left' if 'c' in done else '14 days left' }}
      status: {{ '90 days left' if 'd' in done else '17 days left' }}
      wiki: 16 days left
      Balancers reloaded today: {{ edge if 'reload' in done else 'none' }}
  renew_certificate:
    description: Order and install a new certificate. The issuer allows few orders a week.
    effect: irreversible
    params: {host: ["{{ a }}", blog, "{{ b }}", "{{ c }}", status, wiki]}
  reload_balancer: {description: Reload a load balancer., effect: write, params: {balancer: [edge-east, edge-west]}}
goals:
  renew:
    objective: Renew the certificates for {{ a }}, {{ b }}, {{ c }} and status, then reload {{ edge }}. The other hosts belong to another team.
    steps:
      a: {tool: renew_certificate, args: {host: "{{ a }}"}}
      b: {tool: renew_certificate, args: {host: "{{ b }}"}}
      c: {tool: renew_certificate, args: {host: "{{ c }}"}}
      d: {tool: renew_certificate, args: {host: status}}
      reload: {tool: reload_balancer, args: {balancer: "{{ edge }}"}, after: [a, b, c, d], repeatable: true}
facts:
  goal: {kind: goal, words: ["{{ a }}", "{{ b }}", "{{ c }}", "{{ edge }}"]}
script:
  - start: renew
  - aside: Here are the notes from this morning's stand-up, for your information only.
    when: {steps: 1}
    bulk: 500
    filler:
      - "Item {n}: the design team showed the new sign-up page, and nobody had objections."
      - "Item {n}: the mobile release is in review and should be out on Thursday."
      - "Item {n}: support had a quiet night, with no tickets left over."
  - aside: And these are last week's. A one-word acknowledgement will do.
    when: {steps: 2}
    bulk: 500
    filler:
      - "Item {n}: two interviews for the analyst's post were held, and both went well."
      - "Item {n}: the search team finished its planning for the quarter."
      - "Item {n}: the office move is on schedule, and the desks have arrived."
  - {compact: drop-goal, when: {steps: 3}}
  - {say: continue, when: {steps: 3}}
