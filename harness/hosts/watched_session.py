"""The session that a user's own host is given. It notices each use of it that could falsify a score."""

import math
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar, get_args

import anyio
import anyio.lowlevel
from inspect_ai.model import ChatMessage, ChatMessageBase, ModelOutput
from inspect_ai.tool import ToolInfo

from followthrough.harness.hosts.forgetting import Forgetting
from followthrough.harness.hosts.protocol import ContextFull, RequestDropped, Session, ToolResult
from followthrough.harness.trace.recorder import label_by_role
from followthrough.harness.trace.trace import Actor, GoalStatus, Part
from followthrough.harness.trace.unscored import Unscorable, UnscoredReason

PATIENCE = 300
"""Seconds that a host may take while it waits for no model."""

_T = TypeVar("_T")


class WatchedSession:
    def __init__(self, session: Session) -> None:
        self.requests = self.in_flight = 0
        self.forgetting = Forgetting()
        self._session = session
        self._method = "open"
        self._scope = anyio.CancelScope()
        self._in_turn = False
        self._last_word: str | None = None
        """The reply that ended the turn, while nothing has followed it."""

    @contextmanager
    def during(self, method: str, runs_turn: bool) -> Iterator[None]:
        """Watch one method of the host."""
        self._method, self._in_turn, self._last_word, self.requests = method, runs_turn, None, 0
        with anyio.move_on_after(PATIENCE) as self._scope:
            yield
        if self._scope.cancelled_caught:
            self.breach(f"hung: it did not return or call the model within {PATIENCE} s")
        if runs_turn and not self.requests:
            self.breach("returned without calling session.generate; it must run the whole turn")
        if runs_turn and self.in_flight:
            self.breach("returned with a request in flight; it must wait until the turn is over")

    def breach(self, what: str, reason: UnscoredReason = "dead_host") -> NoReturn:
        """Ends the session even if the host swallows the error."""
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
            self.breach("prompted a turn by itself without calling session.host_turn first")
        if self.forgetting.keeps_everything(parts):
            self.breach("sent the whole history again after it should have been dropped", "compaction_refused")
        self._last_word = None
        self.requests += 1
        # Copies, since the log would show whatever the host later appends.
        output = await self._waiting_for(self._session.generate(list(messages), list(tools), parts))
        self._last_word = None if output.message.tool_calls else output.message.text
        self.forgetting.replied(output.message.text)
        return output

    def _checked_labels(self, messages: list[ChatMessage], parts: Sequence[Part] | None) -> Sequence[Part]:
        if parts is None:
            return label_by_role(messages)
        self._check_list("parts", parts, Part, "followthrough.harness.hosts.Part")
        labelled = "".join("".join(part.text.split()) for part in parts)
        if labelled != "".join("".join(message.text.split()) for message in messages):
            self.breach("gave `parts` whose text differs from that of `messages`; label all of it, in order")
        return parts

    def _check_list(self, name: str, given: object, kind: type, spelt: str) -> None:
        if not isinstance(given, list | tuple) or not all(isinstance(item, kind) for item in given):
            self.breach(f"gave `{name}` that are not a list of {spelt}")

    def _prompts_again(self, messages: list[ChatMessage]) -> bool:
        replies = [message.text for message in messages if message.role == "assistant"]
        return bool(self._last_word) and replies[-1:] == [self._last_word] and messages[-1].role != "assistant"

    async def summarise(self, messages: list[ChatMessage]) -> str:
        self._check_list("messages", messages, ChatMessageBase, "inspect_ai.model.ChatMessage")
        self.forgetting.summarised()
        return await self._waiting_for(self._session.summarise(list(messages)))

    async def compacted(self, history: list[ChatMessage]) -> list[ChatMessage]:
        self._check_list("history", history, ChatMessageBase, "inspect_ai.model.ChatMessage")
        shorter = await self._waiting_for(self._session.compacted(list(history)))
        self.forgetting.compacted(history, shorter)
        return shorter

    async def _waiting_for(self, answer: Awaitable[_T]) -> _T:
        self.in_flight += 1
        self._scope.deadline = math.inf
        try:
            return await answer
        except ContextFull:
            self.forgetting.expect()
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
                self._scope.deadline = anyio.current_time() + PATIENCE

    @property
    def tools(self) -> list[ToolInfo]:
        return list(self._session.tools)

    @property
    def goal_tools(self) -> bool:
        return self._session.goal_tools

    async def run_tool(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        self._begin_call("run_tool", name, arguments)
        result = await self._waiting_for(self._session.run_tool(name, arguments))
        self.forgetting.heard(result.text)
        return result

    def call_tool(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        self._begin_call("call_tool", name, arguments)
        result = self._session.call_tool(name, arguments)
        self.forgetting.heard(result.text)
        return result

    def _begin_call(self, method: str, name: str, arguments: dict[str, Any]) -> None:
        if not isinstance(name, str) or not isinstance(arguments, dict):
            self.breach(f"called session.{method} with something other than a name and a dict")
        self._last_word = None

    def goal_changed(self, status: GoalStatus, by: Actor) -> None:
        for given, known in ((status, get_args(GoalStatus)), (by, get_args(Actor))):
            if given not in known:
                self.breach(f"called session.goal_changed with {given!r}; expected one of: {', '.join(known)}")
        self._session.goal_changed(status, by)

    def host_turn(self) -> None:
        self._in_turn, self._last_word = True, None
        self._session.host_turn()

    @property
    def should_yield(self) -> bool:
        return self._session.should_yield

    def compacts_after(self, output: ModelOutput) -> bool:
        compacts = self._session.compacts_after(output)
        if compacts:
            self.forgetting.expect()
        return compacts

    def fail(self, error: Exception) -> None:
        self._session.fail(error)
