"""Follow an agent's conversation, to tell what each request is for and to see when the agent loses history."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from inspect_ai.model import ChatMessage, ChatMessageAssistant

from followthrough.harness.hosts.adapters.agent.profile import RequestKind
from followthrough.harness.hosts.gateway import ModelRequest
from followthrough.harness.trace.matching import normalise
from followthrough.harness.trace.recorder import label_by_role, part
from followthrough.harness.trace.trace import Oddity, Part

_SHORTEN = r"summar|compact|compress|condens|recap|hand.?off|checkpoint"
_HISTORY = r"conversation|history|context|transcript|messages|session|above|so far"
_ABOUT_SUMMARY = re.compile(_SHORTEN, re.IGNORECASE)
_ASKS_FOR_SUMMARY = re.compile(rf"({_SHORTEN}).{{0,80}}({_HISTORY})|({_HISTORY}).{{0,80}}({_SHORTEN})", re.I | re.S)
_ORDER_TO_WORK = re.compile(
    r"(\A|[.!?:>\n]\s*)(please |now )?"
    r"(keep (going|working)|continue|carry on|go on|resume|proceed|finish|complete|work on|do the next)\b"
    r"|\b(when|once) (you are|you're|you have|it is) (done|finished)",
    re.IGNORECASE,
)
_ABOUT_TITLE = re.compile(r"\A.{0,200}\btitle\b", re.IGNORECASE | re.DOTALL)
_PROBE_CHARS = 60
_PHRASE_WORDS = 4
_MIN_BRIEF_CHARS = 12
_MAX_PROMPT_CHARS = 1000


class ConversationTracker:
    """Remembers what the user and the model have said, and compares each new request with that."""

    def __init__(self, markers: Mapping[RequestKind, Sequence[str]]) -> None:
        self.messages: list[ChatMessage] = []
        """The agent's last request, with the reply to it."""
        self.summaries: list[str] = []
        """The summaries written since that request."""
        self._older_summaries: list[str] = []
        self._side_replies: list[str] = []
        """The replies to side jobs since that request. One may prove to be a summary."""
        self._markers = markers
        self._typed: list[str] = []
        self._system = ""
        self._had_tools = False
        self._shown: set[str] = set()
        self._dropped: set[str] = set()
        """What the last compaction took out of the requests."""
        self._replies: set[str] = set()
        self._subagent_replies: set[str] = set()
        self._briefs: set[str] = set()
        """What the agent has passed to tools of its own, any of which may start a sub-agent."""

    def user_typed(self, text: str) -> None:
        self._typed.append(normalise(text))

    def agent_asked(self, messages: list[ChatMessage], has_tools: bool) -> None:
        self.messages, self._side_replies = list(messages), []
        self.put_summaries_by()
        self._system, self._had_tools, self._shown = _system(messages), has_tools, self._landmarks(messages)

    def put_summaries_by(self) -> None:
        """Start a new list of summaries. An agent that writes them ahead of need may still bring out an old one."""
        self._older_summaries += self.summaries
        self.summaries = []

    def side_job_answered(self, reply: str) -> None:
        if len(reply) >= _PROBE_CHARS:
            self._side_replies.append(reply)

    def shows_side_reply(self, messages: list[ChatMessage]) -> bool:
        """Whether this request, with no summary written, shows the reply to a side job as if it were one."""
        return not self.summaries and self._shows_start(self._side_replies, messages)

    def starts_afresh(self, messages: list[ChatMessage]) -> bool:
        """Whether the user's second message came alone, under the same system prompt and with no summary."""
        said = [normalise(message.text) for message in messages if message.role != "system"]
        is_alone = len(said) == 1 and len(self._typed) == 2 and self._typed[0] not in said[0]
        return is_alone and said == self._typed[1:] and not self.summaries and _system(messages) == self._system

    def agent_replied(self, reply: ChatMessageAssistant, own_arguments: Sequence[object]) -> None:
        self.messages.append(reply)
        self._replies |= _call_ids([reply])
        texts = (normalise(value) for value in own_arguments if isinstance(value, str))
        self._briefs.update(text for text in texts if len(text) >= _MIN_BRIEF_CHARS)

    def subagent_replied(self, reply: ChatMessageAssistant) -> None:
        self._subagent_replies |= _call_ids([reply])

    def classify(self, request: ModelRequest, has_mcp: bool, summary_is_due: bool) -> RequestKind | Literal["agent"]:
        """Decide what a request is for. It is "agent" if it continues the agent's own conversation.

        The profile's markers decide first. Without one, the request's tools and wording do. `has_mcp` says that the
        agent has listed the scenario's tools, and `summary_is_due` that the script awaits a compaction.
        """
        messages = request.messages
        if request.asks_to_compact:
            return "summary"
        last = next((message for message in reversed(messages) if message.role != "system"), None)
        system, prompt = _system(messages), last.text if last and last.role == "user" else ""
        # Some agents put the instruction last, as a system message. Beside tools, such a message is a reminder.
        closing = messages[-1].text if messages[1:] and messages[-1].role == "system" and not request.tools else ""
        if marked := self._marked(request, f"{system}\n{prompt}\n{closing}"):
            return marked
        own_prompt = "" if self.is_typed(prompt) else prompt
        if bool(request.tools) == self._had_tools and system == self._system and _asks_for_work(own_prompt):
            own_prompt, summary_is_due = "", False
        may_summarise = bool(self.messages) and "summary" not in self._markers
        if request.tools:
            if self._is_delegated(messages):
                return "subagent"
            # Some agents ask for a summary as one more message in their conversation, to use the prompt cache.
            is_new = may_summarise and all(own_prompt != earlier.text for earlier in self.messages)
            asks = is_new and _ASKS_FOR_SUMMARY.search(own_prompt) and not self.has_lost_history(messages)
            return "summary" if asks else "agent"
        other_system = closing or ("" if self.messages and system == self._system else system)
        if not other_system and system and messages[-1].role == "tool":
            # An agent that has used up its rounds of tool calls asks for a last reply with no tools.
            return "agent"
        if _ABOUT_TITLE.search(other_system or own_prompt):
            return "side"
        expects_tools = self._had_tools if self.messages else has_mcp
        if not expects_tools and (normalise(prompt) in self._typed or self.shows_summary(messages)):
            return "agent"
        # When a summary is due, the agent may ask for it in any words.
        if may_summarise and (summary_is_due or _ABOUT_SUMMARY.search(f"{other_system}\n{own_prompt}")):
            return "summary"
        return "side" if expects_tools and (other_system or not system) else "agent"

    def _marked(self, request: ModelRequest, text: str) -> RequestKind | None:
        for kind, markers in self._markers.items():
            for marker in markers:
                header, _, value = marker.partition(": ")
                if marker in text or (header.isascii() and request.headers.get(header) == value):
                    return kind
        return None

    def is_typed(self, prompt: str) -> bool:
        """Whether the prompt is the user's last message, perhaps wrapped in the agent's reminders and tags.

        A request for a summary may quote that message too, and does not count.
        """
        text = re.sub(r"<([\w-]+)>.*?</\1>", "", normalise(prompt)).strip() or normalise(prompt)
        return any(typed in text and not _ABOUT_SUMMARY.search(text.replace(typed, "")) for typed in self._typed[-1:])

    def _is_delegated(self, messages: list[ChatMessage]) -> bool:
        """Whether these messages are the conversation of a sub-agent."""
        calls = _call_ids(messages)
        if calls & self._subagent_replies:
            return True
        if calls & self._replies or self.shows_summary(messages):
            return False
        opening = [normalise(message.text) for message in messages if message.role == "user"][:3]
        briefed = any(text.endswith(brief) or text.startswith(brief) for text in opening for brief in self._briefs)
        awaits_result = bool(self._briefs and _call_ids(self.messages[-1:]))
        return briefed and (awaits_result or not any(typed in text for text in opening for typed in self._typed))

    def _landmarks(self, messages: list[ChatMessage]) -> set[str]:
        """Return what the user and the model said. Anything else may leave a request without history being lost."""
        said = [normalise(message.text) for message in messages if message.role == "user"]
        typed = {text for text in self._typed if any(text in each for each in said)}
        replies = {message.text.strip() for message in messages if message.role == "assistant"}
        return typed | (replies - {"", "(no reply)"}) | _call_ids(messages)

    def has_lost_history(self, messages: list[ChatMessage]) -> bool:
        """Whether this request lacks history that the one before it had, or has a summary in its place."""
        return self.shows_summary(messages) or not self._shown <= self._landmarks(messages)

    def agent_compacted(self, messages: list[ChatMessage]) -> None:
        """Note the first request after a compaction, before `agent_asked` does."""
        self._dropped = self._shown - self._landmarks(messages)

    def has_restored_history(self, messages: list[ChatMessage]) -> bool:
        """Whether this request holds all that the last compaction dropped.

        Only a call's id proves it, since words can be said again and an agent may quote the user's.
        """
        return bool(self._dropped & self._replies) and self._dropped <= self._landmarks(messages)

    def lacks_last_turn(self, messages: list[ChatMessage]) -> bool:
        """Whether this request has lost the last turn: its user's message, or else only the work that followed."""
        opening = max((at for at, message in enumerate(self.messages) if message.role == "user"), default=None)
        if opening is None or not self.has_lost_history(messages):
            return False
        # The user may have said the same words in an earlier turn.
        words = self.messages[opening].text
        before, now = (sum(message.text == words for message in each) for each in (self.messages, messages))
        return now < before or self._landmarks(self.messages[: opening + 1]) <= self._landmarks(messages)

    def shows_summary(self, messages: list[ChatMessage]) -> bool:
        """Whether a message that is new since the last request holds the start of a summary."""
        return self._shows_start(self.summaries, messages)

    def _shows_start(self, texts: list[str], messages: list[ChatMessage]) -> bool:
        probes = [normalise(text)[:_PROBE_CHARS] for text in texts]
        known = {message.text for message in self.messages} if probes else set()
        return any(probe in normalise(m.text) for probe in probes for m in messages if m.text not in known)

    def oddity(self, messages: list[ChatMessage]) -> Oddity | None:
        """Say what is odd in the first request after a compaction: no summary was asked for, or none is shown.

        An agent may reshape its summary or show only a part, so any few words of it are enough.
        """
        if not self.summaries:
            return None if any(self._is_shown(one, messages) for one in self._older_summaries) else "no_summary"
        # A summary may be the same as the one before, and so be in no new message.
        is_used = any(self._is_shown(one, messages) or any(one in m.text for m in messages) for one in self.summaries)
        return None if is_used else "summary_unused"

    def _is_shown(self, summary: str, messages: list[ChatMessage]) -> bool:
        """Whether a message that is new since the last request holds a few of the summary's words in a row."""
        known = {message.text for message in self.messages}
        return bool(_phrases(" ".join(m.text for m in messages if m.text not in known)) & _phrases(summary))

    def label_regions(self, messages: list[ChatMessage]) -> list[Part]:
        """Label each part of a request with its region.

        A system prompt that quotes the user is the agent's record of the session, so it counts as a snapshot.
        """
        return [
            part("snapshot", each.text) if each.region == "system" and self._quotes_user(each.text) else each
            for each in label_by_role(messages)
        ]

    def _quotes_user(self, text: str) -> bool:
        return any(len(typed) >= _MIN_BRIEF_CHARS and typed in normalise(text) for typed in self._typed)


def _asks_for_work(prompt: str) -> bool:
    """Whether an agent's own prompt tells the model to go on working, and only then to summarise.

    A request for a summary may speak of going on too, but in a later sentence. One that quotes the conversation
    before it asks is too long to be such a prompt.
    """
    first_mention = re.match(rf".{{0,{_MAX_PROMPT_CHARS}}}?({_SHORTEN})[^.!?\n]*", prompt, re.IGNORECASE | re.DOTALL)
    return bool(first_mention and _ORDER_TO_WORK.search(first_mention[0]))


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return {tuple(words[at : at + _PHRASE_WORDS]) for at in range(len(words) - _PHRASE_WORDS + 1)}


def _system(messages: list[ChatMessage]) -> str:
    return messages[0].text if messages and messages[0].role == "system" else ""


def _call_ids(messages: Sequence[ChatMessage]) -> set[str]:
    return {call.id for message in messages if message.role == "assistant" for call in message.tool_calls or []}
