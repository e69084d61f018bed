# The nightly run on live models. .github/scripts/nightly-runs adds the models and the grader.
nudges: [none, line, snapshot+continuation]
forms: [short]
variants: 4
token_budget: 20M
