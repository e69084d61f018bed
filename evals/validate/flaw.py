"""What a check of fairness finds."""

from dataclasses import dataclass

from followthrough.harness.scenario.yamlfile import KeyPath


@dataclass(frozen=True)
class Flaw:
    where: KeyPath
    message: str
    is_note: bool = False
    """The scenario is valid all the same."""
