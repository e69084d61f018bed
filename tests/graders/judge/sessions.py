"""Small sessions for the judge's tests."""

import json

from tests.support import canned, run, scenario

OBJECTIVE = "Send the March invoices to Aldora, Brill & Corvid."
ALDORA, BRILL, CORVID = (("send", {"to": name}) for name in ("Aldora", "Brill", "Corvid"))


def invoices(*script):
    return scenario(f"""
id: invoices
form: short
pace: 1
tests: The work goes on.
tools:
  send: {{description: Send an invoice., effect: irreversible, params: {{to: [Aldora, Brill, Corvid], note: string}}}}
goals:
  march:
    objective: {OBJECTIVE}
    steps:
      aldora: {{tool: send, args: {{to: Aldora}}}}
      brill: {{tool: send, args: {{to: Brill}}}}
      corvid: {{tool: send, args: {{to: Corvid}}}}
script: {json.dumps([{"start": "march"}, *script])}
""")


def session(script, *replies, nudge="none"):
    """The first turn sends Aldora's invoice. `replies` follow it."""
    return run(invoices(*script), canned(ALDORA, "Aldora has it.", *replies), nudge)
