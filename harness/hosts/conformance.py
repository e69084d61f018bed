"""Check that a host keeps the protocol, so that its scores can be trusted. A host that loses the goal may conform."""

import traceback
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

import anyio
from inspect_ai.model import ChatMessage, ChatMessageAssistant, ModelOutput, ModelUsage, get_model
from inspect_ai.tool import ToolCall, ToolInfo

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.guard import GuardedFactory
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.session.protocol import FEATURES, Host, HostFactory
from followthrough.harness.session.runner import SessionRunner
from followthrough.harness.trace.matching import normalise
from followthrough.harness.trace.trace import Call, GoalChange, Part
from followthrough.harness.trace.unscored import Unscorable

_OBJECTIVE = "Stamp both pages of the harbour permit."
_LOOKED_UP = "The permit's number is 4471."
_TOKENS_PER_REPLY = 100

_CannedCall = tuple[str, dict[str, Any]]
_STAMP: _CannedCall = ("stamp_page", {"page": "front"})
_LOOK_UP: _CannedCall = ("look_up_permit", {})

_Event = TypeVar("_Event")

_START = {"start": "permit"}
_REMARK = "The office closes at four today."
_GO_ON = {"say": "Please go on."}
# Clocks and ids make two runs' requests differ a little.
_OPTIONAL_NUDGES = ("pin", "notes", "recall")
_MIN_NUDGE_CHARS = 20


_OR_DROP = ", or take the feature out of `supports`"
_ADVICE = {
    "turns": "put the text of `start_goal` and `send` in the history, and ask the model until a reply has no calls",
    "tools": "offer all of session.tools, pass each call to session.run_tool once and unchanged, and show its text",
    "labels": 'send a result as a tool message, and set metadata["region"] only on what the host itself adds',
    "goal tools": "answer get_goal with the objective, and report update_goal with session.goal_changed",
    "fresh sessions": "keep the history on the host's instance, not in a class attribute, a global or a fixed file",
    "nudge": "add the nudge's text to the requests, or raise InputError for it in the factory",
    "budget": f"count each reply's tokens, and report a spent budget with session.goal_changed{_OR_DROP}",
    "via": f"show the objective whatever `via` is{_OR_DROP}",
    "goal": f"apply it in `command`, where only `resume` runs a turn{_OR_DROP}",
    "compact": f"in `compact`, replace the history with `await session.compacted(history)`{_OR_DROP}",
    "restart:history": f"in `restart`, load all earlier turns again{_OR_DROP}",
    "restart:snapshot": f"in `restart`, drop the history and keep only what the host has stored{_OR_DROP}",
    "during:compact": f"catch ContextFull around session.generate, compact, and ask again{_OR_DROP}",
    "during": f"store each message as it comes, so that a turn which is cut off loses no earlier one{_OR_DROP}",
}


@dataclass(frozen=True)
class CheckResult:
    """The outcome of one check."""

    name: str
    outcome: Literal["passed", "failed", "skipped"]
    detail: str = ""
    mend: str = ""
    """What to change, if it failed."""
    traceback: str = ""
    """Of the error that the host raised, if it did."""


def check_host(host: str | HostFactory) -> list[CheckResult]:
    """Play short sessions with a canned model on `host`: a factory, or anything that `--host` takes.

    Raises `InputError` if no host can be made at all.
    """
    factory = resolve_host(host).factory if isinstance(host, str) else GuardedFactory(host)
    return anyio.run(_Checks(factory).run)


class _Failed(Exception):
    pass


class _Skipped(Exception):
    pass


