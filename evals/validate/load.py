"""Show that a generated family is fair: memory alone decides its probes."""

import anyio
from inspect_ai.model import get_model

import followthrough.evals.reference.provider  # noqa: F401 - registers the scripted models
from followthrough.evals.load import LoadScenario
from followthrough.evals.reference.play import play
from followthrough.graders.load import probe_results
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.scenario.errors import InputError

CHECKED_LOAD = 12


def check_family(family: LoadScenario, variants: int, seed: int) -> None:
    """Raise `InputError` unless an agent with a perfect memory gets every probe right, and one with none gets none."""
    for variant in range(variants):
        scenario = family.draw(variant, seed)
        for room, is_right in ((family.size * 2, True), (0, False)):
            agent = f"reference/memory-{room}"
            results = probe_results(anyio.run(play, scenario, BuiltinHost(Nudge()), get_model(agent)).trace)
            if {result.outcome == "right" for result in results} != {is_right}:
                right = sum(result.outcome == "right" for result in results)
                which = f"{scenario.id} (variant {variant}, seed {seed})"
                raise InputError(f"{which}: unfair: {agent} gets {right} of {len(results)} probes right")
