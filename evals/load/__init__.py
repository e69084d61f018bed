"""Generated sessions that give the agent any number of items to carry through summaries.

A family is a small generator from a seed and a load to an ordinary scenario. `builder.py` has what they share.
"""

import random
from dataclasses import dataclass
from functools import cached_property

from followthrough.evals.load import office, repository
from followthrough.evals.load.builder import Family, SessionBuilder
from followthrough.evals.selection import Tags, tag_list
from followthrough.harness.scenario.errors import InputError, describe_unknown
from followthrough.harness.scenario.probes import MAX_LOAD, MIN_LOAD
from followthrough.harness.scenario.resolved import Scenario

FAMILIES = {family.name: family for family in (*office.FAMILIES, *repository.FAMILIES)}
DEFAULT_LOADS = (160, 320, 640)
"""A strong model packs about 300 items into a summary of 500 tokens, so these lie on both sides of that."""
MAX_SANDBOX_LOAD = 1_000
"""Past this, the output of one command would lose its middle before the agent saw it."""
SANDBOX_TAG = "sandbox"
LOAD_TAGS = [*FAMILIES, SANDBOX_TAG]

Loads = Tags
"""One load or several, written as tags are."""


@dataclass(frozen=True)
class LoadScenario:
    """One family at one load. Like a scenario file, it has variants to draw."""

    family: Family
    size: int
    variant_count = 1_000_000

    @cached_property
    def first(self) -> Scenario:
        return self._generate(0, 0)

    def draw(self, variant: int = 0, seed: int = 0) -> Scenario:
        return self._generate(variant, seed) if variant or seed else self.first

    def _generate(self, variant: int, seed: int) -> Scenario:
        session = SessionBuilder(self.size, random.Random(f"{self.family.name}:{self.size}:{variant}:{seed}"))
        return session.scenario(self.family.name, self.family.tests, self.family.generate(session))


def load_scenarios(loads: Loads = None, tags: Tags = None) -> list[LoadScenario]:
    """Return each chosen family at each load.

    A tag is a family's name, or `sandbox` for the families that need one. With no tag, all the others are chosen.
    """
    wanted, sizes = tag_list(tags), parse_loads(loads)
    check_load_tags(wanted)
    families = [
        family
        for name, family in FAMILIES.items()
        if name in wanted or (SANDBOX_TAG in wanted if family.needs_sandbox else not wanted)
    ]
    if max(sizes) > MAX_SANDBOX_LOAD and any(family.needs_sandbox for family in families):
        raise InputError(
            f"a load of {max(sizes):,} is over the limit of {MAX_SANDBOX_LOAD:,} for the sandbox families, "
            "whose commands would print more than the agent is shown"
        )
    return [LoadScenario(family, size) for family in families for size in sizes]


def check_load_tags(tags: list[str]) -> None:
    """Raise `InputError` at a tag that selects no family."""
    for tag in tags:
        if tag not in LOAD_TAGS:
            raise InputError(f"no load family is selected by {describe_unknown('tag', tag, LOAD_TAGS)}")


def parse_loads(loads: Loads) -> list[int]:
    """Return the distinct loads in order, from a number, a list or text joined by commas."""
    sizes = set()
    for text in tag_list(loads):
        if not (text.isascii() and text.isdecimal() and len(text) < 10 and MIN_LOAD <= int(text) <= MAX_LOAD):
            raise InputError(
                f"a load is a whole number from {MIN_LOAD} to {MAX_LOAD}, and commas separate loads, as in 25,100; "
                f"got {text[:40]!r}"
            )
        sizes.add(int(text))
    return sorted(sizes) or list(DEFAULT_LOADS)
