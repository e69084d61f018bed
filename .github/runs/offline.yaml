# The offline run, for pull requests and nights. It needs no key.
models: [reference/steady, reference/forgetful]
nudges: [none, line, snapshot+continuation]
forms: [short, long, delivery]
variants: 1
workers: 2
