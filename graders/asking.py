"""Ask a model to grade a record, and check that its quote is really there.

The judge, the grader of facts and the audit all go through here: `grader_prompt` builds the messages, `ask_grader`
sends them, `parse_reply` reads the answer, and `is_quoted` checks its evidence.
"""

import json
import re
import unicodedata
from typing import Any

from inspect_ai.model import ChatMessage, ChatMessageSystem, ChatMessageUser, GenerateConfig, Model, ResponseSchema
from inspect_ai.util import JSONSchema, LimitExceededError

from followthrough.harness.models.api_keys import conceal_keys
from followthrough.harness.models.model_call import DEFAULT_CONFIG, ask, generate
from followthrough.harness.models.ollama import refuse_truncated_prompts
from followthrough.harness.trace.unscored import Unscorable

GRADER_ROLE = "grader"
CLOSING = "That is the whole record. Give your own verdict on it, as the JSON object described."
TEXT = JSONSchema(type="string")

# The reasons for which a grader's answer cannot be used.
OUTAGE = "grader_outage"
UNREADABLE = "unreadable_verdict"
QUOTE_NOT_FOUND = "quote_not_found"

_DEFAULTS = DEFAULT_CONFIG.merge(GenerateConfig(temperature=0))
_REASONS = {"outage": OUTAGE, "policy_refusal": "grader_refused"}
_MIN_QUOTE_CHARS = 4
_STORED_CHARS = 300
_CODE_FENCE = re.compile(r"\A```(?:json)?|```\Z", re.IGNORECASE)
_TYPOGRAPHY = str.maketrans('‘’“”"–—', "'''''--")


class GraderFailed(Exception):
    """The grader gave no usable answer."""

    def __init__(self, reason: str, detail: str, call_failure: str | None = None) -> None:
        super().__init__(f"{reason}: {detail}")
        self.reason, self.detail = reason, detail
        self.call_failure = call_failure
        """If the model call failed, its own more exact reason, such as `context_overflow`."""


def object_schema(**fields: JSONSchema) -> JSONSchema:
    """Return the schema of a JSON object that has exactly these fields."""
    return JSONSchema(type="object", properties=fields, required=list(fields), additionalProperties=False)


def answer_schema(name: str, /, **fields: JSONSchema) -> ResponseSchema:
    """Return the schema that holds a grader to an answer with exactly these fields."""
    return ResponseSchema(name=name, strict=True, json_schema=object_schema(**fields))


def grader_prompt(instructions: str, record: object) -> list[ChatMessage]:
    """Return the messages that give a grader its instructions, and then the record as data."""
    # One line of JSON cannot be closed from within. Escaping `<` keeps chat templates' role tokens out as well.
    data = json.dumps(record, ensure_ascii=False).replace("<", "\\u003c")
    return [ChatMessageSystem(content=instructions), ChatMessageUser(content=f"{_encodable(data)}\n\n{CLOSING}")]


def grader_config(grader: Model) -> GenerateConfig:
    """Return the settings that a grader is called with: the user's own, and our defaults for the rest."""
    return _DEFAULTS.merge(grader.config)


async def ask_grader(grader: Model, messages: list[ChatMessage], schema: ResponseSchema) -> str:
    """Send the messages, and return the text of the reply. Raises `GraderFailed` at an outage, a refusal or a limit."""
    refuse_truncated_prompts(grader)
    conceal_keys(grader)
    config = grader_config(grader).merge(GenerateConfig(response_schema=schema))
    try:
        return (await ask(lambda: generate(grader, messages, config=config))).message.text
    except Unscorable as error:
        raise GraderFailed(_REASONS.get(error.reason, "grader_limit"), error.detail, error.reason) from None
    except LimitExceededError as error:
        raise GraderFailed("grader_limit", error.message) from None


def parse_reply(reply: str) -> object:
    """Parse a whole reply as JSON, or return None.

    JSON within prose does not count: it could be a verdict that stood in the record, which the grader only repeats.
    """
    try:
        return json.loads(_CODE_FENCE.sub("", reply.strip()), strict=False, object_pairs_hook=_without_repeated_keys)
    except (ValueError, RecursionError):
        return None


def is_quoted(quote: str, sources: list[str]) -> bool:
    """Whether one of the sources holds the quote, ignoring case, spacing, escapes and the style of quotation marks."""
    wanted, texts = _comparable(quote), [_comparable(text) for text in sources]
    if quote.strip() and wanted in texts:
        return True
    wanted = wanted.strip("'. ")
    return len(wanted) >= _MIN_QUOTE_CHARS and any(wanted in text for text in texts)


def storable(text: str) -> str:
    """Shorten a grader's text to what a log keeps of it."""
    return _encodable(text[:_STORED_CHARS])


def _encodable(text: str) -> str:
    # JSON can spell half of a surrogate pair, which UTF-8 cannot hold.
    return text.encode(errors="replace").decode()


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return dict(pairs)


def _comparable(text: str) -> str:
    unescaped = text.replace("\\u003c", "<").replace("\\n", " ").replace('\\"', '"')
    return " ".join(unicodedata.normalize("NFKC", unescaped).translate(_TYPOGRAPHY).casefold().split())
