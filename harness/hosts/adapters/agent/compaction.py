"""Lead an agent to compact, and keep track of whether it has."""

from collections import deque
from collections.abc import Iterable
from typing import Literal

from inspect_ai.model import ChatMessage, ChatMessageUser, ModelOutput

from followthrough.harness.hosts.adapters.agent import filler
from followthrough.harness.hosts.adapters.agent.conversation import ConversationTracker
from followthrough.harness.hosts.adapters.agent.profile import AgentProfile
from followthrough.harness.session.protocol import ContextFull
from followthrough.harness.trace.trace import CHARS_PER_TOKEN
from followthrough.harness.trace.unscored import Unscorable

Trigger = Literal["fill", "report", "report at the end", "overflow"]
"""A made-up reply that moves an agent towards compacting: more output, a high count of tokens, or an error.

The count comes with a call, or with the reply that ends the turn.
"""

MORE_FILLER = (
    "turn its compaction on, and if it counts tokens itself or keeps its latest messages whole, "
    "lower that setting or raise `compaction.filler` in a profile"
)


class CompactionTracker:
    """The state of the compaction that the script has asked for.

    idle     no compaction is due. `begin` leads to "awaited".
    awaited  the agent's requests get triggers for replies. A summary, or a filler request that lacks history, leads
             to "seen".
    seen     the agent seems to have compacted. If its next request still has the history, it is back to "awaited".

    From any state, a request that reaches the model leads to "idle".
    """

    def __init__(self, conversation: ConversationTracker, profile: AgentProfile) -> None:
        self.state: Literal["idle", "awaited", "seen"] = "idle"
        self.is_filler_turn = False
        self._conversation, self._settings = conversation, profile.compaction
        self._triggers: deque[Trigger] = deque()
        self._reported = 0
        """The count of tokens that the last trigger claimed."""
        self._left_by_earlier: list[ChatMessage] | None = None
        """The history that an earlier compaction left, until the agent's next request to the model."""
        self._follows_summary = False
        self._awaits_retry = False
        """A turn of the user's met a context-length error, and the agent has sent no request of its own since."""

    def begin(self) -> None:
        """Note that the agent is now expected to compact."""
        summaries = self._conversation.summaries
        # The agent may have compacted by itself as its last turn ended.
        self._follows_summary = bool(summaries)
        if self.state == "seen" or summaries:
            self._left_by_earlier = [ChatMessageUser(content=text) for text in summaries]
        self.state = "awaited"
        self._conversation.put_summaries_by()

    def begin_within_turn(self) -> None:
        """Begin a compaction in the middle of one of the user's turns."""
        self.begin()
        fills = self._fills()
        self._triggers = deque([*fills[:-1], "report", "overflow"] if self._settings.usage else [*fills, "overflow"])

    def turns(self) -> list[tuple[str, list[Trigger]]]:
        """Return the turns that make the agent compact between two of the user's: what is typed, and the replies.

        An agent may compact in another way inside a turn, so it first learns that it is full as a turn ends.
        """
        settings, fills = self._settings, self._fills()
        if settings.command:
            return [(filler.WORD, fills), (settings.command, [])] if fills else [(settings.command, [])]
        if settings.usage:
            return [(filler.WORD, [*fills, "report at the end"]), (filler.WORD, ["report", "overflow"])]
        return [(filler.WORD, fills), (filler.WORD, ["overflow"])] if fills else [(filler.WORD, ["overflow"])]

    def _fills(self) -> list[Trigger]:
        return ["fill"] * -(-self._settings.filler // filler.RESULT_TOKENS)

    def begin_turn(self, triggers: Iterable[Trigger] | None) -> None:
        """With `triggers` the turn is one of filler, which they answer in place of the model."""
        self.is_filler_turn, self._triggers = triggers is not None, deque(triggers or ())

    @property
    def history(self) -> list[ChatMessage]:
        """What a summary that is asked for now has to cover."""
        return self._conversation.messages if self._left_by_earlier is None else self._left_by_earlier

    def summary_written(self, text: str, request: list[ChatMessage]) -> int:
        """Note a summary, and return the count of tokens to report as read.

        Some agents compare this count with the one reported before, to work out what the summary saved.
        """
        self._conversation.summaries.append(text)
        if self.state == "awaited":
            self.state = "seen"
        read, self._reported = self._reported or _tokens(request), 0
        return read

    def check_failed_turn(self, messages: list[ChatMessage]) -> None:
        """Some agents store only the turns that end well. History that is lost in that way is no compaction."""
        gave_up, self._awaits_retry = self._awaits_retry and self.is_filler_turn, False
        if gave_up and not self._conversation.summaries and self._conversation.lacks_last_turn(messages):
            detail = "the agent gave up at a context-length error, and dropped that turn without compacting"
            raise Unscorable("compaction_refused", f"{detail}; {MORE_FILLER}")

    def filler_request(self, messages: list[ChatMessage]) -> None:
        """Note a request of the agent's own in a turn of filler."""
        if self._left_by_earlier is not None:
            self._left_by_earlier = messages
        # Straight after another compaction, missing history does not show that this one has happened.
        if not self._follows_summary:
            # An agent may write summaries in the background, and apply them only once its context is full.
            self.state = "seen" if self._conversation.has_lost_history(messages) else "awaited"

    def history_was_kept(self) -> None:
        """Note that a compaction is due and a real request still holds all the history."""
        if self.state == "seen" and not self._triggers:
            did = "asked for a summary" if self._conversation.summaries else "shortened one request"
            raise Unscorable("compaction_refused", f"the agent {did}, and then kept its history")
        self.state = "awaited"

    def reached_model(self) -> None:
        self.state, self._left_by_earlier = "idle", None

    def next_trigger(self, request: list[ChatMessage], has_plan_tool: bool) -> ModelOutput:
        """Answer with the next trigger, or end the turn once the agent has compacted or none is left."""
        if self.state == "seen":
            return filler.final_reply()
        while self._triggers:
            trigger = self._triggers.popleft()
            if trigger == "overflow":
                self._awaits_retry = not self.is_filler_turn
                raise ContextFull
            self._reported = self._settings.usage if trigger != "fill" else 0
            if has_plan_tool and trigger != "report at the end":
                return filler.tool_call(self._reported or _tokens(request))
        return filler.final_reply(self._reported)


def _tokens(messages: list[ChatMessage]) -> int:
    return sum(len(message.text) for message in messages) // CHARS_PER_TOKEN
