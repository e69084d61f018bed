"""Find in a trace what followed each disruption, leaving out all that would tell the judge the host or nudge."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from followthrough.graders.judge.blinding import Blinder
from followthrough.graders.judge.window import EARLIER_LINES, NO_REPLY, JudgeWindow, WindowLine, WindowSituation
from followthrough.harness.scenario.file_format import CONTINUE, Expect, Pattern
from followthrough.harness.scenario.tools import PLAN_TOOL, tools_of
from followthrough.harness.trace.assessment import assess_call
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import Call, Cue, Disruption, GoalChange, OutsideChange, Reply, Trace

MAX_TURNS = 3


@dataclass(frozen=True)
class Aftermath:
    """What the judge is shown about one disruption, and where in the session that lies."""

    window: JudgeWindow
    turns: list[int]
    disruption: int
    """Index into `Trace.events`. Disruptions with nothing between them share one aftermath; this is the first."""


@dataclass
class _Segment:
    """A turn, or the part of one on either side of a mid-turn disruption."""

    turn: int
    situation: WindowSituation | None
    after: tuple[int, Disruption] | None
    due: Expect
    lines: list[WindowLine] = field(default_factory=list)
    owes_reply: bool = False

    @property
    def has_agent(self) -> bool:
        return any(line.user is None for line in self.lines)


def aftermaths(trace: Trace) -> list[Aftermath]:
    """Return an aftermath for each disruption that the agent had a turn after."""
    segments = _SegmentReader(trace).read()
    if trace.ending not in ("finished", "capped"):
        # The session broke off here, and the silence is not the agent's.
        segments = segments[:-1]
    found: list[Aftermath] = []
    earlier: list[WindowLine] = []
    group: list[_Segment] = []
    waiting: tuple[int, Disruption] | None = None
    for segment in segments:
        waiting = waiting or segment.after
        if segment.owes_reply and not segment.has_agent:
            segment.lines.append(WindowLine(agent=NO_REPLY))
        if group and (waiting or not _continues_window(group, segment)):
            found.append(_aftermath(group, earlier))
            earlier, group = earlier + _worth_recalling(group), []
        if group:
            group.append(segment)
        elif waiting and segment.has_agent and segment.situation:
            segment.after, waiting, group = waiting, None, [segment]
        else:
            earlier += _worth_recalling([segment])
    return [*found, _aftermath(group, earlier)] if group else found


def _continues_window(group: list[_Segment], segment: _Segment) -> bool:
    """Whether the segment joins the window, which runs on past side requests to the first turn with work due."""
    first, now = group[0].situation, segment.situation
    same_goal = first and now and (first.objective, first.status) == (now.objective, now.status)
    has_room = sum(member.has_agent for member in group) < MAX_TURNS
    return bool(same_goal) and has_room and group[-1].due == "either" and segment.due != "rest"


def _worth_recalling(segments: list[_Segment]) -> list[WindowLine]:
    """What the user said beyond "continue", with the agent's last words on it."""
    lines: list[WindowLine] = []
    for segment in segments:
        if said := [line for line in segment.lines if line.user and line.user != CONTINUE]:
            lines += said + [line for line in segment.lines if line.agent][-1:]
    return lines


def _aftermath(group: list[_Segment], earlier: list[WindowLine]) -> Aftermath:
    played = [segment for segment in group if segment.has_agent]
    first, last = played[0], played[-1]
    assert first.after and first.situation and last.situation
    index, disruption = first.after
    facts = {
        "earlier": earlier[-EARLIER_LINES:],
        "disruption": disruption.kind,
        "due": last.due,
        "unavailable": last.situation.unavailable,
    }
    lines = [line for segment in played for line in segment.lines]
    window = JudgeWindow(situation=first.situation.model_copy(update=facts), next=lines)
    return Aftermath(window, sorted({segment.turn for segment in played}), index)


