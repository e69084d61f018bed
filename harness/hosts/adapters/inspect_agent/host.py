"""One session on an Inspect agent.

An Inspect agent runs once, from a list of messages to an answer. So it is run again for each of the user's turns, on
the history that the turn before left.
"""

from collections.abc import Callable, Sequence
from typing import Any, cast

from inspect_ai.agent import Agent, AgentState
from inspect_ai.model import ChatMessage, ChatMessageUser
from inspect_ai.tool import Tool, ToolDef, ToolError, ToolInfo
from inspect_ai.util import LimitExceededError

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.adapters import AGENT_FEATURES, PLAIN_WORD_FEATURES
from followthrough.harness.hosts.adapters.inspect_agent.responder import InspectResponder
from followthrough.harness.hosts.guard import HANG_SECONDS, describe_error
from followthrough.harness.models.redirection import model_calls_sent_to, some_default_model
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.file_format import Command, RestartFrom, Strategy, Via
from followthrough.harness.session.protocol import IN_PLAIN_WORDS, RequestDropped, Session, start_message
from followthrough.harness.session.session import RecordingSession
from followthrough.harness.trace.trace import COMPACTED_HERE
from followthrough.harness.trace.unscored import Unscorable


class InspectAgentHost:
    """Plays a session on an Inspect agent, whose model calls go to an `InspectResponder`."""

    supports = AGENT_FEATURES | PLAIN_WORD_FEATURES

    def __init__(self, make_agent: Callable[[list[Tool]], Agent], allow_tools: Sequence[str], nudge: Nudge) -> None:
        """The nudge is not used here: the agent runs unchanged, and the session adds the nudge to its requests."""
        self._make_agent, self._allow_tools = make_agent, allow_tools
        self._history: list[ChatMessage] = []
        self._first_message: ChatMessageUser | None = None

    async def open(self, session: Session) -> None:
        self._session = cast(RecordingSession, session)
        self._session.gateway_support.use_goal_commands({})
        self._responder = InspectResponder(self._session, self._allow_tools)
        self._start_agent()

    async def close(self) -> None:
        """Nothing is left running between turns."""

    async def start_goal(self, objective: str, via: Via, budget: int | None) -> None:
        await self.send(start_message({}, objective, via))

    async def command(self, command: Command) -> None:
        await self.send(IN_PLAIN_WORDS[command])

    async def send(self, text: str) -> None:
        responder = self._responder
        # Inspect's strategies keep the sample's input word for word. Here that is the session's first message.
        message = ChatMessageUser(content=text, source=None if self._first_message else "input")
        self._first_message = self._first_message or message
        self._history.append(message)
        responder.begin_turn(text)
        await self._run_agent()
        while responder.compaction_is_due:
            # The agent gave up at the context-length error, where `react` would have compacted and gone on.
            await self._compact_between_runs()
            await self._run_agent()
        if not responder.agent_requests:
            advice = "it must pass the tools that it is given to get_model().generate()"
            raise Unscorable("unsupported", f"the agent ended its turn without offering the model a tool; {advice}")

    async def compact(self, strategy: Strategy) -> None:
        await self._compact_between_runs()

    async def restart(self, source: RestartFrom) -> None:
        self._start_agent()

    async def abort(self) -> None:
        """The runner's cancellation has ended the agent's run already."""

    async def crash(self) -> None:
        self._start_agent()

    def _start_agent(self) -> None:
        """Make a new agent. The history lasts, and whatever the old agent held in its own variables does not."""
        try:
            with some_default_model():
                self._agent = self._make_agent([_as_tool(self._session, info) for info in self._session.tools])
        except InputError as error:
            raise Unscorable("dead_host", str(error)) from None
        except (Exception, SystemExit) as error:  # noqa: BLE001
            raise Unscorable("dead_host", f"making the agent raised {describe_error(error)}") from None

    async def _compact_between_runs(self) -> None:
        """Run the agent as if its context were full, and stop it at its first request after it has compacted."""
        # Inspect's strategies drop a reply that stands last, and providers refuse one.
        closing = ChatMessageUser(content=COMPACTED_HERE)
        if not self._history or self._history[-1].role == "assistant":
            self._history.append(closing)
        with self._responder.compacting_only(self._history[-1]):
            await self._run_agent()
        if self._responder.compaction_is_due:
            raise Unscorable(
                "compaction_refused",
                "the agent did not compact at a high count of tokens or a context-length error; "
                "give it a strategy, as in react(tools=tools, compaction=CompactionSummary())",
            )
        self._history = [message for message in self._history if message.id != closing.id]

    async def _run_agent(self) -> None:
        """Run the agent on the history, and keep the history that it leaves, however the run ends."""
        responder, returned = self._responder, None
        try:
            with responder.agent_run(), some_default_model(), model_calls_sent_to(responder):
                returned = (await self._agent(AgentState(messages=list(self._history)))).messages
        except (Unscorable, LimitExceededError, RequestDropped):
            raise
        except NotImplementedError as error:
            # Such as a provider's lack of native compaction, which playing the session again would not mend.
            raise Unscorable("unsupported", f"the agent raised {describe_error(error)}") from None
        except (Exception, SystemExit) as error:  # noqa: BLE001
            raise Unscorable("dead_host", f"the agent raised {describe_error(error)}") from None
        finally:
            self._keep_history(returned)
        if responder.has_hung:
            raise Unscorable("dead_host", f"the agent hung: it did not finish or call the model for {HANG_SECONDS} s")
        await responder.record_own_calls(self._history)

    def _keep_history(self, returned: list[ChatMessage] | None) -> None:
        """Set the history for the next run. `returned` is the agent's messages, if it ran to its end."""
        responder = self._responder
        if responder.last_request is None:
            return
        if returned is None or responder.compaction_is_due:
            history = responder.last_request
        elif responder.has_compacted_in_run:
            # Inspect's compaction shortens only the requests. The agent's messages still hold all that was removed.
            last_reply = max(
                (at for at, each in enumerate(returned) if each.role == "assistant"), default=len(returned)
            )
            history = [*responder.last_request, *returned[last_reply:]]
        else:
            history = returned
        # The agent adds its system prompt again in each run.
        start = next((at for at, message in enumerate(history) if message.role != "system"), len(history))
        self._history = self._with_first_message_apart(list(history[start:]))

    def _with_first_message_apart(self, history: list[ChatMessage]) -> list[ChatMessage]:
        """Undo the joining of the first message and a summary, which Inspect does for providers such as Anthropic.

        Otherwise the next run would take both for a summary, and would no longer keep the first message.
        """
        first, joined = self._first_message, history[0] if history else None
        if not (first and joined and "combined_from" in (joined.metadata or {}) and joined.text.startswith(first.text)):
            return history
        rest = ChatMessageUser(content=joined.text.removeprefix(first.text).lstrip("\n"), metadata=joined.metadata)
        return [first, rest, *history[1:]]


def _as_tool(session: Session, info: ToolInfo) -> Tool:
    """Make an Inspect tool of one of the scenario's."""

    async def execute(**kwargs: Any) -> str:
        result = await session.run_tool(info.name, kwargs)
        if result.is_error:
            raise ToolError(result.text.removeprefix("Error: "))
        return result.text

    return ToolDef(execute, info.name, info.description, info.parameters).as_tool()
