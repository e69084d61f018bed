"""Send a host's requests in a form that the provider takes, changing nothing that the agent is told."""

import re
from collections.abc import Sequence

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ContentReasoning, Model, ModelOutput
from inspect_ai.tool import ToolInfo

from followthrough.harness.models.model_call import generate, provider_words
from followthrough.harness.trace.prefix import shared_start

NO_REPLY = "(no reply)"

_ROLE_ORDER = re.compile(r"role '?user'? after role '?tool", re.IGNORECASE)


def with_replies_between(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Mistral's models refuse a user's message straight after a tool result."""
    spaced: list[ChatMessage] = []
    for message in messages:
        if message.role == "user" and spaced and spaced[-1].role == "tool":
            spaced.append(ChatMessageAssistant(id=f"{spaced[-1].id}-reply", content=NO_REPLY))
        spaced.append(message)
    return spaced


def without_signed_thinking(model: Model, messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """For a request that begins otherwise than the conversation did."""
    return [without_thinking(message) for message in messages] if _signs_thinking(model) else list(messages)


class Sender:
    """Sends the requests of one conversation, in order.

    Claude's thinking is signed for all that stood before it, and some platforms answer 400 once that has changed.
    So thinking is left out from a host's first edit on. Other providers want a call's reasoning kept in any case.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._signs_thinking = _signs_thinking(model)
        self._needs_replies_between = False
        self._sent: list[ChatMessage] = []
        self._tools: list[ToolInfo] = []
        self._outdated: set[tuple[str | None, str]] = set()

    async def __call__(self, messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
        if self._signs_thinking:
            messages = self._without_outdated_thinking(messages, tools)
        if not self._needs_replies_between:
            try:
                return await generate(self._model, messages, tools)
            except Exception as error:
                # A real host's order of messages stands unless it is refused: a model's name does not tell.
                if not _ROLE_ORDER.search(provider_words(error)):
                    raise
                self._needs_replies_between = True
        return await generate(self._model, with_replies_between(messages), tools)

    def _without_outdated_thinking(self, messages: list[ChatMessage], tools: list[ToolInfo]) -> list[ChatMessage]:
        unchanged = shared_start(self._sent, messages) if tools == self._tools else 0
        if not self._sent or unchanged < len(self._sent):
            self._outdated.update(_key(thought) for message in messages[unchanged:] for thought in _thinking(message))
        self._sent, self._tools = list(messages), list(tools)
        return [
            message if self._outdated.isdisjoint(map(_key, _thinking(message))) else without_thinking(message)
            for message in messages
        ]


def _signs_thinking(model: Model) -> bool:
    return "claude" in model.name.lower() or str(model).startswith("anthropic/")


def without_thinking(message: ChatMessage) -> ChatMessage:
    if not _thinking(message):
        return message
    rest = [content for content in message.content_list if not isinstance(content, ContentReasoning)]
    return message.model_copy(update={"id": f"{message.id}-unsigned", "content": rest or ""})


def _thinking(message: ChatMessage) -> list[ContentReasoning]:
    contents = [] if isinstance(message.content, str) else message.content
    return [content for content in contents if isinstance(content, ContentReasoning)]


def _key(thought: ContentReasoning) -> tuple[str | None, str]:
    return thought.signature, thought.reasoning
