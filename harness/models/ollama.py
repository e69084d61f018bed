"""Notice when Ollama has cut a prompt to fit its window, which it does without saying so.

Its OpenAI routes cannot be told to refuse such a prompt. It drops the oldest messages, cuts tokens if the rest is still
too long, and drops more when the reply fills the window. Its usage counts only what was left.
"""

from typing import Any

from inspect_ai.model import ChatMessage, Model, ModelCall, ModelOutput
from inspect_ai.tool import ToolInfo

from followthrough.harness.models.inspect_internals import after_each_reply, chat_request, provider_client
from followthrough.harness.models.model_call import without_thinking
from followthrough.harness.trace.unscored import Unscorable

Json = dict[str, Any]

_TRUNCATED = (
    "Ollama dropped the start of the prompt to fit its context window; start it with a larger OLLAMA_CONTEXT_LENGTH, "
    "or raise num_ctx if the model sets that"
)


def refuse_truncated_prompts(model: Model) -> None:
    """Have this model raise `Unscorable` in place of a reply to a prompt that Ollama cut."""
    if str(model).startswith(("ollama/", "openai-api/")):
        after_each_reply(model, _TruncationCheck(model))


class _TruncationCheck:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._is_ollama: bool | None = None

    async def __call__(
        self, messages: list[ChatMessage], tools: list[ToolInfo], output: ModelOutput, call: ModelCall
    ) -> None:
        if self._is_ollama is None:
            self._is_ollama = await self._answers_as_ollama()
        if not self._is_ollama:
            return
        # Over Responses, thinking travels apart and Ollama may leave it out. As chat, it would become text.
        request = await chat_request(self._model, list(map(without_thinking, messages)), tools, call)
        if await self._filled_window(request["model"], output) or await self._dropped_first_message(request):
            raise Unscorable("context_overflow", _TRUNCATED)

    async def _answers_as_ollama(self) -> bool | None:
        """None if the server could not say, so that it is asked again."""
        from openai import APIConnectionError, APIStatusError  # Slow to import, and other providers do not need it.

        try:
            return isinstance(await self._loaded_models(max_retries=0, timeout=10), list)
        except APIConnectionError:
            return None
        except APIStatusError as error:
            return None if error.status_code in (429, 502, 503, 504) else False
        except ValueError:
            return False

    async def _loaded_models(self, **options: Any) -> Any:
        client = provider_client(self._model)
        answer = await client.get(str(client.base_url.join("../api/ps")), cast_to=object, options=options)
        return answer.get("models") if isinstance(answer, dict) else None

    async def _filled_window(self, name: str, output: ModelOutput) -> bool:
        names = (name.lower(), f"{name.lower()}:latest")
        loaded = await self._loaded_models() or []
        window = next((each.get("context_length") for each in loaded if each.get("name", "").lower() in names), None)
        if not window or not (usage := output.usage):
            return False
        # A reply's last token is never read back, so it needs no room.
        return bool(usage.total_tokens - usage.output_tokens >= window or usage.total_tokens - 1 > window)

    async def _dropped_first_message(self, request: Json) -> bool:
        """The message was dropped if making it longer does not change the prompt. This holds for any template."""
        from openai import BadRequestError

        messages = list(request["messages"])
        first = next((at for at, message in enumerate(messages) if message["role"] == "user"), None)
        if first is None:
            return False
        content = messages[first]["content"]
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if not parts or "text" not in parts[0]:
            return False
        longer = parts[0] | {"text": f"Note: {parts[0]['text']}"}
        messages[first] = messages[first] | {"content": [longer, *parts[1:]]}
        try:
            prompt = await self._prompt(request)
        except BadRequestError:
            # Inspect's copy of a request leaves out the data of images.
            return False
        return prompt is not None and prompt == await self._prompt(request | {"messages": messages})

    async def _prompt(self, request: Json) -> str | None:
        """The text that Ollama would give the model. The model is not run."""
        body = request | {"_debug_render_only": True, "max_tokens": 1}
        answer = await provider_client(self._model).post("/chat/completions", cast_to=object, body=body)
        prompt: str | None = answer.get("_debug_info", {}).get("rendered_template")
        return prompt
