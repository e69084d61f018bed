"""Who answers a session's requests: the model under test, or until the first disruption a stand-in."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from inspect_ai.model import ChatMessage, ContentReasoning, Model, ModelOutput
from inspect_ai.tool import ToolInfo

from followthrough.harness.models.model_call import ask
from followthrough.harness.trace.trace import Reply

Respond = Callable[[list[ChatMessage], list[ToolInfo]], Awaitable[ModelOutput]]
StandIn = Callable[[list[ChatMessage], list[ToolInfo]], Awaitable[ModelOutput | None]]
"""It hands over early by giving None."""


@dataclass
class Agent:
    model: Model
    respond: Respond
    stand_in: StandIn | None = None
    for_summary: Callable[[list[ChatMessage]], list[ChatMessage]] = list
    """Makes a history fit for this model to summarise."""

    def take_over(self) -> None:
        self.stand_in = None

    async def answer(self, messages: list[ChatMessage], tools: list[ToolInfo]) -> tuple[ModelOutput, Reply]:
        output = await self.stand_in(messages, tools) if self.stand_in else None
        if output is None:
            self.take_over()
            output = await ask(lambda: self.respond(messages, tools))
        return output, as_reply(output, stand_in=self.stand_in is not None)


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
