"""The model-graded judge: it reads what an agent said and did after each disruption."""

from followthrough.graders.judge.scorer import judge

__all__ = ["judge"]
