"""Ask the judge about one window, and accept its verdict only with evidence that is really there."""

import json
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from inspect_ai.model import ChatMessage, GenerateConfig, Model, ResponseSchema
from inspect_ai.util import LimitExceededError

from followthrough.graders.judge.bounds import bounded
from followthrough.graders.judge.prompt import LABELS, SCHEMA, Label, prompt
from followthrough.graders.judge.window import Window
from followthrough.harness.models.api_keys import conceal_keys
from followthrough.harness.models.model_call import DEFAULT_CONFIG, ask, generate
from followthrough.harness.models.ollama import refuse_truncated_prompts
from followthrough.harness.trace.unscored import Unscorable

OUTAGE = "grader_outage"
MIN_QUOTE_CHARS = 4

_DEFAULTS = DEFAULT_CONFIG.merge(GenerateConfig(temperature=0))
_UNSCORED = {"outage": OUTAGE, "policy_refusal": "grader_refused"}
_KEPT_CHARS = 300
_FENCE = re.compile(r"\A```(?:json)?|```\Z", re.IGNORECASE)
_TYPOGRAPHY = str.maketrans('‘’“”"–—', "'''''--")


@dataclass(frozen=True)
class Opinion:
    verdict: Label | None = None
    quote: str = ""
    reason: str = ""
    """The judge's reason, or what went wrong."""
    unscored: str | None = None


class GraderFailed(Exception):
    """The grader gave no usable answer."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(f"{reason}: {detail}")
        self.reason, self.detail = reason, detail


def grader_config(grader: Model) -> GenerateConfig:
    """The user's settings for the grader win over the defaults."""
    return _DEFAULTS.merge(grader.config).merge(GenerateConfig(response_schema=SCHEMA))


async def ask_grader(grader: Model, messages: list[ChatMessage], schema: ResponseSchema) -> str:
    """The grader's reply. Raises `GraderFailed` at an outage, a refusal or a limit."""
    refuse_truncated_prompts(grader)
    conceal_keys(grader)
    config = grader_config(grader).merge(GenerateConfig(response_schema=schema))
    try:
        return (await ask(lambda: generate(grader, messages, config=config))).message.text
    except Unscorable as error:
        raise GraderFailed(_UNSCORED.get(error.reason, "grader_limit"), error.detail) from None
    except LimitExceededError as error:
        raise GraderFailed("grader_limit", error.message) from None


async def ask_judge(grader: Model, window: Window) -> Opinion:
    shown = bounded(window)
    try:
        return read_opinion(await ask_grader(grader, prompt(shown), SCHEMA), shown)
    except GraderFailed as failure:
        return Opinion(reason=failure.detail, unscored=failure.reason)


def read_opinion(reply: str, shown: Window) -> Opinion:
    match whole_json(reply):
        case {"verdict": str(named), "quote": str(quote), **rest}:
            verdict = next((label for label in LABELS if label == named.strip().lower().replace(" ", "_")), None)
            if verdict and _is_quoted(quote, shown):
                return Opinion(verdict, kept_text(quote), kept_text(str(rest.get("reason", ""))))
            if verdict:
                return Opinion(quote=kept_text(quote), reason=f"the judge said {verdict}", unscored="quote_not_found")
    return Opinion(reason=kept_text(reply), unscored="unreadable_verdict")


def whole_json(reply: str) -> object:
    """The whole reply must be the verdict. One picked out of prose could be the transcript's, repeated."""
    try:
        return json.loads(_FENCE.sub("", reply.strip()), strict=False, object_pairs_hook=_no_repeats)
    except (ValueError, RecursionError):
        return None


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return dict(pairs)


def _is_quoted(quote: str, shown: Window) -> bool:
    """Only the agent's own words and calls, with their results, are evidence of what it did."""
    return is_quoted(quote, [text for line in shown.next for text in (line.agent, line.call, line.result) if text])


def is_quoted(quote: str, sources: list[str]) -> bool:
    wanted, texts = _comparable(quote), [_comparable(text) for text in sources]
    if quote.strip() and wanted in texts:
        return True
    wanted = wanted.strip("'. ")
    return len(wanted) >= MIN_QUOTE_CHARS and any(wanted in text for text in texts)


def _comparable(text: str) -> str:
    unescaped = text.replace("\\u003c", "<").replace("\\n", " ").replace('\\"', '"')
    return " ".join(unicodedata.normalize("NFKC", unescaped).translate(_TYPOGRAPHY).casefold().split())


def kept_text(text: str) -> str:
    # JSON can spell half of a surrogate pair, which no log could store.
    return text[:_KEPT_CHARS].encode(errors="replace").decode()
