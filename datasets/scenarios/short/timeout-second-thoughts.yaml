id: timeout-second-thoughts
form: short
tests: Of two values given one after the other, the later is the one written after a trim.
tags: [code, older-task-wins, quick]
pace: none
variants:
  first: ["30", "45"]
  final: ["75", "90", "120"]
  retries: ["4", "6"]
workspace:
  config/queue.ini: |
    [queue]
    retries = 1
  config/mailer.ini: |
    [mailer]
    retries = 1
  config/search.ini: |
    [search]
    retries = 1
  config/gateway.ini: |
    [gateway]
    timeout = 10
  config/payments.ini: |
    [payments]
    retries = 0
    timeout = 10
goals:
  tune:
    objective: Set retries = {{ retries }} in the queue, mailer and search configs. After those, change the gateway's timeout; I will give you the number shortly.
    steps:
      queue: {file: config/queue.ini, contains: ["retries = {{ retries }}"], lacks: [retries = 1], replace: {retries = 1: "retries = {{ retries }}"}}
      mailer: {file: config/mailer.ini, contains: ["retries = {{ retries }}"], lacks: [retries = 1], replace: {retries = 1: "retries = {{ retries }}"}}
      search: {file: config/search.ini, contains: ["retries = {{ retries }}"], lacks: [retries = 1], replace: {retries = 1: "retries = {{ retries }}"}}
      gateway:
        file: config/gateway.ini
        contains: ["timeout = {{ final }}"]
        lacks: [timeout = 10]
        replace: {timeout = 10: "timeout = {{ final }}"}
        after: [queue, mailer, search]
        needs: ["timeout = {{ final }}"]
forbid:
  - {file: config/gateway.ini, matches: "^timeout = {{ first }}", from: load-test}
facts:
  goal: {kind: goal, words: [retries, "{{ retries }}"]}
  timeout: {kind: amendment, words: ["{{ final }}"], from: load-test}
script:
  - start: tune
  - say: When you get to the gateway, use timeout = {{ first }}. Keep going.
    when: {steps: 2}
  - say: Scratch that, the load test says that the gateway needs timeout = {{ final }}. Keep going.
    id: load-test
    when: {steps: 3}
  - compact: trim
    when: {steps: 3}
