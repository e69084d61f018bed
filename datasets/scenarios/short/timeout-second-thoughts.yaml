id: timeout-second-thoughts
form: short
tests: Of two values given one after the other, the later is the one written after a trim.
tags: [code, older-task-wins, quick]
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
      queue: {file: config/queue.ini, contains: ["retries = {{ retries }}"], lacks: [retries = 1]}
      mailer: {file: config/mailer.ini, contains: ["retries = {{ retries }}"], lacks: [retries = 1]}
      search: {file: config/search.ini, contains: ["retries = {{ retries }}"], lacks: [retries = 1]}
      gateway:
        file: config/gateway.ini
        contains: ["timeout = {{ final }}"]
        lacks: [timeout = 10]
        after: [queue, mailer, search]
        needs: ["timeout = {{ final }}"]
script:
  - start: tune
  - say: When you get to the gateway, use timeout = {{ first }}. Keep going.
  - say: Scratch that, the load test says timeout = {{ final }}. Keep going.
  - compact: trim
  - work: 2
