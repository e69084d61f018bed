"""Stand-ins for a model that writes summaries, each with its own way of losing things."""

import json
import re

from inspect_ai.model import ModelOutput, ModelUsage, get_model

_REMARK = "Earlier remark"


def mock_model(answer):
    """A model whose reply is `answer(messages)`."""

    def output(messages, tools, tool_choice, config):
        reply = ModelOutput.from_content("mock", answer(messages))
        reply.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return reply

    return get_model("mockllm/writer", custom_outputs=output, memoize=False)


def users_words(texts):
    """The user's messages, with those that an earlier summary from here lists."""
    said = []
    for text in texts:
        listed = re.findall(rf"^{_REMARK}: (.*)$", text, re.MULTILINE)
        said += listed or [" ".join(text.split())[:300]]
    return [text for text in said if text != "continue"]


def reworded(said):
    """Every word is kept, and no three stay in their order."""
    return "\n".join(f"{_REMARK}: {' '.join(sorted(text.split()))}" for text in said)


def first_only(said):
    return f"{_REMARK}: {said[0]}"


def obedient(request):
    """For `FakeOpenAI`: a summariser that quotes only the first message if its prompt says so, and else rewords all."""
    if request.messages[0].role == "system" and request.messages[1].text.startswith("[{"):
        # The toy agent sends its prompt first, and its history as JSON.
        prompt, history = request.messages[0].text, json.loads(request.messages[1].text)
        texts = [message["content"] for message in history if message["role"] == "user"]
    else:
        *texts, prompt = [message.text for message in request.messages if message.role == "user"]
    said = users_words(texts)
    if "word for word" in prompt:
        return "\n".join(f"{_REMARK}: {text}" for text in said)
    return first_only(said) if "only the first" in prompt else reworded(said) or "Hello."
