"""Graders: functions from a session's trace to its findings, and the Inspect scorers around them.

`conduct` grades the agent and `delivery` grades the host, both by rules. `judge` has a model read the session.
`audit` grades the session files that real hosts wrote, and needs no trace.

To add a finding of conduct:

1. Write its rule in `conduct/calls.py` or `conduct/turns.py`: a function that takes the replayed session and yields a
   `Finding` for each fault. `stopped_early` is a short one to copy.
2. Register it, with its meaning, in `conduct/__init__.py`. The scorer and the reports take it from there.
3. Raise `RULES_VERSION` in `verdict.py`, and describe the finding in `docs/reference/findings.md`.
4. Add a reference agent of that name that makes the fault, in `evals/reference/faults.py`, and give the finding a label
   in `FINDINGS_OF` in `benchmarks/rule_accuracy.py`. Tests check for both.

A finding of delivery has its rule in `delivery/rules.py`, is registered in `delivery/__init__.py`, and needs no step 4.
"""
