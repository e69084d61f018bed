"""Write requests to the trace, and keep the session as one readable conversation."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageSystem, ContentReasoning, ModelOutput

from followthrough.harness.trace.recap import receipt
from followthrough.harness.trace.trace import Call, Part, Region, Reply, Request, Trace

_ROLE_REGIONS: dict[str, Region] = {"system": "system", "tool": "result"}
# Cline, smolagents and OpenHands take the model's last words from an argument of a tool of their own.
_SPOKEN_ARGUMENTS = {"attempt_completion": "result", "final_answer": "answer", "finish": "message"}


@lru_cache(maxsize=8192)
def part(region: Region, text: str, nudge: bool = False) -> Part:
    """Return a `Part`. Equal ones are shared, since nearly every part recurs in each later request."""
    return Part(region=region, text=text, nudge=nudge)


def label_by_role(messages: Sequence[ChatMessage]) -> list[Part]:
    """Label each message by its `metadata["region"]`, or else by its role."""
    return [
        part((message.metadata or {}).get("region") or _ROLE_REGIONS.get(message.role, "history"), text)
        for message in messages
        if (text := message.text)
    ]


def words_to_user(message: ChatMessageAssistant, host_tools: Collection[str]) -> str:
    """Return what the user reads of a reply: its text, and what it hands to the host as its final answer."""
    calls = (call for call in message.tool_calls or [] if call.function in host_tools)
    spoken = (call.arguments.get(_SPOKEN_ARGUMENTS.get(call.function, "")) for call in calls)
    return "\n\n".join(str(words) for words in (message.text, *spoken) if words not in (None, ""))


def as_reply(output: ModelOutput, stand_in: bool = False) -> Reply:
    """Return the trace's record of a model's output."""
    reply = Reply(text=output.message.text, stop_reason=output.stop_reason, stand_in=stand_in)
    if output.stop_reason == "max_tokens" and not reply.text.strip():
        thoughts = (part for part in output.message.content_list if isinstance(part, ContentReasoning))
        reply.cut_off_reasoning = "\n".join(part.reasoning for part in thoughts if not part.redacted)
    if usage := output.usage:
        cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
        reply.input_tokens, reply.output_tokens = usage.input_tokens + cached, usage.output_tokens
        if cached or usage.input_tokens_cache_read is not None:
            reply.cached_tokens = usage.input_tokens_cache_read or 0
    return reply


class Recorder:
    """Records the requests of one session. `conversation` is what `inspect view` shows of it."""

    def __init__(self, trace: Trace) -> None:
        self.conversation: list[ChatMessage] = []
        self._trace = trace
        self._part_indexes: dict[tuple[str, str, bool], int] = {}
        self._previous: list[int] = []
        self._unshown: dict[int, Call] = {}
        self._appended_since_reply: set[tuple[Any, ...]] = set()
        self._preamble: set[tuple[Any, ...]] = set()

    @property
    def previous_parts(self) -> list[Part]:
        """The parts of the last request that was recorded."""
        return [self._trace.parts[index] for index in self._previous]

    def record_request(self, messages: Sequence[ChatMessage], parts: Sequence[Part]) -> Request:
        """Add a request to the trace, as its difference from the one before."""
        indexes = [self._index(part) for part in parts]
        pairs = enumerate(zip(indexes, self._previous, strict=False))
        keep = next((at for at, (new, old) in pairs if new != old), min(len(indexes), len(self._previous)))
        request = Request(keep=keep, add=indexes[keep:])
        self._trace.events.append(request)
        self._previous = indexes
        self.append_new_messages(messages)
        return request

    def _index(self, part: Part) -> int:
        key = (part.region, part.text, part.nudge)
        if key not in self._part_indexes:
            self._part_indexes[key] = len(self._trace.parts)
            self._trace.parts.append(part)
        return self._part_indexes[key]

    def watch_for_result(self, call: Call) -> None:
        """Start watching for the request that shows this call's result. The call must be the trace's latest event."""
        self._unshown[len(self._trace.events) - 1] = call

    def note_results_shown(self, request: Request, messages: Sequence[ChatMessage]) -> None:
        """Note on the request which of the watched calls it shows for the first time."""
        for index, call in list(self._unshown.items()):
            if _shows(messages, call):
                request.shows.append(index)
                del self._unshown[index]

    def append_reply(self, message: ChatMessage) -> None:
        """Add the model's reply to the conversation."""
        self.conversation.append(message)
        self._appended_since_reply.clear()

    def narrate(self, text: str) -> None:
        """Add a note for people to the conversation. No model sees it."""
        self.conversation.append(ChatMessageSystem(content=f"[followthrough] {text}", metadata={"narration": True}))

    def append_new_messages(self, messages: Sequence[ChatMessage]) -> None:
        """Add to the conversation what follows the model's last reply, and any changed system prompt or snapshot."""
        tail = next((at + 1 for at in range(len(messages) - 1, -1, -1) if messages[at].role == "assistant"), 0)
        preamble: set[tuple[Any, ...]] = set()
        for at, message in enumerate(messages):
            is_preamble = message.role == "system" or (message.metadata or {}).get("region") == "snapshot"
            if is_preamble or at >= tail:
                key = (message.role, getattr(message, "tool_call_id", None), message.text)
                if key not in (self._preamble if is_preamble else self._appended_since_reply):
                    self.conversation.append(message)
                (preamble if is_preamble else self._appended_since_reply).add(key)
        self._preamble = preamble


def _shows(messages: Sequence[ChatMessage], call: Call) -> bool:
    """Whether the request holds the call with its result, or a summary that lists it."""
    listed = receipt(call.tool, call.args)
    answered = set()
    for message in reversed(messages):
        if listed in message.text:
            return True
        if message.role == "tool" and call.result.strip() in message.text:
            answered.add(message.tool_call_id)
        elif message.role == "assistant":
            for made in message.tool_calls or []:
                if made.id in answered and made.function == call.tool and _same_arguments(made.arguments, call.args):
                    return True
    return False


def _same_arguments(given: dict[str, Any], typed: dict[str, Any]) -> bool:
    return all(
        given.get(name) == value or str(given.get(name)).lower() == str(value).lower() for name, value in typed.items()
    )
