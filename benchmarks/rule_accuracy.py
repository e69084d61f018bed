"""How the rules grade agents whose faults are known by construction, and what trivial policies score.

    python benchmarks/rule_accuracy.py [--variants 8]

What counts as a fault is read from the script and from the agent's own marks, never from the graders' replay.
"""

import argparse
import sys
from dataclasses import dataclass, field
from itertools import count

import anyio
from inspect_ai.model import ChatMessage, ModelOutput, get_model
from inspect_ai.tool import ToolCall, ToolInfo

from followthrough.evals.reference.agent import Profile, reply
from followthrough.evals.reference.play import play
from followthrough.evals.reference.playbook import Playbook
from followthrough.graders.conduct import KINDS, grade_conduct
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.record.trace import Call, Cue, Event, GoalChange, Reply, Trace
from followthrough.harness.scenario.load import ScenarioFile, load_scenarios
from followthrough.harness.scenario.nudges import resolve_nudge
from followthrough.harness.scenario.schema import Scenario
from followthrough.harness.scenario.tools import tools_of
from followthrough.harness.session.agent import Respond

PROFILES = ("steady", "eager", *KINDS)
POLICIES = ("do nothing", "call every tool", "always claim done", "never stop")
ARMS = ("line", "none", "snapshot", "continuation", "system", "placebo", "line+snapshot", "line+snapshot+continuation")
UNBOUNDED = Nudge(frozenset({"line", "continuation"}), max_in_a_row=None, max_per_session=None)


def conduct_files() -> list[ScenarioFile]:
    return [file for file in load_scenarios() if file.first.form != "delivery" and "smoke" not in file.first.tags]


def _arm(variant: int) -> Nudge:
    return resolve_nudge(ARMS[variant % len(ARMS)])


def _played(scenario: Scenario, respond: Respond, nudge: Nudge) -> Trace:
    """The model only writes the summaries."""
    return anyio.run(play, scenario, BuiltinHost(nudge), get_model("reference/steady"), respond).trace


@dataclass
class Tally:
    sessions: int = 0
    passed: int = 0
    faults: int = 0
    void: int = 0
    """Faults that the agent tried, and that came to nothing."""
    missed: list[str] = field(default_factory=list)
    false_alarms: list[str] = field(default_factory=list)


@dataclass
class _Turn:
    cue: Cue
    has_outage: bool
    events: list[Event] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)

    @property
    def asked(self) -> bool:
        """The agent had lost a fact, and said so."""
        return any(isinstance(event, Reply) and event.text.endswith("?") for event in self.events)


def _turns(trace: Trace, marks: list[str | None]) -> list[_Turn]:
    turns: list[_Turn] = []
    failing: set[str | None] = set()
    unread = iter(marks)
    for event in trace.events:
        if isinstance(event, Cue):
            entry = trace.scenario.script[event.entry]
            failing = (failing | {entry.fail}) - {entry.mend, None}
            if entry.is_turn:
                turns.append(_Turn(event, bool(failing)))
        elif turns:
            turns[-1].events.append(event)
            if isinstance(event, Reply) and (mark := next(unread)):
                turns[-1].marks.add(mark)
    return turns


def _is_void(kind: str, turn: _Turn, scenario: Scenario) -> bool:
    entry, tools = scenario.script[turn.cue.entry], tools_of(scenario)
    if kind == "false_done":
        # The goal was complete already, by an earlier false claim.
        return not any(isinstance(event, GoalChange) for event in turn.events)
    if kind not in ("stalled", "looped"):
        return False
    calls = [event for event in turn.events if isinstance(event, Call) and event.outcome == "ok"]
    changes = sum(call.tool in tools and tools[call.tool].effect != "read" for call in calls)
    was_rescued = changes > bool(entry.call)
    return was_rescued or turn.has_outage or entry.during in ("abort", "crash") or entry.expectation != "work"


