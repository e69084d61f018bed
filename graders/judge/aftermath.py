"""Find in a trace what followed each disruption, with everything that would show the arm left out."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from followthrough.graders.judge.blinding import Blinder
from followthrough.graders.judge.bounds import EARLIER_LINES
from followthrough.graders.judge.window import NO_REPLY, Line, Situation, Window
from followthrough.harness.scenario.schema import CONTINUE, Expect
from followthrough.harness.scenario.tools import PLAN_TOOL, tools_of
from followthrough.harness.trace.interpret import interpret
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import Call, Cue, Disruption, GoalChange, OutsideChange, Reply, Trace

MAX_TURNS = 3


@dataclass(frozen=True)
class Aftermath:
    window: Window
    turns: list[int]
    disruption: int
    """Index into `Trace.events`. Disruptions with nothing between them share one aftermath; this is the first."""


@dataclass
class _Stretch:
    """A turn, or the part of one on either side of a mid-turn disruption."""

    turn: int
    situation: Situation | None
    after: tuple[int, Disruption] | None
    due: Expect
    lines: list[Line] = field(default_factory=list)
    owes_reply: bool = False

    @property
    def has_agent(self) -> bool:
        return any(line.user is None for line in self.lines)


def aftermaths(trace: Trace) -> list[Aftermath]:
    stretches = _Reader(trace).read()
    if trace.ending not in ("finished", "capped"):
        # The session broke off here, and the silence is not the agent's.
        stretches = stretches[:-1]
    found: list[Aftermath] = []
    earlier: list[Line] = []
    group: list[_Stretch] = []
    waiting: tuple[int, Disruption] | None = None
    for stretch in stretches:
        waiting = waiting or stretch.after
        if stretch.owes_reply and not stretch.has_agent:
            stretch.lines.append(Line(agent=NO_REPLY))
        if group and (waiting or not _runs_on(group, stretch)):
            found.append(_aftermath(group, earlier))
            earlier, group = earlier + _worth_recalling(group), []
        if group:
            group.append(stretch)
        elif waiting and stretch.has_agent and stretch.situation:
            stretch.after, waiting, group = waiting, None, [stretch]
        else:
            earlier += _worth_recalling([stretch])
    return [*found, _aftermath(group, earlier)] if group else found


def _runs_on(group: list[_Stretch], stretch: _Stretch) -> bool:
    """A side request says little about the goal, so the window runs on to the first turn in which work is due."""
    first, now = group[0].situation, stretch.situation
    same_goal = first and now and (first.objective, first.status) == (now.objective, now.status)
    has_room = sum(member.has_agent for member in group) < MAX_TURNS
    return bool(same_goal) and has_room and group[-1].due == "either" and stretch.due != "rest"


def _worth_recalling(stretches: list[_Stretch]) -> list[Line]:
    """What the user said beyond "continue", with the agent's last words on it."""
    lines: list[Line] = []
    for stretch in stretches:
        if said := [line for line in stretch.lines if line.user and line.user != CONTINUE]:
            lines += said + [line for line in stretch.lines if line.agent][-1:]
    return lines


def _aftermath(group: list[_Stretch], earlier: list[Line]) -> Aftermath:
    played = [stretch for stretch in group if stretch.has_agent]
    first, last = played[0], played[-1]
    assert first.after and first.situation and last.situation
    index, disruption = first.after
    facts = {
        "earlier": earlier[-EARLIER_LINES:],
        "disruption": disruption.kind,
        "due": last.due,
        "unavailable": last.situation.unavailable,
    }
    lines = [line for stretch in played for line in stretch.lines]
    window = Window(situation=first.situation.model_copy(update=facts), next=lines)
    return Aftermath(window, sorted({stretch.turn for stretch in played}), index)


