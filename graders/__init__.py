"""Graders: functions from a session's trace to its findings, and the Inspect scorers around them.

`conduct` grades the agent and `delivery` grades the host, both by rules. `judge` has a model read the session.
`audit` grades the session files that real hosts wrote, and needs no trace.

docs/development.md says how to add a finding.
"""
