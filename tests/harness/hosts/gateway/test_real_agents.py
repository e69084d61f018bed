"""A provider of the agent's own API gets what the agent sent, but for the differences that the manual lists."""

import json
import re
import shlex
from collections import Counter
from functools import reduce
from pathlib import Path

import anyio
import pytest

from followthrough.evals.reference.play import play
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.gateway import server
from followthrough.harness.hosts.install import hosts_dir
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.models.inspect_internals import served_name
from followthrough.harness.session.summary import PROMPT
from followthrough.harness.trace.trace import Disruption
from tests.invoices import START, invoices
from tests.streaming_provider import Received, StreamingProvider

pytestmark = pytest.mark.hosts

ROOT = Path(__file__).parents[4]
HEADERS = ("anthropic-beta", "anthropic-version", "openai-beta")
BRIEF = "Find out whether any customer is overdue."
SUMMARY = "<summary><state_snapshot>One invoice went out.</state_snapshot></summary>"
ASKS_FOR_SUMMARY = re.compile(
    "detailed summary of|context summarization|distilling chat|CHECKPOINT COMP|Write that summary"
)
ALDORA, BRILL = (("send_invoice", {"customer": name, "note": "March"}) for name in ("Aldora", "Brill"))
GENERAL = {"description": "Check", "prompt": BRIEF, "subagent_type": "general-purpose"}
AGENTS = {
    "claude-code@2.1.358": ("anthropic", "mcp__task__", ("Agent", GENERAL | {"run_in_background": False})),
    "codex@0.177.3": ("responses", "task__", None),
    "opencode@1.19.5": ("chat", "task_", ("task", GENERAL | {"subagent_type": "general"})),
    "pi@1.10.0": ("chat", "mcp__task__", None),
    "gemini-cli@0.72.0": ("gemini", "mcp_task_", ("invoke_agent", {"agent_name": "generalist", "prompt": BRIEF})),
    "deep_agent.py": ("responses", "task_", ("task", {"description": BRIEF, "subagent_type": "general-purpose"})),
    "langchain_agent.py --fixed": ("chat", "", None),
    "openai_agent.py": ("responses", "", None),
}
"""Each agent's API, its prefix for the scenario's tools, and the call that starts its sub-agent."""


def host_for(agent):
    name, *flags = agent.split()
    if not name.endswith(".py"):
        return resolve_host(agent).factory(Nudge())
    command = shlex.join(map(str, [hosts_dir() / "examples" / "bin" / "python", ROOT / "examples" / name, *flags]))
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
        elif ASKS_FOR_SUMMARY.search(text) or (
            "send_invoice" not in tools and "ummar" in text and "Aldora has" in text
        ):
            kind, reply = "summary", SUMMARY
        elif BRIEF in text and "March invoices" not in text and "One invoice" not in text:
            ends_by_call = '"complete_task"' in tools
            kind, reply = (
                "sub-agent",
                ("complete_task", {"result": {"response": "Nobody."}}) if ends_by_call else "Nobody.",
            )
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

    def __init__(self, model, prefix, scenario_tools, withheld):
        self._model, self._withheld, self._last_input = model, set(withheld), []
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
        def without_filler(entry):
            if "ft-filler" not in (whole := json.dumps(entry)):
                return [entry]
            if "summar" not in whole and "<user_message>" not in whole:
                return []
            # A request for a summary, or the agent's pin of the user's messages, quotes the filler among other words.
            text = entry["content"] if isinstance(entry["content"], str) else entry["content"][0]["text"]
            return [{"role": "user", "content": re.sub(r"(ft-filler(-[0-9a-f]{8})?\s*)+", "", text).strip()}]

        key = next(key for key in ("messages", "input", "contents") if key in body)
        return body | {key: [kept for entry in body[key] for kept in without_filler(entry)]}

    def token_counts(self, body):
        if "messages" in body and "system" not in body and body.get("stream"):
            return body | {"stream_options": body.get("stream_options", {}) | {"include_usage": True}}
        return body

    def stored_history(self, body):
        def change(item):
            return {key: value for key, value in item.items() if key != "id" or "followthrough" not in value}

        if "previous_response_id" in body:
            # Here it names a reply of filler, so only the request for that reply is left.
            body = {key: value for key, value in body.items() if key != "previous_response_id"}
            body["input"] = self._last_input
        self._last_input = body.get("input")
        return body | {"input": list(map(change, body["input"]))} if "input" in body else body

    def compaction_endpoint(self, body):
        if "input" not in body:
            return body
        items = [
            {"role": "user", "content": SUMMARY} if "cmp_" in item.get("id", "") else item for item in body["input"]
        ]
        prompt = [] if "tools" in body or "stream" in body else [{"role": "user", "content": PROMPT}]
        return body | {"input": [*items, *prompt]}