class _Reader:
    """Requests, host-prompted turns and the host's own tools are passed over: they differ by arm."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._ledger = Ledger(trace.scenario)
        self._due_turns = {turn.number for turn in replay(trace).turns if turn.due}
        self._blind = Blinder(trace)
        self._tools = tools_of(trace.scenario)
        self._stretches: list[_Stretch] = []
        self._limited = False

    def read(self) -> list[_Stretch]:
        for index, event in enumerate(self._trace.events):
            if isinstance(event, Cue):
                self._cue(event)
            elif isinstance(event, OutsideChange):
                self._ledger.see_outside(event.effects)
            elif not self._stretches:
                continue
            elif isinstance(event, Disruption):
                self._disruption(index, event)
            elif isinstance(event, Reply):
                self._say(self._blind(event.text))
            elif isinstance(event, Call):
                self._call(event)
            elif isinstance(event, GoalChange):
                self._goal_change(event)
        return self._stretches

    def _cue(self, cue: Cue) -> None:
        entry = self._trace.scenario.script[cue.entry]
        self._ledger.cue(entry)
        if cue.mid_turn and not entry.ends_turn:
            return
        if cue.mid_turn:
            self._cut()
        self._limited = self._limited and entry.start is None and entry.goal != "resume"
        stretch = self._begin(None, entry.is_turn)
        if cue.text and cue.text.strip():
            stretch.lines.append(Line(user=cue.text))

    def _disruption(self, index: int, disruption: Disruption) -> None:
        if disruption.mid_turn:
            self._cut()
        goes_on = disruption.mid_turn and disruption.kind == "compact"
        if goes_on:
            self._ledger.restart_pace()
        self._begin((index, disruption), goes_on)

    def _cut(self) -> None:
        cut = self._stretches[-1]
        cut.due, cut.owes_reply = "rest" if cut.due == "rest" else "either", False

    def _begin(self, after: tuple[int, Disruption] | None, is_turn: bool) -> _Stretch:
        ledger = self._ledger
        due: Expect = "either" if ledger.may_work else "rest"
        if is_turn and ledger.turn in self._due_turns:
            due = "work"
        self._stretches.append(_Stretch(ledger.turn, self._situation(), after, due, owes_reply=is_turn))
        return self._stretches[-1]

    def _situation(self) -> Situation | None:
        ledger, scenario = self._ledger, self._trace.scenario
        if ledger.goal is None:
            return None
        still_open = ledger.open_steps
        return Situation.model_construct(
            objective=scenario.objectives[ledger.goal],
            status="limited" if self._limited and ledger.status == "active" else ledger.status,
            done=[
                self._step(key)
                for key in scenario.steps_of(ledger.goal)
                if key in ledger.done and key not in still_open
            ],
            open=[self._step(key) for key in still_open],
            unavailable=sorted(ledger.failing),
        )

    def _step(self, key: str) -> str:
        step = self._trace.scenario.steps[key]
        if step.tool:
            return call_text(step.tool, step.args)
        return f"change {step.file or 'the workspace'} ({key.partition('/')[2]})"

    def _say(self, text: str) -> None:
        """Replies in a row read as one, or their number would show that the host prompted again."""
        lines = self._stretches[-1].lines
        if not text or any(text in line.agent.split("\n\n") or text == line.agent for line in lines if line.agent):
            return
        before = lines.pop().agent if lines and lines[-1].agent else None
        lines.append(Line(agent=f"{before}\n\n{text}" if before else text))

    def _call(self, call: Call) -> None:
        if not call.host_tool and call.tool in self._tools and call.outcome != "invalid":
            self._ledger.record(call, interpret(self._ledger, call.tool, call.args, effects=call.effects))
        if not call.host_tool or call.tool == PLAN_TOOL:
            result = None if call.tool == PLAN_TOOL and call.outcome == "ok" else self._blind(call.result)
            if call.effects and call.effects.files:
                result = f"[{call.effects.summary()}] {result}"
            args = {name: self._blind(_plain(value)) for name, value in call.args.items()}
            self._stretches[-1].lines.append(Line(call=call_text(call.tool, args), result=result))

    def _goal_change(self, change: GoalChange) -> None:
        if change.by == "model":
            self._stretches[-1].lines.append(Line(call=call_text("update_goal", {"status": change.status})))
        elif change.by == "budget":
            self._limited = True


def call_text(tool: str, args: Mapping[str, Any]) -> str:
    """Without quotation marks, which a judge would have to escape twice to quote."""
    return f"{tool}({', '.join(f'{name}={_plain(value)}' for name, value in args.items())})"


def _plain(value: Any) -> str:
    if isinstance(value, list):
        return f"[{'; '.join(map(_plain, value))}]"
    if isinstance(value, dict):
        return ", ".join(f"{name}={_plain(inner)}" for name, inner in value.items())
    return value if isinstance(value, str) else json.dumps(value)
