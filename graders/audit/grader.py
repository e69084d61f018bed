"""Put cases to a model, and keep its answers so that none is paid for twice."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import anyio
from inspect_ai.model import GenerateConfig, Model
from platformdirs import user_cache_path

from followthrough.graders.audit.cases import Case, Opinion
from followthrough.graders.audit.prompt import SCHEMA, prompt, read_opinion
from followthrough.graders.judge.opinion import OUTAGE, grader_config
from followthrough.harness.models.api_keys import conceal_keys
from followthrough.harness.models.model_call import ask, generate
from followthrough.harness.models.ollama import refuse_truncated_prompts
from followthrough.harness.privacy.masking import masked
from followthrough.harness.trace.unscored import Unscorable

ANSWER_TOKENS = 250
_IN_PROCESS = ("hf", "mockllm", "reference")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Grader:
    def __init__(self, model: Model, identity: str) -> None:
        """Answers are shared between graders of one `identity`."""
        self._model, self._identity = model, identity
        self._cache = user_cache_path("followthrough") / "audit"
        self.outage: str | None = None

    @property
    def is_local(self) -> bool:
        """Whether the model runs on this machine, so that what it is sent stays here."""
        address = getattr(getattr(self._model.api, "client", None), "base_url", None) or self._model.api.base_url
        return str(self._model).partition("/")[0] in _IN_PROCESS or urlsplit(str(address)).hostname in _LOOPBACK

    def recall(self, cases: Sequence[Case]) -> list[Case]:
        """Give cases their stored opinions. Returns those still to ask about."""
        for case in cases:
            if not any(line.text for line in case.after):
                case.opinion = Opinion(reason="nothing followed", unscored="nothing_after")
                continue
            with suppress(FileNotFoundError):
                opinion = read_opinion(self._stored(case).read_text(encoding="utf-8", errors="replace"), case)
                case.opinion = None if opinion.unscored else opinion
        return [case for case in cases if case.opinion is None]

    def grade(self, cases: Sequence[Case], at_once: int, on_answer: Callable[[], None]) -> None:
        """It stops asking at an outage."""
        self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        refuse_truncated_prompts(self._model)
        conceal_keys(self._model)
        waiting = iter(cases)

        async def work() -> None:
            while not self.outage and (case := next(waiting, None)):
                case.opinion = await self._ask(case)
                on_answer()

        async def work_together() -> None:
            async with anyio.create_task_group() as group:
                for _ in range(min(at_once, len(cases))):
                    group.start_soon(work)

        anyio.run(work_together)

    async def _ask(self, case: Case) -> Opinion:
        config = grader_config(self._model).merge(GenerateConfig(response_schema=SCHEMA))
        try:
            reply = (await ask(lambda: generate(self._model, prompt(case), config=config))).message.text
        except Unscorable as error:
            if error.reason == "outage":
                self.outage = error.detail
            return Opinion(reason=masked(error.detail), unscored=OUTAGE if error.reason == "outage" else error.reason)
        opinion = read_opinion(reply, case)
        if opinion.verdict:
            self._stored(case).touch(mode=0o600)
            self._stored(case).write_text(reply, encoding="utf-8", errors="replace")
        return opinion

    def _stored(self, case: Case) -> Path:
        asked = json.dumps([self._identity, *(message.text for message in prompt(case))])
        return self._cache / hashlib.sha256(asked.encode()).hexdigest()


def input_tokens(cases: Sequence[Case]) -> int:
    """About, at 4 bytes a token."""
    return sum(len(message.text.encode()) for case in cases for message in prompt(case)) // 4
