"""Simulate load runs with a planted capacity, to check the interval and the comparison of two arms.

    python -m benchmarks.capacity --runs 500

Each run plants a capacity at random between the lowest load and the highest. The figures are in
docs/reference/statistics.md.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, special

from followthrough.evals.load import DEFAULT_LOADS, load_scenarios
from followthrough.evals.load.builder import PROBES
from followthrough.reports.gate.policy import (
    DEFAULT_TOLERANCE,
    SIGNIFICANCE_LEVEL,
    capacity_doubt,
    capacity_fell,
    evidence_of_drop,
)
from followthrough.reports.statistics.capacity import TARGET, Floats, LoadSession, fit_curve, paired_load_effect
from followthrough.reports.statistics.estimates import paired_effect

FAMILIES = len(load_scenarios(DEFAULT_LOADS[0]))
NOT_A_PASS = ("regression", "too little data")


def memory(fullness: Floats) -> Floats:
    return np.minimum(1, 1 / fullness)


def logistic(fullness: Floats) -> Floats:
    return special.expit(-1.8 * np.log(fullness))


@dataclass(frozen=True)
class Truth:
    """How a simulated agent behaves."""

    success: Callable[[Floats], Floats]
    """The chance of a right probe, given the load divided by the size of the agent's memory."""
    family_ratio: float = 1
    """The easiest family's memory, divided by the hardest one's."""
    session_spread: float = 0.2
    """The standard deviation of the memory's logarithm between sessions, which makes a session's probes alike."""
    parts: int = PROBES
    """A session's probes fall into this many parts, each of which is kept or lost whole."""

    def memories(self, families: int) -> Floats:
        return np.geomspace(1, self.family_ratio, families)

    def capacity(self, families: int) -> float:
        """The true capacity, where the hardest family's memory is 1."""
        luck = np.exp(self.session_spread * special.ndtri((np.arange(400) + 0.5) / 400))
        memories = np.outer(self.memories(families), luck)
        return float(optimize.brentq(lambda load: self.success(load / memories).mean() - TARGET, 1e-4, 1e4))


TRUTHS = {
    "logistic in log load": Truth(logistic),
    "a memory of fixed size": Truth(memory, session_spread=0),
    "a memory that varies by session": Truth(memory, session_spread=0.4),
    "guesses one in three of the rest": Truth(lambda fullness: 1 / 3 + 2 / 3 * memory(fullness)),
    "slips on 3% at any load": Truth(lambda fullness: 0.97 * memory(fullness)),
    "gives up when full": Truth(lambda fullness: 1.0 * (fullness < 1), family_ratio=2, session_spread=0.3),
    "families differ fivefold, memory": Truth(memory, family_ratio=5),
    "families differ fivefold, logistic": Truth(logistic, family_ratio=5),
    "fades exponentially": Truth(lambda fullness: np.exp(-fullness), family_ratio=3),
    "falls in a straight line": Truth(lambda fullness: np.clip(2 - fullness, 0, 1), family_ratio=3, session_spread=0.3),
    "drops half a list or all when full": Truth(
        lambda fullness: np.where(fullness < 1, 1, 0.5 / fullness), family_ratio=1.5, session_spread=0.15, parts=2
    ),
    "a session is all right or all lost": Truth(logistic, parts=1),
}


def play(
    truth: Truth, memory_size: float, loads: Sequence[int], families: int, random: np.random.Generator
) -> list[LoadSession]:
    """Simulate one arm: a session for each family and load. Repeat a load for more variants."""
    luck = np.exp(random.normal(0, truth.session_spread, (families, len(loads))))
    chances = truth.success(np.array(loads) / (memory_size * truth.memories(families)[:, None] * luck))
    right = PROBES // truth.parts * random.binomial(truth.parts, chances)
    return [LoadSession(str(family), loads[at], int(count), PROBES) for (family, at), count in np.ndenumerate(right)]


def as_table(sessions: Sequence[LoadSession]) -> pd.DataFrame:
    """Reshape sessions as the comparison and the gate take them."""
    return pd.DataFrame(
        (f"{each.family}-{each.load}", at, each.right / each.of, each.of) for at, each in enumerate(sessions)
    ).set_axis(["scenario", "variant", "value", "of"], axis=1)


def verdict(baseline: Sequence[LoadSession], treatment: Sequence[LoadSession]) -> str:
    effect = paired_load_effect(as_table(baseline), as_table(treatment))
    return effect.direction(effect.p) if effect else "can't tell"


def gate_status(baseline: Sequence[LoadSession], current: Sequence[LoadSession]) -> str:
    """Apply the gate's rules for one live arm in which every session is scored."""
    old, after = fit_curve(baseline), fit_curve(current).capacity
    tables = as_table(baseline), as_table(current)
    if evidence_of_drop(*tables, DEFAULT_TOLERANCE) <= SIGNIFICANCE_LEVEL or capacity_fell(old.capacity, after):
        return "regression"
    doubt = capacity_doubt(old, after, [each.load for each in current], paired_effect(*tables))
    return "too little data" if doubt else "no regression"


def simulate(
    truth: Truth,
    runs: int,
    loads: Sequence[int] = DEFAULT_LOADS,
    families: int = FAMILIES,
    seed: int = 0,
    gate: bool = False,
) -> dict[str, float]:
    """Give the share of runs in which the interval covers, equal arms differ, and a halved capacity is caught.

    With `gate`, give instead what the gate makes of equal arms and of a halved capacity.
    """
    random, unit = np.random.default_rng(seed), truth.capacity(families)
    lowest, highest = (min(loads), max(loads)) if len(set(loads)) > 1 else (loads[0] / 2, loads[0] * 2)
    results = []
    for planted in np.exp(random.uniform(np.log(lowest), np.log(highest), runs)):
        first, again, halved = (
            play(truth, size / unit, loads, families, random) for size in (planted, planted, planted / 2)
        )
        if gate:
            statuses = {"equal": gate_status(first, again), "halved": gate_status(first, halved)}
            results.append(
                {f"{arms}, {each}": status == each for arms, status in statuses.items() for each in NOT_A_PASS}
            )
            continue
        capacity = fit_curve(first).capacity
        results.append(
            {
                "covers": capacity.low <= planted <= (capacity.high or np.inf),
                "equal arms differ": verdict(first, again) != "can't tell",
                "halving caught": verdict(first, halved) == "hurts",
            }
        )
    return pd.DataFrame(results).mean().to_dict()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--loads", type=int, nargs="+", default=DEFAULT_LOADS, help="repeat a load for more variants")
    parser.add_argument("--families", type=int, default=FAMILIES)
    parser.add_argument("--gate", action="store_true", help="simulate the gate")
    options = parser.parse_args()
    for seed, (name, truth) in enumerate(TRUTHS.items()):
        shares = simulate(truth, options.runs, options.loads, options.families, 100 + seed, options.gate)
        print(f"{name:36}", *(f"{figure} {share:6.1%} " for figure, share in shares.items()), flush=True)


if __name__ == "__main__":
    main()
