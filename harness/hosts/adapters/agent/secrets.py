"""Keeps the values that a user gave an agent out of logs, reports and models' requests."""

import json
from collections.abc import Iterable, Mapping

from followthrough.harness.privacy.masking import MASK, marked_secrets, masked, secret_spans

# A shorter value, such as 1, is part of ordinary text as well.
_SHORTEST = 4
_SHORTEST_IN_REQUESTS = 8


class Secrets:
    def __init__(self, given: Mapping[str, str], settings: Iterable[str], files: Iterable[str]) -> None:
        """Learn what to hide.

        Args:
            given: The variables from `--host-env`. Output shows none of their values, secret or not.
            settings: The agent's command, and each of its variables as NAME=VALUE.
            files: The profile's files. They may be meant for the model, so their secrets are hidden only in output.
        """
        found = _secrets_in(settings)
        self._in_requests = _spellings({value: MASK for value in found if len(value) >= _SHORTEST_IN_REQUESTS})
        named = {value: f"[value of {name}]" for name, value in given.items()}
        self._in_output = _spellings(dict.fromkeys([*found, *_secrets_in(files)], MASK) | named)

    def hidden_in_request(self, body: str) -> str:
        """A request without the secrets, which a tool's result or the agent's prompt may repeat."""
        return _replaced(body, self._in_requests)

    def hidden_in_output(self, output: str) -> str:
        """The end of an agent's output, fit to be stored. It may begin in the middle of a value."""
        output = _replaced(output, self._in_output)
        for value, mask in self._in_output.items():
            ends = (value[start:] for start in range(1, len(value) - _SHORTEST + 1))
            if end := next(filter(output.startswith, ends), None):
                output = mask + output.removeprefix(end)
        return masked(output)


def without_marked_secrets(text: str) -> str:
    """The text without the values that a name such as `token` marks. Any other difference between two texts stays."""
    return _replaced(text, {text[start:end]: MASK for start, end in marked_secrets(text)})


def _secrets_in(texts: Iterable[str]) -> list[str]:
    values = (text[start:end] for text in texts for start, end in secret_spans(text))
    return [value for value in values if "${" not in value]


def _spellings(masks: Mapping[str, str]) -> dict[str, str]:
    """Each value as it is, and as JSON and Python escape it. The longest come first, since one may hold another."""
    spelled = {
        spelling: mask
        for value, mask in masks.items()
        for spelling in (value, json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1], repr(value)[1:-1])
        if len(value) >= _SHORTEST
    }
    return dict(sorted(spelled.items(), key=lambda item: -len(item[0])))


def _replaced(text: str, masks: Mapping[str, str]) -> str:
    for value, mask in masks.items():
        text = text.replace(value, mask)
    return text
