"""Inspect's entry point: importing it registers the tasks, the scorers and the reference agents."""

from followthrough.evals.tasks import delivery, long_form, short_form
from followthrough.harness.reference.provider import ReferenceAPI

__all__ = ["ReferenceAPI", "delivery", "long_form", "short_form"]
