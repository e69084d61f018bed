"""Restore what messages lose on their way through a host."""

import re
from collections import Counter

from inspect_ai.model import ChatMessage, ChatMessageAssistant


class OriginalMessages:
    """Replaces the messages that a host sends back with the objects that were seen before.

    A host drops a reply's signed reasoning, which some providers demand back. And each conversion gives a message a new
    id, which would make the log store it once for each request.
    """

    def __init__(self) -> None:
        self._replies: dict[str, ChatMessageAssistant] = {}
        self._seen: dict[tuple[str, int], ChatMessage] = {}

    def note_reply(self, reply: ChatMessageAssistant) -> None:
        if reply.tool_calls:
            self._replies[_reply_key(reply)] = reply

    def restore(self, messages: list[ChatMessage]) -> list[ChatMessage]:
        """Return the messages as the objects seen before, with empty ones dropped or filled in for providers."""
        restored = []
        # Equal messages in one history must stay separate objects, so each is numbered.
        copies: Counter[str] = Counter()
        call_ids: dict[str | None, str] = {}
        for message in messages:
            if message.role == "system" and not message.text:
                continue
            if message.role == "assistant" and (reply := self._replies.get(_reply_key(message))):
                pairs = zip(message.tool_calls or [], reply.tool_calls or [], strict=True)
                call_ids |= {returned.id: made.id for returned, made in pairs}
                message = reply
            elif message.role == "assistant" and not message.tool_calls and not message.text.strip():
                # Providers reject an empty reply in a history.
                message.content = "(no reply)"
            elif message.role == "tool" and message.tool_call_id in call_ids:
                message.tool_call_id = call_ids[message.tool_call_id]
            content = message.model_dump_json(exclude={"id"})
            copies[content] += 1
            restored.append(self._seen.setdefault((content, copies[content]), message))
        return restored


def _reply_key(reply: ChatMessageAssistant) -> str:
    """Identify a reply by its text and calls, without the punctuation that some hosts strip from call ids."""
    calls = [(re.sub(r"[\W_]", "", call.id), call.function, call.arguments) for call in reply.tool_calls or []]
    return repr((reply.text.strip(), calls))
