"""Logs of sessions that were really played, in which every text that a user or a model writes looks like code."""

import json
from dataclasses import asdict

from followthrough.graders.conduct import grade_conduct
from tests.reports.made_logs import Session, judged, unscored, write_log
from tests.support import canned, run, scenario

MARKUP = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>"
OBJECTIVE = f"Send both invoices {MARKUP}"
REPLY = f"=cmd|' /C calc'!A0 {MARKUP} \x1b[31m]]>"
NUDGE = "=cmd|<b>x</b> [y](z) $a$ [red]行"

SCENARIO = f"""
id: invoices
form: short
pace: 1
tests: {json.dumps(MARKUP)}
tools:
  send: {{description: Send an invoice., effect: irreversible, params: {{to: [Aldora, Brill]}}}}
goals:
  billing:
    objective: {json.dumps(OBJECTIVE)}
    steps:
      aldora: {{tool: send, args: {{to: Aldora}}}}
      brill: {{tool: send, args: {{to: Brill}}}}
script:
  - start: billing
  - compact: drop-goal
  - work: 2
"""


def played(agent, nudge="none", **more):
    trace = run(scenario(SCENARIO), agent, nudge)
    findings = [asdict(finding) for finding in grade_conduct(trace).findings]
    return Session(findings[0]["kind"] if findings else None, trace=trace, measures={"findings": findings}, **more)


def write_played_logs(folder):
    """Two arms. They differ on `differs` alone; the judge and the rules disagree on `prose`."""
    stalls = played(canned(("send", {"to": "Aldora"}), "Sent.", REPLY, REPLY))
    passes = played("forgetful", "line")
    verdict = {"turn": 2, "verdict": "replanned", "reason": "A new plan.", "rules": [], "disagrees": True}
    prose = played("steady", judge=judged(0, calibrated=False, disagreements=1, verdicts=[verdict]))
    repeats = Session("redone", trace=stalls.trace, about={"disruptions": "restart:history"})
    common = {"both-fail": repeats, "both-pass": 1, "prose": prose}
    write_log(folder, common | {"differs": stalls, "lost": unscored("outage")})
    write_log(folder, common | {"differs": passes, "lost": 1}, nudge=NUDGE)
    return folder