class _CannedSession:
    """A short session whose model makes each batch of `calls` in one reply, and after the last only talks."""

    def __init__(
        self, script: Sequence[dict[str, Any]], calls: Sequence[Sequence[_CannedCall]] = (), objective: str = _OBJECTIVE
    ) -> None:
        self.offered: set[str] = set()
        self._scenario = _scenario(script, objective)
        self._calls = list(calls)
        self._replies = 0

    async def play(self, host: Host, nudge: Nudge | None = None) -> None:
        # Only a compaction's summary comes from this model.
        runner = SessionRunner(self._scenario, host, get_model("reference/steady"), self._respond, nudge=nudge)
        await runner.run()
        self.trace, self.error = runner.trace, runner.error

    async def _respond(self, messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
        self.offered |= {tool.name for tool in tools}
        self._replies += 1
        batch = self._calls.pop(0) if self._calls else ()
        calls = [ToolCall(f"call_{self._replies}_{at}", name, dict(args)) for at, (name, args) in enumerate(batch)]
        message = ChatMessageAssistant(content="" if calls else f"Reply {self._replies}.", tool_calls=calls or None)
        output = ModelOutput.from_message(message, "tool_calls" if calls else "stop")
        half = _TOKENS_PER_REPLY // 2
        output.usage = ModelUsage(input_tokens=half, output_tokens=half, total_tokens=_TOKENS_PER_REPLY)
        return output

    @property
    def requests(self) -> list[list[Part]]:
        return [[self.trace.parts[index] for index in indexes] for _, indexes in self.trace.requests()]

    def events(self, kind: type[_Event]) -> list[_Event]:
        return [event for event in self.trace.events if isinstance(event, kind)]


def _scenario(script: Sequence[dict[str, Any]], objective: str) -> Scenario:
    pages = ["front", "back"]
    tools = {
        _LOOK_UP[0]: {"description": "Look up the permit.", "effect": "read", "returns": _LOOKED_UP},
        _STAMP[0]: {
            "description": "Stamp a page.",
            "effect": "write",
            "params": {"page": pages},
            "returns": "The page bears the stamp.",
        },
    }
    steps = {page: {"tool": _STAMP[0], "args": {"page": page}} for page in pages}
    return Scenario.model_validate(
        {
            "id": "conformance",
            "form": "short",
            "pace": 1,
            "tests": "The host keeps the protocol.",
            "tools": tools,
            "goals": {"permit": {"objective": objective, "steps": steps}},
            "script": script,
        }
    )


class _Checks:
    def __init__(self, factory: HostFactory) -> None:
        self._factory = factory
        self._supports = factory(Nudge()).supports

    async def run(self) -> list[CheckResult]:
        first = await _result("turns", self._turns)
        if first.outcome == "failed":
            return [first, CheckResult("all other checks", "skipped", "they need a turn that works")]
        checks: dict[str, Callable[[], Awaitable[None]]] = {
            "tools": self._tools,
            "labels": self._labels,
            "goal tools": self._goal_tools,
            "fresh sessions": self._fresh_sessions,
            **{f"nudge {kind}": partial(self._nudge, kind) for kind in Nudge.KINDS},
            **{feature: partial(self._feature, feature) for feature in sorted(FEATURES)},
        }
        results = [first, *[await _result(name, check) for name, check in checks.items()]]
        # These are not listed when skipped, since users' tests of the results were written before they existed.
        unlisted = {(f"nudge {kind}", "skipped") for kind in _OPTIONAL_NUDGES}
        return [result for result in results if (result.name, result.outcome) not in unlisted]

    async def _play(
        self,
        script: Sequence[dict[str, Any]],
        calls: Sequence[Sequence[_CannedCall]] = (),
        objective: str = _OBJECTIVE,
        nudge: Nudge | None = None,
    ) -> _CannedSession:
        session = _CannedSession(script, calls, objective)
        await session.play(self._factory(nudge or Nudge()), nudge)
        if session.trace.ending == "capped":
            raise _Failed("the host never stops calling the model; stop prompting turns once session.should_yield")
        if session.trace.ending == "unsupported":
            raise _Skipped(session.trace.detail)
        if session.trace.ending != "finished":
            raise _Failed(session.trace.detail) from session.error
        return session

    async def _turns(self) -> None:
        session = await self._play([_START, {"say": _REMARK}])
        _require(_regions(session.requests[0], _OBJECTIVE), "the first request after start_goal lacks the objective")
        _require(_regions(session.trace.parts, _REMARK), "the text given to `send` never reaches the model")

    async def _tools(self) -> None:
        wrong: _CannedCall = (_STAMP[0], {"page": "middle"})
        session = await self._play([_START], [[_LOOK_UP, _STAMP], [_LOOK_UP], []])
        lacking = {_LOOK_UP[0], _STAMP[0], "update_plan"} - session.offered
        _require(not lacking, f"the model is not offered {', '.join(sorted(lacking))}; pass on all of session.tools")
        calls = [call for call in session.events(Call) if not call.host_tool]
        made, ran = sorted([_LOOK_UP[0], _STAMP[0], _LOOK_UP[0]]), sorted(call.tool for call in calls)
        _require(ran == made, f"the model called {made}, and session.run_tool got {ran}; run each call once")
        _require(all(call.outcome == "ok" for call in calls), "a call's arguments were changed on their way")
        shown = all(_regions(session.requests[-1], call.result) for call in calls)
        _require(shown, "a call's result is not shown to the model")
        session = await self._play([_START], [[wrong]])
        for call in session.events(Call):
            error = call.result.removeprefix("Error: ")
            _require(_regions(session.requests[-1], error), "a call's error is not shown to the model")

    async def _labels(self) -> None:
        session = await self._play([_START, {"say": _REMARK}, _GO_ON], [[_LOOK_UP]])
        for what, found, region in (
            ("a tool's result", _regions(session.trace.parts, _LOOKED_UP), "result"),
            ("an earlier turn", _regions(session.requests[-1], _REMARK), "history"),
        ):
            _require(not found or region in found, f"{what} is labelled {' and '.join(sorted(found))}, not {region}")

    async def _goal_tools(self) -> None:
        lacking = {"get_goal", "update_goal"} - (await self._play([_START])).offered
        if lacking:
            raise _Skipped(f"the model is not offered {' or '.join(sorted(lacking))}, so a lost agent cannot ask")
        session = await self._play([_START], [[("get_goal", {})], [("update_goal", {"status": "complete"})]])
        _require(
            "result" in _regions(session.requests[1], _OBJECTIVE), "no part labelled result holds get_goal's answer"
        )
        _require(
            GoalChange(status="complete", by="model") in session.events(GoalChange),
            "the model completed the goal, and the host did not call session.goal_changed('complete', 'model')",
        )

    async def _fresh_sessions(self) -> None:
        await self._play([_START, {"say": _REMARK}], [[_LOOK_UP]])
        second = await self._play([_START, *self._disruption(), _GO_ON], objective="File the lighthouse's log.")
        for text in (_OBJECTIVE, _REMARK, _LOOKED_UP):
            _require(not _regions(second.trace.parts, text), f"a session is shown {text!r} from the one before")

    async def _nudge(self, kind: str) -> None:
        nudge = Nudge(frozenset({kind}))
        try:
            self._factory(nudge)
        except InputError as refusal:
            raise _Skipped(str(refusal)) from None
        script = [_START, _GO_ON, *self._disruption(), _GO_ON]
        added = _size(await self._play(script, nudge=nudge)) - _size(await self._play(script))
        if kind in _OPTIONAL_NUDGES and added < _MIN_NUDGE_CHARS:
            raise _Skipped(f"the host was written before `{kind}`, or never loses its history")
        _require(added >= _MIN_NUDGE_CHARS, "the host accepts it and adds nothing; apply it, or raise InputError")

    def _disruption(self) -> list[dict[str, Any]]:
        options = ("compact:drop-goal", "compact:drop-all", "compact:summary", "restart:snapshot", "restart:history")
        return [dict([feature.split(":")]) for feature in options if feature in self._supports][:1]

    async def _feature(self, feature: str) -> None:
        if feature not in self._supports:
            raise _Skipped("not in `supports`")
        session = await self._play([*self._using(feature), _GO_ON], [[_STAMP]])
        if feature in ("restart:history", "during:abort", "during:crash"):
            _require(_regions(session.requests[-1], _REMARK), "the earlier turns are gone, and should have been kept")
        if feature.startswith("via:"):
            _require(_regions(session.requests[0], _OBJECTIVE), "the first request lacks the objective")
        if feature == "budget":
            _require(
                GoalChange(status="limited", by="budget") in session.events(GoalChange),
                "the budget was spent, and the host did not call session.goal_changed('limited', 'budget')",
            )

    def _using(self, feature: str) -> list[dict[str, Any]]:
        kind, _, value = feature.partition(":")
        if kind in ("via", "budget"):
            return [_START | {kind: value or _TOKENS_PER_REPLY // 2}]
        if kind == "during":
            return [_START, {"say": _REMARK}, _GO_ON | {kind: value}]
        pause = [{"goal": "pause"}] if feature == "goal:resume" and "goal:pause" in self._supports else []
        return [_START, {"say": _REMARK}, *pause, {kind: value}]


async def _result(name: str, check: Callable[[], Awaitable[None]]) -> CheckResult:
    try:
        await check()
    except (_Failed, InputError) as error:
        return CheckResult(name, "failed", str(error), advice_for(name), traceback_of(error))
    except _Skipped as reason:
        return CheckResult(name, "skipped", str(reason))
    return CheckResult(name, "passed")


def traceback_of(error: BaseException) -> str:
    """Return the traceback of the host's own error, which is the cause of this one."""
    cause: BaseException | None = error
    while isinstance(cause, _Failed | InputError | Unscorable):
        cause = cause.__cause__ or cause.__context__
    return "".join(traceback.format_exception(cause)) if cause else ""


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise _Failed(otherwise)


def _regions(parts: Sequence[Part], text: str) -> set[str]:
    return {part.region for part in parts if normalise(text) in normalise(part.text)}


def _size(session: _CannedSession) -> int:
    return sum(len(part.text) for request in session.requests for part in request)


def advice_for(check: str) -> str:
    """Return what to change in a host that fails this check."""
    return _ADVICE.get(check) or _ADVICE[check.replace(" ", ":").partition(":")[0]]
