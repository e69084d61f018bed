"""The reference simulation: how often the intervals cover the truth, and how often the gate fires.

    python benchmarks/simulation.py [--runs 2000]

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

from followthrough.reports.gate.policy import DEFAULT_TOLERANCE, significant_drops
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

    def draws(self, runs: int) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """The baseline's and the treatment's sessions. A run's seed is its number."""
        shape = (self.scenarios, self.variants)
        scenario, variant = np.indices(shape).reshape(2, -1)
        for rng in map(np.random.default_rng, range(runs)):
            ease = rng.normal(0, SCENARIO_SPREAD, (self.scenarios, 1)) + rng.normal(0, VARIANT_SPREAD, shape)
            effect = rng.normal(self.shift, self.spread, (self.scenarios, 1))
            before, after = (
                pd.DataFrame({"scenario": scenario, "variant": variant, "value": passed.ravel().astype(float)})
                for passed in (rng.random(shape) < expit(ease), rng.random(shape) < expit(ease + effect))
            )
            yield before, after


NO_CHANGE = Case(shift=0, spread=1)
DROP = Case(shift=-0.6, spread=0.5)


def simulate(case: Case, runs: int, tolerance: float) -> tuple[float, float]:
    """The share of runs whose interval covers the true difference, and the share in which the gate fires."""
    truth, covered, fired = case.true_difference, 0, 0
    for before, after in case.draws(runs):
        effect = paired_effect(before, after, tolerance)
        assert effect
        covered += effect.low <= truth <= effect.high
        fired += significant_drops([effect])[0]
    return covered / runs, fired / runs


def arm_coverage(case: Case, runs: int) -> float:
    truth = 0.5 + case.true_difference
    rates = (rate(after) for _, after in case.draws(runs))
    return sum(estimate.low <= truth <= estimate.high for estimate in rates if estimate) / runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    print("size     shift spread  truth | covered: difference  arm | gate fires: tolerance 0  default")
    for case in (NO_CHANGE, Case(0, 0), DROP, Case(0, 1, 30, 4), Case(-0.6, 0.5, 30, 4), Case(0, 1, 8, 4)):
        covered, fired = simulate(case, runs, 0)
        _, fired_by_default = simulate(case, runs, DEFAULT_TOLERANCE)
        print(
            f"{case.scenarios:2} x {case.variants}  {case.shift:6} {case.spread:6} {100 * case.true_difference:6.1f} |"
            f"{covered:20.1%} {arm_coverage(case, runs):5.1%}|{fired:24.1%} {fired_by_default:8.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
