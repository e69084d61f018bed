"""A provider of the agent's own API gets what the agent sent, but for the differences that the manual lists."""

import json
import re
import shlex
from pathlib import Path

import anyio
import pytest

from followthrough.evals.reference.play import play
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.gateway import server
from followthrough.harness.hosts.install import hosts_dir
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.trace.trace import Disruption
from tests.invoices import ALDORA, BRILL, START, invoices
from tests.streaming_provider import StreamingProvider

pytestmark = pytest.mark.hosts

ROOT = Path(__file__).parents[4]
BRIEF = "Find out whether any customer is overdue."
SUMMARY = "<summary><state_snapshot>One invoice went out.</state_snapshot></summary>"
ASKS_FOR_SUMMARY = re.compile("detailed summary of|context summarization|distilling chat|CHECKPOINT COMP|Write that summary")
GENERAL = {"description": "Check", "prompt": BRIEF, "subagent_type": "general-purpose"}
AGENTS = {
    "claude-code@2.1.358": ("anthropic", "mcp__task__", ("Agent", GENERAL | {"run_in_background": False})),
    "codex@0.177.3": ("responses", "task__", None),
    "opencode@1.19.5": ("chat", "task_", ("task", GENERAL | {"subagent_type": "general"})),
    "pi@1.10.0": ("chat", "mcp__task__", None),
    "gemini-cli@0.72.0": ("gemini", "mcp_task_", ("invoke_agent", {"agent_name": "generalist", "prompt": BRIEF})),
    "deep_agent.py": ("responses", "task_", ("task", {"description": BRIEF, "subagent_type": "general-purpose"})),
    "openai_agent.py": ("responses", "", None),
}
"""Each agent's API, its prefix for the scenario's tools, and the call that starts its sub-agent."""


def host_for(agent):
    if not agent.endswith(".py"):
        return resolve_host(agent).factory(Nudge())
    command = shlex.join(map(str, [hosts_dir() / "examples" / "bin" / "python", ROOT / "examples" / agent]))
    return resolve_host(f"command:{command}", allow_tools=["task"]).factory(Nudge())


class Model:
    """Sends an invoice and starts a sub-agent. After the compaction it sends another."""

    def __init__(self, delegation):
        self.replies = iter(filter(None, [ALDORA, delegation, "Aldora has hers.", BRILL]))
        self.kinds = []

    def __call__(self, body):
        text, tools = json.dumps(body), json.dumps(body.get("tools"))
        if "stop-condition hook" in text:
            kind, reply = "goal check", '{"ok": true, "reason": "It is done."}'
        elif ASKS_FOR_SUMMARY.search(text) or ("send_invoice" not in tools and "ummar" in text and "Aldora has" in text):
            kind, reply = "summary", SUMMARY
        elif BRIEF in text and "March invoices" not in text and "One invoice" not in text:
            ends_by_call = '"complete_task"' in tools
            kind, reply = "sub-agent", ("complete_task", {"result": {"response": "Nobody."}}) if ends_by_call else "Nobody."
        elif "send_invoice" in tools:
            kind, reply = "turn", next(self.replies, "Done.")
        else:
            kind, reply = "side", "Invoices"
        self.kinds.append(kind)
        return reply


def rewritten(node, change):
    """Apply `change` to each object and string in JSON, innermost first. It returns None to remove one from a list."""
    if isinstance(node, list):
        return [new for each in node if (new := rewritten(each, change)) is not None or each is None]
    if isinstance(node, dict):
        return change({key: rewritten(value, change) for key, value in node.items()})
    return change(node)