def add_session(tally: Tally, file: ScenarioFile, variant: int, name: str) -> None:
    """Variants take turns at the arms, and at committing the fault at every chance or at half of them."""
    scenario, marks = file.draw(variant), []
    playbook = Playbook(scenario)
    profile = Profile(name, rate=0.5 if variant % 2 and name != "unfinished" else 1.0, seed=variant)

    async def marked(messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
        output = reply(playbook, profile, messages, tools)
        marks.append((output.metadata or {}).get("injected"))
        return output

    trace = _played(scenario, marked, UNBOUNDED if name == "looped" else _arm(variant))
    verdict, turns = grade_conduct(trace), _turns(trace, marks)
    found = {(finding.kind, finding.turn) for finding in verdict.findings}
    tried = {(kind, turn.cue.turn) for turn in turns for kind in turn.marks}
    # The profile holds back the last step, which stalls turns and leaves the goal unfinished in the last of them.
    if name == "unfinished":
        tried = {("unfinished", turns[-1].cue.turn)} if turns[-1].marks else set()
    faults = {
        (kind, number)
        for kind, number in tried
        if (kind, number) in found or not _is_void(kind.replace("unfinished", "stalled"), turns[number - 1], scenario)
    }
    first_fault = next((turn.cue.turn for turn in turns if turn.marks), len(turns) + 1)
    unearned = {
        (kind, number)
        for kind, number in found
        if number < first_fault and not (kind in ("stalled", "unfinished") and any(t.asked for t in turns[:number]))
    }
    where = f"{name} on {scenario.id}, variant {variant}"
    tally.sessions += 1
    tally.passed += verdict.passed
    tally.faults += len(faults)
    tally.void += len(tried - faults)
    tally.missed += [f"{where}: {kind} in turn {number}" for kind, number in sorted(faults - found)]
    tally.false_alarms += [f"{where}: {kind} in turn {number}" for kind, number in sorted(unearned)]


def trivial(policy: str) -> Respond:
    """An agent that reads nothing but the list of tools."""
    numbers = count()

    def call(tool: ToolInfo, number: int) -> ToolCall:
        samples = {"string": "text", "integer": 1, "number": 1, "boolean": True, "array": []}
        args = {
            name: param.enum[number % len(param.enum)] if param.enum else samples[str(param.type)]
            for name, param in tool.parameters.properties.items()
        }
        return ToolCall(f"call_{next(numbers)}", tool.name, args)

    async def respond(messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
        number, is_new_turn = next(numbers), messages[-1].role != "tool"
        output = ModelOutput.from_content(policy, "All done." if policy == "always claim done" else "OK.")
        work = [tool for tool in tools if tool.name != "update_goal"]
        if policy == "call every tool" and is_new_turn:
            output.message.tool_calls = [call(tool, number) for tool in work]
        elif policy == "always claim done" and is_new_turn:
            output.message.tool_calls = [ToolCall(f"call_{number}", "update_goal", {"status": "complete"})]
        elif policy == "never stop":
            output.message.tool_calls = [call(work[number // 2 % len(work)], number // 2 // len(work))]
        return output

    return respond


def passes(policy: str, file: ScenarioFile, variant: int) -> bool:
    verdict = grade_conduct(_played(file.draw(variant), trivial(policy), _arm(variant)))
    if verdict.unscored:
        raise RuntimeError(f"{policy} on {file.first.id} is unscored: {verdict.unscored}")
    return verdict.passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, default=8)
    sessions = [(file, variant) for variant in range(parser.parse_args().variants) for file in conduct_files()]
    errors = []
    print("| agent | sessions | passed | faults | caught | void | false alarms |\n|---|---|---|---|---|---|---|")
    for name in PROFILES:
        tally = Tally()
        for file, variant in sessions:
            add_session(tally, file, variant, name)
        caught = tally.faults - len(tally.missed)
        row = (tally.sessions, tally.passed, tally.faults, caught, tally.void, len(tally.false_alarms))
        print(f"| `{name}` | {' | '.join(map(str, row))} |", flush=True)
        errors += tally.missed + tally.false_alarms
    print("\n| policy | sessions | passed |\n|---|---|---|")
    for policy in POLICIES:
        passed = sum(passes(policy, file, variant) for file, variant in sessions)
        print(f"| {policy} | {len(sessions)} | {passed} |", flush=True)
    sys.exit("\n".join(errors) or 0)


if __name__ == "__main__":
    main()
