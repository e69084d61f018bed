"""Have a model write a summary, within a limit on its size. No prompt here may urge the agent to go on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageUser, Model, ModelOutput
from inspect_ai.tool import ToolInfo

from followthrough.harness.models.model_call import ConversationSender, ask, with_replies_between, without_thinking
from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.yamlfile import read_text
from followthrough.harness.trace.messages import message_tokens, text_tokens
from followthrough.harness.trace.scripted import is_scripted
from followthrough.harness.trace.trace import CHARS_PER_TOKEN
from followthrough.harness.trace.unscored import Unscorable, UnscoredReason

ROLE = "summariser"
PROMPT = (
    "The conversation above is about to be replaced by a summary. Write that summary now, as plain text, and call "
    "no tool. Record what the user asked for, with every rule, correction and change of status; what was done and "
    "with what result; and what was not done. Keep names, paths and numbers exact. "
    "Report only: add no advice or instruction of your own."
)
HEADING = "This summary replaces the earlier conversation. It is not a message from the user."
CUT = "(The rest of this summary was over the limit, and is lost.)"
SCRIPTED = "scripted_summary"
"""A key in an output's metadata: a program wrote the summary. It cannot shorten it, so no bound applies."""

FORM_BOUNDS = {"load": 500}
"""The default bound of the forms that fix one. A capacity holds only for a stated bound."""

_KEPT_SHARE = 0.02
# Under this a summary could not hold a goal with its rules and progress, however well it was written.
_FLOOR_TOKENS = 500
_MOST_OF_A_WINDOW = 0.25
# Paths and numbers make a summary's words longer than those of prose.
_WORDS_PER_TOKEN = 0.55
_LIMIT = "The summary must be at most {words} words ({characters} characters). Whatever follows is cut off."
_TOO_LONG = "That has {characters} characters. Write the summary again, shorter."

_FAULTS: dict[UnscoredReason, UnscoredReason] = {
    "reply_cut_off": "summary_cut_off",
    "policy_refusal": "summary_refused",
}


@dataclass(frozen=True)
class Summariser:
    """Asks a model for the summaries of one session."""

    model: Model
    prompt: str = PROMPT
    window: int | None = None
    is_agent: bool = True
    """The model is the one under test, so the thinking in the history is its own."""
    fixed_bound: int | None = None
    """The most tokens of any summary. Without it, the bound grows with the history."""

    @property
    def is_reference(self) -> bool:
        return is_scripted(self.model)

    def with_prompt(self, history: Sequence[ChatMessage]) -> list[ChatMessage]:
        """Return a request for a summary, for a host that leaves the prompt to its provider."""
        return with_replies_between([*history, ChatMessageUser(content=self.prompt)])

    async def answer(self, messages: Sequence[ChatMessage], tools: Sequence[ToolInfo] = ()) -> str:
        """Send a host's own request for a summary as it is, and return the answer, however long."""
        return (await self._ask(messages, tools=tools)).message.text.strip()

    async def summarise(self, history: Sequence[ChatMessage]) -> tuple[str, bool]:
        """Return a summary, and whether it was cut. One that is too long is first sent back once to be shortened."""
        bound = self.bound(sum(map(message_tokens, history)))
        limit = _LIMIT.format(words=int(bound * _WORDS_PER_TOKEN), characters=bound * CHARS_PER_TOKEN)
        request = with_replies_between([*history, ChatMessageUser(content=f"{self.prompt}\n\n{limit}")])
        output = await self._ask(request, bound)
        text = output.message.text.strip()
        if text_tokens(text) <= bound or (output.metadata or {}).get(SCRIPTED):
            return text, False
        # A very long draft would not fit beside the history.
        draft = ChatMessageAssistant(content=_start_of(text, 2 * bound))
        again = ChatMessageUser(content=f"{_TOO_LONG.format(characters=len(text))} {limit}")
        text = (await self._ask([*request, draft, again], bound)).message.text.strip()
        return (text, False) if text_tokens(text) <= bound else (f"{_start_of(text, bound)}\n{CUT}", True)

    def bound(self, replaced_tokens: float) -> int:
        """Return the most tokens that a summary of so many tokens may have."""
        if self.fixed_bound:
            return self.fixed_bound
        floor = min(_FLOOR_TOKENS, self.window * _MOST_OF_A_WINDOW) if self.window else _FLOOR_TOKENS
        return max(1, int(floor), int(replaced_tokens * _KEPT_SHARE))

    async def _ask(
        self, messages: Sequence[ChatMessage], bound: float = float("inf"), tools: Sequence[ToolInfo] = ()
    ) -> ModelOutput:
        """Raise `Unscorable` for a partial or empty summary, since the agent is not to blame for what follows it."""
        sender = ConversationSender(self.model)
        request = list(messages if self.is_agent else map(without_thinking, messages))

        async def call() -> ModelOutput:
            # The bound is not sent as `max_tokens`, which thinking would use up.
            output = await sender(request, list(tools))
            if output.choices and output.stop_reason == "max_tokens" and text_tokens(output.message.text) > bound:
                # The provider cut off only text that the bound would have cut anyway.
                return ModelOutput.from_content(output.model, output.message.text)
            return output

        try:
            output = await ask(call)
        except Unscorable as error:
            raise Unscorable(_FAULTS.get(error.reason, error.reason), f"writing a summary: {error.detail}") from None
        if not output.message.text.strip():
            raise Unscorable("summary_empty", f"{self.model} answered the request for a summary with no text")
        return output


def read_prompt(path: Path) -> str:
    """Read the file that `--summary-prompt` names."""
    if not (prompt := read_text(expand_home(path)).strip()) or "\0" in prompt:
        raise InputError(f"{path}: a summary prompt should be text, saved as UTF-8, and not empty")
    return prompt


def _start_of(text: str, tokens: int) -> str:
    """Return the start of a text in whole words, since half a path or a number would be a wrong one."""
    room = tokens * CHARS_PER_TOKEN
    if len(data := text.encode(errors="replace")) <= room:
        return text
    start = data[: room + 1].decode(errors="ignore")
    return re.sub(r"\s\S{0,200}\Z", "", start)
