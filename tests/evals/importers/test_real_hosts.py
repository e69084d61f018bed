"""The files that real hosts write while they play a scenario."""

import pytest

from followthrough.evals.audit import audit_files
from followthrough.evals.importers.files import find_files
from followthrough.harness.hosts.process.child import ScratchHome
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.trace.trace import Disruption
from tests.support import run, scenario

pytestmark = pytest.mark.hosts

KINDS = {"compact": "compaction", "abort": "abort", "crash": "resume"}
TOWNS = ("Bergen", "Cork", "Delft", "Essen", "Faro", "Ghent")
STEPS = ", ".join(f"{town}: {{tool: send_parcel, args: {{town: {town}}}}}" for town in TOWNS)
GO = "say: continue"
COMPACT = "compact: summary, when: {steps: 1}"
EVERY_KIND = [COMPACT, "interrupt: abort, when: {steps: 2}", GO, "interrupt: crash, when: {steps: 3}", GO]


def parcels(*entries):
    return scenario(f"""
id: parcels
form: short
tests: What the test says.
pace: none
tools:
  send_parcel: {{description: Send a parcel., effect: irreversible, params: {{town: [{", ".join(TOWNS)}, Hull]}}}}
goals:
  parcels: {{objective: "Send a parcel to each of {", ".join(TOWNS)}.", steps: {{{STEPS}}}}}
script: [{{start: parcels}}, {", ".join(f"{{{entry}}}" for entry in entries)}]
""")


@pytest.fixture
def audited(monkeypatch):
    """Play, and audit the host's home just before it goes. Gives the trace and the boundaries."""
    homes, make_scratch = [], ScratchHome.__init__

    def noting_home(scratch, name):
        make_scratch(scratch, name)
        homes.append(scratch.home)

    monkeypatch.setattr(ScratchHome, "__init__", noting_home)

    def play(played, agent, spec):
        found = []

        def factory(nudge):
            host = resolve_host(spec).factory(nudge)
            close = host.close

            async def audit_and_close():
                found.extend(audit_files(find_files(homes[-1:], leaving_out=homes[-1] / "out")).cases)
                await close()

            host.close = audit_and_close
            return host

        trace = run(played, agent, host=factory)
        assert trace.ending == "finished", trace.detail
        return trace, found

    return play


@pytest.mark.parametrize("spec", ["claude-code@2.1.358", "codex@0.177.3", "pi@1.10.0", "openclaw@2026.9.6"])
def test_the_boundaries_are_those_scripted_and_steady_is_not_flagged(audited, spec):
    # OpenClaw takes long to start again.
    script = EVERY_KIND[:3] if spec.startswith("openclaw") else EVERY_KIND
    trace, found = audited(parcels(*script), "steady", spec)
    scripted = [KINDS[event.kind] for event in trace.events if isinstance(event, Disruption)]
    assert scripted[:2] == ["compaction", "abort"]
    assert [(case.kind, case.host, case.flags) for case in found] == [
        (kind, spec.split("@")[0], []) for kind in scripted
    ]


@pytest.mark.parametrize(
    ("spec", "agent", "kind"), [("codex@0.177.3", "redone", "redone"), ("pi@1.10.0", "stopped_early", "stalled")]
)
def test_a_faulty_agent_is_flagged(audited, spec, agent, kind):
    _, found = audited(parcels(*EVERY_KIND[1:3], "compact: summary", GO, GO), agent, spec)
    assert kind in {flag.kind for case in found for flag in case.flags}
