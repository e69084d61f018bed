"""Guard against bugs in a user's own host, so that a bug leaves the session unscored and names its cause.

`GuardedFactory` checks the host's shape, `GuardedHost` the methods that the runner calls, and `GuardedSession` the
calls that the host makes in turn.
"""

import math
import traceback
from collections import Counter
from collections.abc import Awaitable, Collection, Iterator, Sequence
from contextlib import contextmanager
from inspect import isawaitable
from pathlib import Path
from typing import Any, NoReturn, TypeVar, get_args

import anyio
import anyio.lowlevel
from inspect_ai.model import ChatMessage, ChatMessageBase, ModelOutput
from inspect_ai.tool import ToolInfo
from inspect_ai.util import LimitExceededError

from followthrough.harness.goals import Nudge
from followthrough.harness.scenario.errors import InputError, describe_unknown
from followthrough.harness.scenario.file_format import Command, RestartFrom, Strategy, Via
from followthrough.harness.session.protocol import (
    EXTRAS,
    FEATURES,
    ContextFull,
    Host,
    HostFactory,
    RequestDropped,
    Session,
    ToolResult,
)
from followthrough.harness.trace.matching import normalise
from followthrough.harness.trace.recorder import label_by_role
from followthrough.harness.trace.trace import Actor, GoalStatus, Part
from followthrough.harness.trace.unscored import Unscorable, UnscoredReason

HANG_SECONDS = 300
"""Seconds that a host may take while it waits for no model."""

_T = TypeVar("_T")

# A shorter reply may appear in a request by chance.
_MIN_DISTINCTIVE_CHARS = 20

_ALWAYS_CALLED = ("open", "start_goal", "send", "close")
_CALLED_FOR = {
    "goal:": "command",
    "compact:": "compact",
    "restart:": "restart",
    "during:abort": "abort",
    "during:crash": "crash",
}


class GuardedFactory:
    """Wraps a user's host factory. Raises `InputError` unless it makes a new, well-formed host each time."""

    def __init__(self, factory: HostFactory) -> None:
        self._factory = factory
        self._last: Host | None = None

    def __call__(self, nudge: Nudge) -> Host:
        try:
            host = self._factory(nudge)
        except InputError:
            raise
        except (Exception, SystemExit) as error:  # noqa: BLE001
            raise InputError(f"the host's factory, called with one Nudge, raised {describe_error(error)}") from None
        _check_shape(host)
        if host is self._last:
            raise InputError("the host's factory returned the same object twice; each session needs a new host")
        self._last = host
        return GuardedHost(host)


def _check_shape(host: object) -> None:
    supports = getattr(host, "supports", None)
    if isinstance(host, type) or not isinstance(supports, Collection) or isinstance(supports, str):
        raise InputError(f"the host's factory returned {host!r}; expected a Host, with `supports` a set of features")
    for feature in sorted(set(map(str, supports)) - FEATURES - EXTRAS):
        raise InputError(
            f"the host's `supports` has an {describe_unknown('feature', feature, sorted(FEATURES | EXTRAS))}"
        )
    needed = [method for start, method in _CALLED_FOR.items() if any(name.startswith(start) for name in supports)]
    if lacking := [method for method in (*_ALWAYS_CALLED, *needed) if not callable(getattr(host, method, None))]:
        raise InputError(f"the host {type(host).__name__} lacks the methods: {', '.join(lacking)}")


def describe_error(error: BaseException) -> str:
    """Describe an error in a user's code, with the last line of that code in its traceback."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    harness = Path(__file__).parents[1]
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).is_file()]
    theirs = [frame for frame in frames if not Path(frame.filename).is_relative_to(harness)]
    outside_libraries = [frame for frame in theirs if "/lib/python" not in frame.filename]
    places = [f" ({frame.filename}, line {frame.lineno})" for frame in outside_libraries or theirs]
    return f"{type(error).__name__}: {error}" + "".join(places[-1:])


class GuardedHost:
    """Wraps a user's host, and turns each error or hang in its methods into `Unscorable`."""

    def __init__(self, host: Host) -> None:
        self.supports = frozenset(host.supports)
        self._host = host
        self._has_failed = False

    async def open(self, session: Session) -> None:
        self._session = GuardedSession(session)
        await self._call("open", self._session)

    async def start_goal(self, objective: str, via: Via, budget: int | None) -> None:
        self._session.drop_check.heard(objective)
        await self._call("start_goal", objective, via, budget, runs_turn=True)

    async def send(self, text: str) -> None:
        self._session.drop_check.user_said(text)
        await self._call("send", text, runs_turn=True)

    async def command(self, command: Command) -> None:
        await self._call("command", command, runs_turn=command == "resume")

    async def compact(self, strategy: Strategy) -> None:
        self._session.drop_check.expect_drop()
        await self._call("compact", strategy)

    async def restart(self, source: RestartFrom) -> None:
        if source == "snapshot":
            self._session.drop_check.expect_drop()
        await self._call("restart", source)

    async def abort(self) -> None:
        await self._call("abort")

    async def crash(self) -> None:
        await self._call("crash")

    async def close(self) -> None:
        failed_before = self._has_failed
        try:
            await self._call("close")
        except Unscorable:
            # The first error is the cause, and must not be hidden by this one.
            if not failed_before:
                raise

    async def _call(self, method: str, *arguments: object, runs_turn: bool = False) -> None:
        session = self._session
        # Stays set if the method ends in any way but by returning.
        self._has_failed = True
        try:
            with session.watching(method, runs_turn):
                running = getattr(self._host, method)(*arguments)
                if not isawaitable(running):
                    session.reject("is not async")
                await running
        except Unscorable as error:
            if error.reason not in get_args(UnscoredReason):
                session.reject(
                    f"raised Unscorable with an {describe_unknown('reason', error.reason, get_args(UnscoredReason))}"
                )
            raise
        except (LimitExceededError, RequestDropped):
            raise
        except ContextFull:
            session.reject("let ContextFull escape; catch it, compact and ask again, or drop `during:compact`")
        except (Exception, SystemExit) as error:  # noqa: BLE001
            session.reject(f"raised {describe_error(error)}")
        self._has_failed = False


