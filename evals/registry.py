"""Inspect's entry point: importing it registers the tasks, the scorers, the scripted models and the sandbox."""

from functools import partial

from inspect_ai.scorer import scorer

from followthrough.evals.reference.provider import ReferenceAPI
from followthrough.evals.tasks import delivery, load, long_form, short_form
from followthrough.graders import scorers
from followthrough.graders.judge import judge
from followthrough.harness.worlds.sandbox.bubblewrap import BubblewrapEnvironment

__all__ = ["BubblewrapEnvironment", "ReferenceAPI", "delivery", "load", "long_form", "short_form"]

# A log names its scorers without their package, and `inspect score` looks them up by that name.
# A partial belongs to no package, so it is registered under the bare name.
for _factory in (scorers.followthrough, scorers.delivery, judge):
    scorer(metrics=scorers.METRICS, name=_factory.__name__)(partial(_factory))
scorer(metrics=scorers.LOAD_METRICS, name="load")(partial(scorers.load))
