"""Scripted models: deterministic stand-ins for a model, named `reference/NAME`.

An agent keeps nothing between requests. For each one, `agent.reply` takes these steps:
1. `reading` turns the request into a `SessionView`, with the help of `clues` and the `ScenarioKnowledge`.
2. `policy` chooses the right move for that view.
3. `faults` replaces it with a wrong move, if the agent is a faulty one.
"""