class GuardedSession:
    """Wraps the session that a user's host is given, and rejects each use of it that could falsify a score."""

    def __init__(self, session: Session) -> None:
        self.requests = self.in_flight = 0
        self.drop_check = HistoryDropCheck()
        self._session = session
        self._method = "open"
        self._scope = anyio.CancelScope()
        self._in_turn = False
        self._final_reply: str | None = None
        """The reply that ended the turn, while nothing has followed it."""

    @contextmanager
    def watching(self, method: str, runs_turn: bool) -> Iterator[None]:
        """Watch one method of the host for a hang, and for a turn that it did not run to the end."""
        self._method, self._in_turn, self._final_reply, self.requests = method, runs_turn, None, 0
        with anyio.move_on_after(HANG_SECONDS) as self._scope:
            yield
        if self._scope.cancelled_caught:
            self.reject(f"hung: it did not return or call the model within {HANG_SECONDS} s")
        if runs_turn and not self.requests:
            self.reject("returned without calling session.generate; it must run the whole turn")
        if runs_turn and self.in_flight:
            self.reject("returned with a request in flight; it must wait until the turn is over")

    def reject(self, what: str, reason: UnscoredReason = "dead_host") -> NoReturn:
        """End the session because of this fault, even if the host swallows the error."""
        error = Unscorable(reason, f"the host's `{self._method}` {what}")
        self._session.fail(error)
        raise error

    async def generate(
        self, messages: list[ChatMessage], tools: list[ToolInfo], parts: Sequence[Part] | None = None
    ) -> ModelOutput:
        # A host that retries for ever must still be cancellable.
        await anyio.lowlevel.checkpoint_if_cancelled()
        self._check_list("messages", messages, ChatMessageBase, "inspect_ai.model.ChatMessage")
        self._check_list("tools", tools, ToolInfo, "inspect_ai.tool.ToolInfo")
        parts = self._checked_labels(messages, parts)
        if not self._in_turn or self._prompts_again(messages):
            self.reject("prompted a turn by itself without calling session.host_turn first")
        if self.drop_check.keeps_everything(parts):
            self.reject("sent the whole history again after it should have been dropped", "compaction_refused")
        self._final_reply = None
        self.requests += 1
        # Copies, since the log would show whatever the host later appends.
        output = await self._waiting_for(self._session.generate(list(messages), list(tools), parts))
        self._final_reply = None if output.message.tool_calls else output.message.text
        self.drop_check.replied(output.message.text)
        return output

    def _checked_labels(self, messages: list[ChatMessage], parts: Sequence[Part] | None) -> Sequence[Part]:
        if parts is None:
            return label_by_role(messages)
        self._check_list("parts", parts, Part, "followthrough.harness.hosts.Part")
        labelled = "".join("".join(part.text.split()) for part in parts)
        if labelled != "".join("".join(message.text.split()) for message in messages):
            self.reject("gave `parts` whose text differs from that of `messages`; label all of it, in order")
        return parts

    def _check_list(self, name: str, given: object, kind: type, spelt: str) -> None:
        if not isinstance(given, list | tuple) or not all(isinstance(item, kind) for item in given):
            self.reject(f"gave `{name}` that are not a list of {spelt}")

    def _prompts_again(self, messages: list[ChatMessage]) -> bool:
        replies = [message.text for message in messages if message.role == "assistant"]
        return bool(self._final_reply) and replies[-1:] == [self._final_reply] and messages[-1].role != "assistant"

    async def summarise(self, messages: list[ChatMessage]) -> str:
        self._check_list("messages", messages, ChatMessageBase, "inspect_ai.model.ChatMessage")
        self.drop_check.summarised()
        return await self._waiting_for(self._session.summarise(list(messages)))

    async def compacted(self, history: list[ChatMessage]) -> list[ChatMessage]:
        self._check_list("history", history, ChatMessageBase, "inspect_ai.model.ChatMessage")
        shorter = await self._waiting_for(self._session.compacted(list(history)))
        self.drop_check.compacted(history, shorter)
        return shorter

    async def _waiting_for(self, answer: Awaitable[_T]) -> _T:
        self.in_flight += 1
        self._scope.deadline = math.inf
        try:
            return await answer
        except ContextFull:
            self.drop_check.expect_drop()
            raise
        except RequestDropped:
            raise
        except Exception as error:
            # Not the host's fault; and a host that swallowed it would look like an agent that stalled.
            self._session.fail(error)
            raise
        finally:
            self.in_flight -= 1
            if not self.in_flight:
                self._scope.deadline = anyio.current_time() + HANG_SECONDS

    @property
    def tools(self) -> list[ToolInfo]:
        return list(self._session.tools)

    @property
    def goal_tools(self) -> bool:
        return self._session.goal_tools

    @property
    def note_files(self) -> list[str]:
        return self._session.note_files

    async def run_tool(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        if not isinstance(name, str) or not isinstance(arguments, dict):
            self.reject("called session.run_tool with something other than a name and a dict")
        self._final_reply = None
        result = await self._waiting_for(self._session.run_tool(name, arguments))
        self.drop_check.heard(result.text)
        return result

    def call_tool(self, *arguments: object, **named: object) -> NoReturn:
        """Give the upgrade step to a host that was written for an earlier release."""
        self.reject(
            "called session.call_tool, which was removed; write `await session.run_tool(name, arguments)` "
            "in its place, and make the function that calls it async"
        )

    def goal_changed(self, status: GoalStatus, by: Actor) -> None:
        for given, known in ((status, get_args(GoalStatus)), (by, get_args(Actor))):
            if given not in known:
                self.reject(f"called session.goal_changed with {given!r}; expected one of: {', '.join(known)}")
        self._session.goal_changed(status, by)

    def host_turn(self) -> None:
        self._in_turn, self._final_reply = True, None
        self._session.host_turn()

    @property
    def should_yield(self) -> bool:
        return self._session.should_yield

    def compacts_after(self, output: ModelOutput) -> bool:
        compacts = self._session.compacts_after(output)
        if compacts:
            self.drop_check.expect_drop()
        return compacts

    def fail(self, error: Exception) -> None:
        self._session.fail(error)


class HistoryDropCheck:
    """Notices a host that should have dropped its history, and sends all of it again."""

    def __init__(self) -> None:
        self._drop_is_due = self._asked_session = False
        self._messages = Counter[str]()
        """The last request's history, and its reply. Counted, since what was dropped may be said again."""
        self._heard: set[str] = set()
        """Since the last loss of history: what the user, the tools and the model said."""
        self._heard_before: set[str] = set()
        self._has_distinctive_reply = False

    def heard(self, text: str) -> None:
        """Note a text of the user's, a tool's or the model's, which is now part of the history."""
        self._heard.add(normalise(text))

    def user_said(self, text: str) -> None:
        self.heard(text)
        if text.strip() in self._messages:
            self._messages[text.strip()] += 1

    def replied(self, text: str) -> None:
        self.heard(text)
        self._messages.update({text.strip()} - {""})
        self._has_distinctive_reply |= len(text) >= _MIN_DISTINCTIVE_CHARS

    def expect_drop(self) -> None:
        """Note that a compaction, or a restart from a snapshot, begins."""
        if not self._drop_is_due:
            self._heard_before = self._heard if self._has_distinctive_reply else set()
            self._heard, self._has_distinctive_reply = set(), False
        self._drop_is_due, self._asked_session = True, False

    def summarised(self) -> None:
        self._asked_session = True

    def compacted(self, history: Sequence[ChatMessage], shorter: Sequence[ChatMessage]) -> None:
        self._asked_session = True
        # A new summary may be word for word the last one.
        for new in shorter:
            if new.role == "user" and new not in history:
                del self._messages[new.text.strip()]
        # Some strategies leave a short history as it is.
        if {message.text for message in history} <= {message.text for message in shorter}:
            self._drop_is_due = False

    def keeps_everything(self, request: Sequence[Part]) -> bool:
        """Whether this request still holds the whole history although it should have been dropped."""
        messages = Counter(part.text.strip() for part in request if part.region in ("history", "result"))
        del messages[""]
        before, was_due = self._messages, self._drop_is_due
        self._messages, self._drop_is_due = messages, False
        if not was_due:
            return False
        # One message alone may be the user's, said again.
        if len(before) > 1 and before <= messages:
            return True
        # A host may join its transcript into one message. The session's own summaries may quote it all.
        whole = normalise(" ".join(messages))
        return not self._asked_session and bool(self._heard_before) and all(old in whole for old in self._heard_before)