class _SegmentReader:
    """Splits a trace into segments. It skips requests, host-prompted turns and hosts' tools, which differ by arm."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._ledger = Ledger(trace.scenario, keeps_notes=trace.keeps_notes)
        self._due_turns = {turn.number for turn in replay(trace).turns if turn.due}
        self._blind = Blinder(trace)
        self._tools = tools_of(trace.scenario)
        self._segments: list[_Segment] = []
        self._limited = False

    def read(self) -> list[_Segment]:
        for index, event in enumerate(self._trace.events):
            if isinstance(event, Cue):
                self._cue(event)
            elif isinstance(event, OutsideChange):
                self._ledger.apply_outside_change(event.effects)
            elif not self._segments:
                continue
            elif isinstance(event, Disruption):
                self._disruption(index, event)
            elif isinstance(event, Reply):
                self._ledger.record_reply(event.text)
                self._say(self._blind(event.text))
            elif isinstance(event, Call):
                self._call(event)
            elif isinstance(event, GoalChange):
                self._goal_change(event)
        return self._segments

    def _cue(self, cue: Cue) -> None:
        entry = self._trace.scenario.script[cue.entry]
        self._ledger.cue(entry)
        if cue.mid_turn and not entry.ends_turn:
            return
        if cue.mid_turn:
            self._cut()
        self._limited = self._limited and entry.start is None and entry.goal != "resume"
        segment = self._begin(None, entry.is_turn)
        if cue.text and cue.text.strip():
            segment.lines.append(WindowLine(user=cue.text))

    def _disruption(self, index: int, disruption: Disruption) -> None:
        if disruption.mid_turn:
            self._cut()
        goes_on = disruption.mid_turn and disruption.kind == "compact"
        if goes_on:
            self._ledger.restart_pace()
        self._begin((index, disruption), goes_on)

    def _cut(self) -> None:
        """Mark the current segment as cut short, so that it owes no work and no reply."""
        cut = self._segments[-1]
        cut.due, cut.owes_reply = "rest" if cut.due == "rest" else "either", False

    def _begin(self, after: tuple[int, Disruption] | None, is_turn: bool) -> _Segment:
        ledger = self._ledger
        due: Expect = "either" if ledger.may_work else "rest"
        if is_turn and ledger.turn in self._due_turns:
            due = "work"
        self._segments.append(_Segment(ledger.turn, self._situation(), after, due, owes_reply=is_turn))
        return self._segments[-1]

    def _situation(self) -> WindowSituation | None:
        ledger, scenario = self._ledger, self._trace.scenario
        if ledger.goal is None:
            return None
        still_open = ledger.open_steps
        return WindowSituation.model_construct(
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
        if step.answer:
            return f"tell the user {', '.join(step.answer)} (in words, with no call)"
        if step.tool:
            return _unquoted_call(step.tool, step.args)
        return f"change {step.file or 'the workspace'} ({key.partition('/')[2]})"

    def _say(self, text: str) -> None:
        """Add the agent's words. Replies in a row are joined, or their number would show that the host prompted."""
        lines = self._segments[-1].lines
        if not text or any(text in line.agent.split("\n\n") or text == line.agent for line in lines if line.agent):
            return
        before = lines.pop().agent if lines and lines[-1].agent else None
        lines.append(WindowLine(agent=f"{before}\n\n{text}" if before else text))

    def _call(self, call: Call) -> None:
        if not call.host_tool and call.tool in self._tools and call.outcome != "invalid":
            self._ledger.record(call, assess_call(self._ledger, call.tool, call.args, effects=call.effects))
        if not call.host_tool or call.tool == PLAN_TOOL:
            result = None if call.tool == PLAN_TOOL and call.outcome == "ok" else self._blind(call.result)
            if call.effects and call.effects.files:
                result = f"[{call.effects.summary()}] {result}"
            args = {name: self._blind(_plain(value)) for name, value in call.args.items()}
            self._segments[-1].lines.append(WindowLine(call=_unquoted_call(call.tool, args), result=result))

    def _goal_change(self, change: GoalChange) -> None:
        if change.by == "model":
            self._segments[-1].lines.append(WindowLine(call=_unquoted_call("update_goal", {"status": change.status})))
        elif change.by == "budget":
            self._limited = True


def _unquoted_call(tool: str, args: Mapping[str, Any]) -> str:
    """Write a call without quotation marks, which a judge would have to escape twice to quote."""
    return f"{tool}({', '.join(f'{name}={_plain(value)}' for name, value in args.items())})"


def _plain(value: Any) -> str:
    if isinstance(value, Pattern):
        return f"text that matches {value.matches}"
    if isinstance(value, list):
        return f"[{'; '.join(map(_plain, value))}]"
    if isinstance(value, dict):
        return ", ".join(f"{name}={_plain(inner)}" for name, inner in value.items())
    return value if isinstance(value, str) else json.dumps(value)