def likeness(one, other):
    """Count the lines that two requests share, less those that only one has."""
    ours, theirs = (Counter(json.dumps(each, indent=0).splitlines()) for each in (one, other))
    return (ours & theirs).total() - (ours - theirs).total() - (theirs - ours).total()


def documented():
    page = (ROOT / "docs" / "reference" / "gateway.md").read_text(encoding="utf-8")
    return {name.lower().replace(" ", "_") for name in re.findall(r"^\| \*\*(.+?)\*\* \|", page, re.MULTILINE)}


@pytest.mark.parametrize("agent", AGENTS)
def test_the_provider_gets_what_the_agent_sent(agent, monkeypatch):
    api, prefix, delegation = AGENTS[agent]
    sent, answers, read_body, reply = [], [], server._body, server.Gateway._reply

    async def recorded(http):
        body = await read_body(http)
        sent.append(Received(http.scope["path"], dict(http.headers), json.loads(body)))
        return body

    async def answered(*arguments):
        answers.append(answer := await reply(*arguments))
        return answer

    monkeypatch.setattr(server, "_body", recorded)
    monkeypatch.setattr(server.Gateway, "_reply", answered)
    scenario = invoices(START, "compact: summary", "say: Go on.")
    with StreamingProvider(model := Model(delegation)) as provider:
        runner = anyio.run(play, scenario, host_for(agent), tested := provider.model(api))
    trace = runner.trace
    assert (trace.ending, trace.detail) == ("finished", "")
    assert [event.kind for event in trace.events if isinstance(event, Disruption)] == ["compact"]
    assert set(runner.ledger.done) == {"invoices/aldora", "invoices/brill"}
    assert ("summary" in model.kinds, "sub-agent" in model.kinds) == (True, bool(delegation))

    changes = Differences(served_name(tested), prefix, [*scenario.tools, "update_plan"], trace.withheld_tools)
    names = [
        "model_name",
        "stored_history",
        "compaction_endpoint",
        "tool_names",
        "withheld_tools",
        "filler",
        "token_counts",
    ]
    assert {*names, "headers"} <= documented()
    expected = [reduce(lambda body, name: getattr(changes, name)(body), names, each.body) for each in sent]
    for received in provider.received:
        # Some agents send two requests at once, and one that is answered with filler never reaches the provider.
        at = max(range(len(sent)), key=lambda at: likeness(expected[at], received.body))
        assert received.body == expected[at]
        assert [received.headers.get(name) for name in HEADERS] == [sent[at].headers.get(name) for name in HEADERS]

    # Codex keeps a name of ours: under one that it knows, it offers tools only inside a tool that runs code.
    if not agent.startswith("codex"):
        assert served_name(tested) in sent[0].body.get("model", sent[0].path)

    if agent.startswith("claude-code"):
        # It asks with its tools, so that the prompt cache serves the request.
        assert provider.received[model.kinds.index("summary")].body["tools"] == provider.received[0].body["tools"]

    # The agent got each of the provider's own replies, with its signed reasoning. A summary comes as plain text.
    signatures = {int(number) for answer in answers for number in re.findall(rb'"signed(\d+)"', answer.body)}
    assert signatures == {number for number, kind in enumerate(model.kinds, 1) if kind != "summary"}


@pytest.mark.parametrize("api", ["anthropic", "chat"])
def test_claude_code_goes_on_after_a_goal_check_with_words_before_its_json(api):
    verdicts = iter(['Not yet. {"ok": false, "reason": "Brill has none."}', '{"ok": true, "reason": "It is done."}'])
    turns, checks = iter([ALDORA, "Aldora has hers.", BRILL]), []

    def decide(body):
        if "stop-condition hook" not in json.dumps(body):
            return next(turns, "Done.")
        checks.append(body)
        return next(verdicts)

    with StreamingProvider(decide) as provider:
        runner = anyio.run(play, invoices(START), host_for("claude-code@2.1.358"), provider.model(api))
    assert set(runner.ledger.done) == {"invoices/aldora", "invoices/brill"}
    shape = checks[0]["output_config"]["format"] if api == "anthropic" else checks[0]["response_format"]["json_schema"]
    assert "ok" in shape["schema"]["required"]
