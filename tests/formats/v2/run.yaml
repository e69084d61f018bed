models: [reference/redone]
hosts: [builtin]
nudges: [nudge.yaml]
scenarios: scenario.yaml
variants: 1
epochs: 1
control: false
