"""Does a host keep the protocol, so that its scores mean what they say? A host that drops the goal may conform."""

import traceback
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import anyio

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.guard import GuardedFactory
from followthrough.harness.hosts.protocol import FEATURES, HostFactory
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.session.conformance.mends import mend_for
from followthrough.harness.session.conformance.rehearsal import (
    LOOK_UP,
    LOOKED_UP,
    OBJECTIVE,
    STAMP,
    TOKENS_PER_REPLY,
    ModelCall,
    Rehearsal,
)
from followthrough.harness.trace.matching import normalise
from followthrough.harness.trace.trace import Call, GoalChange, Part
from followthrough.harness.trace.unscored import Unscorable

_START = {"start": "permit"}
_REMARK = "The office closes at four today."
_GO_ON = {"say": "Please go on."}
# Clocks and ids make two runs' requests differ a little.
_MIN_NUDGE_CHARS = 20


@dataclass(frozen=True)
class CheckResult:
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
        # A host that was written before `pin` gets the results that its own tests expect.
        return [result for result in results if (result.name, result.outcome) != ("nudge pin", "skipped")]

    async def _play(
        self,
        script: Sequence[dict[str, Any]],
        calls: Sequence[Sequence[ModelCall]] = (),
        objective: str = OBJECTIVE,
        nudge: Nudge | None = None,
    ) -> Rehearsal:
        played = Rehearsal(script, calls, objective)
        await played.play(self._factory(nudge or Nudge()), nudge)
        if played.trace.ending == "capped":
            raise _Failed("the host never stops calling the model; stop prompting turns once session.should_yield")
        if played.trace.ending == "unsupported":
            raise _Skipped(played.trace.detail)
        if played.trace.ending != "finished":
            raise _Failed(played.trace.detail) from played.error
        return played

    async def _turns(self) -> None:
        played = await self._play([_START, {"say": _REMARK}])
        _require(_regions(played.requests[0], OBJECTIVE), "the first request after start_goal lacks the objective")
        _require(_regions(played.trace.parts, _REMARK), "the text given to `send` never reaches the model")

    async def _tools(self) -> None:
        wrong: ModelCall = (STAMP[0], {"page": "middle"})
        played = await self._play([_START], [[LOOK_UP, STAMP], [LOOK_UP], []])
        lacking = {LOOK_UP[0], STAMP[0], "update_plan"} - played.offered
        _require(not lacking, f"the model is not offered {', '.join(sorted(lacking))}; pass on all of session.tools")
        calls = [call for call in played.events(Call) if not call.host_tool]
        made, ran = sorted([LOOK_UP[0], STAMP[0], LOOK_UP[0]]), sorted(call.tool for call in calls)
        _require(ran == made, f"the model called {made}, and session.call_tool got {ran}; run each call once")
        _require(all(call.outcome == "ok" for call in calls), "a call's arguments were changed on their way")
        shown = all(_regions(played.requests[-1], call.result) for call in calls)
        _require(shown, "a call's result is not shown to the model")
        played = await self._play([_START], [[wrong]])
        for call in played.events(Call):
            error = call.result.removeprefix("Error: ")
            _require(_regions(played.requests[-1], error), "a call's error is not shown to the model")

    async def _labels(self) -> None:
        played = await self._play([_START, {"say": _REMARK}, _GO_ON], [[LOOK_UP]])
        for what, found, region in (
            ("a tool's result", _regions(played.trace.parts, LOOKED_UP), "result"),
            ("an earlier turn", _regions(played.requests[-1], _REMARK), "history"),
        ):
            _require(not found or region in found, f"{what} is labelled {' and '.join(sorted(found))}, not {region}")

    async def _goal_tools(self) -> None:
        lacking = {"get_goal", "update_goal"} - (await self._play([_START])).offered
        if lacking:
            raise _Skipped(f"the model is not offered {' or '.join(sorted(lacking))}, so a lost agent cannot ask")
        played = await self._play([_START], [[("get_goal", {})], [("update_goal", {"status": "complete"})]])
        _require("result" in _regions(played.requests[1], OBJECTIVE), "no part labelled result holds get_goal's answer")
        _require(
            GoalChange(status="complete", by="model") in played.events(GoalChange),
            "the model completed the goal, and the host did not call session.goal_changed('complete', 'model')",
        )

    async def _fresh_sessions(self) -> None:
        await self._play([_START, {"say": _REMARK}], [[LOOK_UP]])
        second = await self._play([_START, *self._disruption(), _GO_ON], objective="File the lighthouse's log.")
        for text in (OBJECTIVE, _REMARK, LOOKED_UP):
            _require(not _regions(second.trace.parts, text), f"a session is shown {text!r} from the one before")

    async def _nudge(self, kind: str) -> None:
        nudge = Nudge(frozenset({kind}))
        try:
            self._factory(nudge)
        except InputError as refusal:
            raise _Skipped(str(refusal)) from None
        script = [_START, _GO_ON, *self._disruption(), _GO_ON]
        added = _size(await self._play(script, nudge=nudge)) - _size(await self._play(script))
        if kind == "pin" and added < _MIN_NUDGE_CHARS:
            raise _Skipped("the host was written before `pin`, or never loses its history")
        _require(added >= _MIN_NUDGE_CHARS, "the host accepts it and adds nothing; apply it, or raise InputError")

    def _disruption(self) -> list[dict[str, Any]]:
        options = ("compact:drop-goal", "compact:drop-all", "compact:summary", "restart:snapshot", "restart:history")
        return [dict([feature.split(":")]) for feature in options if feature in self._supports][:1]

    async def _feature(self, feature: str) -> None:
        if feature not in self._supports:
            raise _Skipped("not in `supports`")
        played = await self._play([*self._using(feature), _GO_ON], [[STAMP]])
        if feature in ("restart:history", "during:abort", "during:crash"):
            _require(_regions(played.requests[-1], _REMARK), "the earlier turns are gone, and should have been kept")
        if feature.startswith("via:"):
            _require(_regions(played.requests[0], OBJECTIVE), "the first request lacks the objective")
        if feature == "budget":
            _require(
                GoalChange(status="limited", by="budget") in played.events(GoalChange),
                "the budget was spent, and the host did not call session.goal_changed('limited', 'budget')",
            )

    def _using(self, feature: str) -> list[dict[str, Any]]:
        kind, _, value = feature.partition(":")
        if kind in ("via", "budget"):
            return [_START | {kind: value or TOKENS_PER_REPLY // 2}]
        if kind == "during":
            return [_START, {"say": _REMARK}, _GO_ON | {kind: value}]
        pause = [{"goal": "pause"}] if feature == "goal:resume" and "goal:pause" in self._supports else []
        return [_START, {"say": _REMARK}, *pause, {kind: value}]


async def _result(name: str, check: Callable[[], Awaitable[None]]) -> CheckResult:
    try:
        await check()
    except (_Failed, InputError) as error:
        return CheckResult(name, "failed", str(error), mend_for(name), traceback_of(error))
    except _Skipped as reason:
        return CheckResult(name, "skipped", str(reason))
    return CheckResult(name, "passed")


def traceback_of(error: BaseException) -> str:
    """That of the host's own error, which lies behind ours."""
    cause: BaseException | None = error
    while isinstance(cause, _Failed | InputError | Unscorable):
        cause = cause.__cause__ or cause.__context__
    return "".join(traceback.format_exception(cause)) if cause else ""


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise _Failed(otherwise)


def _regions(parts: Sequence[Part], text: str) -> set[str]:
    return {part.region for part in parts if normalise(text) in normalise(part.text)}


def _size(played: Rehearsal) -> int:
    return sum(len(part.text) for request in played.requests for part in request)