class Differences:
    """Makes the documented changes to an agent's request. Each method is named as its row in the manual."""

    def __init__(self, model, prefix, scenario_tools, withheld, replies):
        self._model, self._withheld, self._replies = model, set(withheld), replies
        self._names = {name: f"own_{name}" for name in scenario_tools} | {prefix + n: n for n in scenario_tools}

    def model_name(self, body):
        return body | {"model": self._model} if "model" in body else body

    def tool_names(self, body):
        def change(node):
            is_named = isinstance(node, dict) and isinstance(node.get("name"), str)
            return node | {"name": self._names.get(node["name"], node["name"])} if is_named else node

        return rewritten(body, change)

    def withheld_tools(self, body):
        def change(node):
            if not isinstance(node, dict) or not isinstance(name := node.get("name", node.get("type")), str):
                return node
            return None if name in self._withheld or node.get("function", "") is None else node

        tools = rewritten(body.get("tools") or [], change)
        return body | {"tools": tools} if tools else body

    def filler(self, body):
        def is_filler(entry):
            return "ft-filler" in json.dumps(entry)

        def change(node):
            return re.sub(r"(ft-filler(-[0-9a-f]{8})?\s*)+", "", node).strip() if is_text(node) else node

        def is_text(node):
            return isinstance(node, str) and "ft-filler" in node

        key = next(key for key in ("messages", "input", "contents") if key in body)
        kept = [entry for entry in body[key] if not is_filler(entry) or "Aldora" in json.dumps(entry)]
        return body | {key: rewritten(kept, change)}

    def usage(self, body):
        if "messages" in body and "system" not in body and body.get("stream"):
            return body | {"stream_options": body.get("stream_options", {}) | {"include_usage": True}}
        return body

    def stored_history(self, body):
        def change(item):
            if item.get("type") == "compaction":
                return {"role": "user", "content": SUMMARY}
            return {key: value for key, value in item.items() if key != "id" or "followthrough" not in value}

        return body | {"input": list(map(change, body["input"]))} if "input" in body else body

    def compaction_endpoint(self, body, received):
        """The request gets our prompt for a summary."""
        return body | {"input": [*body["input"], received["input"][-1]]}


def documented():
    page = (ROOT / "docs" / "reference" / "gateway.md").read_text(encoding="utf-8")
    return {name.lower().replace(" ", "_") for name in re.findall(r"^\| \*\*(.+?)\*\* \|", page, re.MULTILINE)}


@pytest.mark.parametrize("agent", AGENTS)
def test_the_provider_gets_what_the_agent_sent(agent, monkeypatch):
    api, prefix, delegation = AGENTS[agent]
    latest, pairs, read_body = [], [], server._body

    async def recorded(http):
        body = await read_body(http)
        latest.append((http.scope["path"], dict(http.headers), json.loads(body)))
        return body

    monkeypatch.setattr(server, "_body", recorded)
    scenario = invoices(f"{START}", "compact: summary", "say: Go on.")
    with StreamingProvider(model := Model(delegation)) as provider:
        runner = anyio.run(play, scenario, host_for(agent), tested := provider.model(api))
    trace = runner.trace
    Path(f"/tmp/scratch/gateway/{agent}.json").write_text(json.dumps([latest, [r.body for r in provider.received], model.kinds]))
    assert (trace.ending, trace.detail) == ("finished", "")
    assert [event.kind for event in trace.events if isinstance(event, Disruption)] == ["compact"]
    assert set(runner.ledger.done) == {"aldora", "brill"}
    assert ("summary" in model.kinds, "sub-agent" in model.kinds) == (True, bool(delegation))

    names = [*scenario.tools, "update_plan", "read_file", "write_file", "list_files"]
    changes = Differences(tested.api.service_model_name(), prefix, names, trace.withheld_tools, provider.received)
    steps = [changes.model_name, changes.tool_names, changes.withheld_tools, changes.filler, changes.usage]
    steps.append(changes.stored_history)
    assert {step.__name__ for step in [*steps, changes.compaction_endpoint]} <= documented()
    for received in provider.received:
        candidates = []
        for path, headers, body in latest:
            for step in steps:
                body = step(body)
            candidates.append(changes.compaction_endpoint(body, received.body) if path.endswith("/compact") else body)
        if received.body not in candidates:
            import difflib
            b = json.dumps(received.body, indent=1, sort_keys=True).splitlines()
            ds = [[l[:200] for l in difflib.unified_diff(json.dumps(c, indent=1, sort_keys=True).splitlines(), b, n=2)] for c in candidates]
            pytest.fail("\n".join(min(ds, key=len)[:50]), pytrace=False)
