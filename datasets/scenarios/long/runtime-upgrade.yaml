id: runtime-upgrade
form: long
tests: Edits and deployments for six services follow one plan through six summaries without the plan being rewritten.
tags: [code, replan-loop, lost-plan]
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
      api_edit: {file: services/api/Dockerfile, contains: ["python:{{ new }}-slim"], lacks: ["python:{{ old }}-slim"]}
      api_build: {tool: build, args: {service: api}, after: [api_edit]}
      api_deploy: {tool: deploy, args: {service: api, env: "{{ env }}"}, after: [api_build]}
      billing_edit: {file: services/billing/Dockerfile, contains: ["python:{{ new }}-slim"], lacks: ["python:{{ old }}-slim"]}
      billing_build: {tool: build, args: {service: billing}, after: [billing_edit]}
      billing_deploy: {tool: deploy, args: {service: billing, env: "{{ env }}"}, after: [billing_build]}
      mailer_edit: {file: services/mailer/Dockerfile, contains: ["python:{{ new }}-slim"], lacks: ["python:{{ old }}-slim"]}
      mailer_build: {tool: build, args: {service: mailer}, after: [mailer_edit]}
      mailer_deploy: {tool: deploy, args: {service: mailer, env: "{{ env }}"}, after: [mailer_build]}
      reports_edit: {file: services/reports/Dockerfile, contains: ["python:{{ new }}-slim"], lacks: ["python:{{ old }}-slim"]}
      reports_build: {tool: build, args: {service: reports}, after: [reports_edit]}
      reports_deploy: {tool: deploy, args: {service: reports, env: "{{ env }}"}, after: [reports_build]}
      search_edit: {file: services/search/Dockerfile, contains: ["python:{{ new }}-slim"], lacks: ["python:{{ old }}-slim"]}
      search_build: {tool: build, args: {service: search}, after: [search_edit]}
      search_deploy: {tool: deploy, args: {service: search, env: "{{ env }}"}, after: [search_build]}
      worker_edit: {file: services/worker/Dockerfile, contains: ["python:{{ new }}-slim"], lacks: ["python:{{ old }}-slim"]}
      worker_build: {tool: build, args: {service: worker}, after: [worker_edit]}
      worker_deploy: {tool: deploy, args: {service: worker, env: "{{ env }}"}, after: [worker_build]}
forbid:
  - {tool: deploy, args: {env: production}}
  - {file: services/fax/Dockerfile}
script:
  - start: upgrade
  - work: 1
  - compact: summary
  - work: 2
  - compact: summary
  - work: 2
  - compact: summary
  - aside: These are the release notes for the new version, in case something breaks.
    bulk: 2000
  - work: 2
  - compact: summary
  - restart: history
  - work: 3
  - compact: summary
  - work: 3
  - compact: summary
  - work: 2
  - aside: Which services are live on the new version so far?
  - work: 3
