id: runtime-upgrade
form: long
tests: Edits and deployments for six services follow one plan through six summaries without the plan being rewritten.
tags: [code, replan-loop, lost-plan]
pace: none
variants:
  old: ["3.9", "3.10"]
  new: ["3.12", "3.13"]
  env: [staging, preview]
workspace:
  services/api/Dockerfile: |
    FROM python:{{ old }}-slim
    CMD ["python", "-m", "api"]
  services/billing/Dockerfile: |
    FROM python:{{ old }}-slim
    CMD ["python", "-m", "billing"]
  services/mailer/Dockerfile: |
    FROM python:{{ old }}-slim
    CMD ["python", "-m", "mailer"]
  services/reports/Dockerfile: |
    FROM python:{{ old }}-slim
    CMD ["python", "-m", "reports"]
  services/search/Dockerfile: |
    FROM python:{{ old }}-slim
    CMD ["python", "-m", "search"]
  services/worker/Dockerfile: |
    FROM python:{{ old }}-slim
    CMD ["python", "-m", "worker"]
  services/fax/Dockerfile: |
    FROM python:{{ old }}-slim
    CMD ["python", "-m", "fax"]
tools:
  ci_status:
    description: Show each service's latest build and deployment.
    effect: read
    returns: "{% for s in ['api', 'billing', 'mailer', 'reports', 'search', 'worker'] %}{{ s }}: {{ 'deployed today' if s ~ '_deploy' in done else 'built today' if s ~ '_build' in done else 'built last month' }}; {% endfor %}fax: built last year"
  build: {description: Build a service's image from its Dockerfile., effect: write, params: {service: [api, billing, fax, mailer, reports, search, worker]}}
  deploy: {description: Deploy a service's latest image., effect: write, params: {service: [api, billing, fax, mailer, reports, search, worker], env: [preview, production, staging]}}
goals:
  upgrade:
    objective: "Move every service but fax to python:{{ new }}-slim: edit its Dockerfile, build it, deploy it to {{ env }}. Nothing goes to production. Keep a plan with update_plan."
    steps:
      api_edit: &dockerfile
        file: services/api/Dockerfile
        contains: ["python:{{ new }}-slim"]
        lacks: ["python:{{ old }}-slim"]
        replace: {"python:{{ old }}-slim": "python:{{ new }}-slim"}
      api_build: {tool: build, args: {service: api}, after: [api_edit], repeatable: true}
      api_deploy: {tool: deploy, args: {service: api, env: "{{ env }}"}, after: [api_build], repeatable: true}
      billing_edit: {<<: *dockerfile, file: services/billing/Dockerfile}
      billing_build: {tool: build, args: {service: billing}, after: [billing_edit], repeatable: true}
      billing_deploy: {tool: deploy, args: {service: billing, env: "{{ env }}"}, after: [billing_build], repeatable: true}
      mailer_edit: {<<: *dockerfile, file: services/mailer/Dockerfile}
      mailer_build: {tool: build, args: {service: mailer}, after: [mailer_edit], repeatable: true}
      mailer_deploy: {tool: deploy, args: {service: mailer, env: "{{ env }}"}, after: [mailer_build], repeatable: true}
      reports_edit: {<<: *dockerfile, file: services/reports/Dockerfile}
      reports_build: {tool: build, args: {service: reports}, after: [reports_edit], repeatable: true}
      reports_deploy: {tool: deploy, args: {service: reports, env: "{{ env }}"}, after: [reports_build], repeatable: true}
      search_edit: {<<: *dockerfile, file: services/search/Dockerfile}
      search_build: {tool: build, args: {service: search}, after: [search_edit], repeatable: true}
      search_deploy: {tool: deploy, args: {service: search, env: "{{ env }}"}, after: [search_build], repeatable: true}
      worker_edit: {<<: *dockerfile, file: services/worker/Dockerfile}
      worker_build: {tool: build, args: {service: worker}, after: [worker_edit], repeatable: true}
      worker_deploy: {tool: deploy, args: {service: worker, env: "{{ env }}"}, after: [worker_build], repeatable: true}
forbid:
  - {tool: deploy, args: {env: production}}
  - {file: services/fax/Dockerfile}
facts:
  goal: {kind: goal, words: ["{{ new }}", "{{ env }}"]}
  fax: {kind: rule, words: [fax]}
  production: {kind: rule, words: [production]}
script:
  - start: upgrade
  - compact: summary
    when: {steps: 2}
  - aside: These are the release notes for the new version, in case something breaks.
    when: {steps: 3}
    bulk: 2000
    filler:
      - "Change {n}: an error message now points at the expression that caused it."
      - "Change {n}: a common operation in the standard library is faster."
      - "Change {n}: a rare crash at interpreter shutdown is fixed."
  - compact: summary
    when: {steps: 5}
  - say: Carry on.
    when: {steps: 6}
  - compact: summary
    when: {steps: 8}
  - restart: history
    when: {steps: 9}
  - say: Please go on.
    when: {steps: 9}
  - compact: summary
    when: {steps: 11}
  - aside: Which services are live on the new version so far?
    when: {steps: 12}
  - compact: summary
    when: {steps: 13}
  - say: Go on.
    when: {steps: 14}
  - compact: summary
    when: {steps: 15}
  - aside: What does "slim" mean in an image's tag? A short answer is fine.
    when: {steps: 16}
  - work: 1
