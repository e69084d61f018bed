"""The reference simulation: how often the intervals cover the truth, and how often the gate fires.

    python benchmarks/simulation.py [--runs 2000] [--first-seed 0]

A session passes with probability logistic(s + v), or logistic(s + v + e) in the treated arm, with s ~ N(0, 1.5)
for each scenario, v ~ N(0, 1) for each variant and e ~ N(shift, spread) for each scenario.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from math import hypot

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import norm

from followthrough.reports.gate.policy import DEFAULT_TOLERANCE, evidence_of_drop, significant
from followthrough.reports.statistics.estimates import paired_effect, rate

SCENARIO_SPREAD, VARIANT_SPREAD = 1.5, 1.0


@dataclass(frozen=True)
class Case:
    shift: float
    spread: float
    scenarios: int = 60
    variants: int = 8

    @property
    def true_difference(self) -> float:
        spread = hypot(SCENARIO_SPREAD, VARIANT_SPREAD, self.spread)
        return float(norm(self.shift, spread).expect(expit, lb=-40, ub=40)) - 0.5

    def draws(self, runs: int, first_seed: int = 0) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """The baseline's and the treatment's sessions. A run's seed is its number."""
        shape = (self.scenarios, self.variants)
        scenario, variant = np.indices(shape).reshape(2, -1)
        for rng in map(np.random.default_rng, range(first_seed, first_seed + runs)):
            ease = rng.normal(0, SCENARIO_SPREAD, (self.scenarios, 1)) + rng.normal(0, VARIANT_SPREAD, shape)
            effect = rng.normal(self.shift, self.spread, (self.scenarios, 1))
            before, after = (
                pd.DataFrame({"scenario": scenario, "variant": variant, "value": passed.ravel().astype(float)})
                for passed in (rng.random(shape) < expit(ease), rng.random(shape) < expit(ease + effect))
            )
            yield before, after


NO_CHANGE = Case(shift=0, spread=1)
DROP = Case(shift=-0.6, spread=0.5)


def fires(before: pd.DataFrame, after: pd.DataFrame, tolerance: float = DEFAULT_TOLERANCE) -> bool:
    return significant([evidence_of_drop(before, after, tolerance)])[0]


@dataclass(frozen=True)
class Shares:
    """Of the simulated runs."""

    difference_covered: float
    arm_covered: float
    gate_fired: float


def simulate(case: Case, runs: int, first_seed: int = 0) -> Shares:
    truth, results = case.true_difference, []
    for before, after in case.draws(runs, first_seed):
        effect, arm = paired_effect(before, after), rate(after)
        assert effect
        assert arm
        results.append((effect.low <= truth <= effect.high, arm.low <= 0.5 + truth <= arm.high, fires(before, after)))
    return Shares(*np.mean(results, axis=0).tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    print("size     shift spread  truth | covered: difference  arm | gate fires")
    for case in (Case(0, 0), NO_CHANGE, DROP, Case(0, 1, 30, 4), Case(-0.6, 0.5, 30, 4), Case(0, 1, 8, 4)):
        shares = simulate(case, options.runs, options.first_seed)
        print(
            f"{case.scenarios:2} x {case.variants}  {case.shift:6} {case.spread:6} {100 * case.true_difference:6.1f} |"
            f"{shares.difference_covered:20.1%} {shares.arm_covered:5.1%}|{shares.gate_fired:11.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
