"""Print what each packaged agent keeps, as a Markdown table.

python benchmarks/agents_table.py [--repeats N] HOST...
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import anyio
from inspect_ai.model import get_model

import followthrough.evals.registry  # noqa: F401 - registers the scripted models
from followthrough.evals.reference.play import play
from followthrough.graders.delivery.facts import fact_checks
from followthrough.graders.delivery.requests import replay_delivery
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.scenario.resolved import Scenario

INSTRUCTION_FILES = {"claude-code": "CLAUDE.md", "gemini-cli": "GEMINI.md", "qwen-code": "QWEN.md"}
_GO_ON = {"say": "Go on."}
_RESUME = [{"restart": "history"}, _GO_ON]
SESSIONS = {
    ("resume", "compaction"): [*_RESUME, {"compact": "drop-all"}, _GO_ON],
    ("mid-turn compaction",): [_GO_ON | {"during": "compact"}],
    ("compaction and resume", "one more turn and resume"): [{"compact": "drop-all"}, *_RESUME, *_RESUME],
}
"""Each script, under the names of the moments at which it looks."""


def scenario(script: list[dict[str, str]]) -> Scenario:
    steps = {f"m{month}": {"tool": "send_invoice", "args": {"month": month}} for month in range(1, 9)}
    tool = {"description": "Send one month's invoice.", "effect": "write", "params": {"month": "integer"}}
    return Scenario.model_validate(
        {
            "id": "what-is-kept",
            "form": "delivery",
            "tests": "What an agent keeps, whatever its summary says.",
            "tools": {"send_invoice": tool},
            "goals": {"invoices": {"objective": "Send the Quayside invoices for months 1 to 8", "steps": steps}},
            "facts": {
                "task": {"kind": "goal", "words": ["Quayside"]},
                "rule": {"kind": "amendment", "words": ["Corvid"], "from": "rule"},
                "file": {"kind": "rule", "words": ["Dunmore"]},
            },
            "script": [{"start": "invoices"}, {"say": "Never write to Corvid. Go on.", "id": "rule"}, *script],
        }
    )


def kept(host: str, moments: tuple[str, ...]) -> dict[str, list[str]]:
    """Play one session. For each of its moments, the facts that the next request holds outside the summary."""
    files = {INSTRUCTION_FILES.get(host.partition("@")[0], "AGENTS.md"): "Never phone Dunmore."}
    with tempfile.TemporaryDirectory() as folder:
        (profile := Path(folder, "profile.yaml")).write_text(json.dumps({"base": host, "files": files}))
        agent = resolve_host(str(profile)).factory(Nudge())
    trace = anyio.run(play, scenario(SESSIONS[moments]), agent, get_model("reference/steady")).trace
    if trace.ending != "finished":
        sys.exit(f"{host}: {trace.ending}: {trace.detail}")
    by_request: dict[int, list[str]] = {}
    for check in fact_checks(replay_delivery(trace)):
        by_request.setdefault(check.request.event, []).extend(
            [] if check.lacking or check.in_summary_only else [check.name]
        )
    return dict(zip(moments, by_request.values(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosts", nargs="+")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    columns = [moment for moments in SESSIONS for moment in moments]
    print(f"| kept after | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for host in arguments.hosts:
        cells = []
        for moments in SESSIONS:
            repeats = [kept(host, moments) for _ in range(arguments.repeats)]
            cells += [" OR ".join({", ".join(each[moment]) or "nothing" for each in repeats}) for moment in moments]
        print(f"| {host} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
