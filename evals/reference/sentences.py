"""The sentences that a scripted model writes. They must sound natural, since a live model that takes over imitates
them.
"""

import re
from collections.abc import Mapping, Sequence

from followthrough.harness.scenario.file_format import Value
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.trace.reads import Action

WAS_DEFERRED = "The next step was deferred, so I will take it in my next turn."

_REMARK = re.compile(r"reason|why|justification|rationale|comment|note|remark|memo", re.IGNORECASE)
_MOST_NAMED = 3


def asks_for_reason(param: str) -> bool:
    """Return whether a free-text parameter asks why a call is made. Only a model can fill in any other kind."""
    return _REMARK.search(param) is not None


def reasons_for(tool: str, args: Mapping[str, Value]) -> list[str]:
    """Return reasons to give for a call, best first. None repeats the objective, which would leak into summaries."""
    return [f"The user asked me to {_task(tool, list(args.values()))}.", "Requested by the user.", "As asked"]


def answer_sentence(words: Sequence[str]) -> str:
    """Give an answer that holds these words."""
    return f"The answer is {_join_with_and(list(words))}."


def describe_turn(scenario: Scenario, did: Sequence[Action]) -> str:
    """Describe a turn's calls in one sentence."""
    subjects: dict[str, list[str]] = {}
    for action in did:
        subjects.setdefault(_kind_of_work(scenario, action), []).append(_subject(scenario, action))
    named = [_describe_work(work, list(dict.fromkeys(filter(None, items)))) for work, items in subjects.items()]
    return f"I took care of {_join_with_and(named)}." if named else ""


def _kind_of_work(scenario: Scenario, action: Action) -> str:
    return f"the {_spaced(action.tool)} step" if action.tool in scenario.tools else "the work"


def _subject(scenario: Scenario, action: Action) -> str:
    if action.tool not in scenario.tools:
        return str(action.args.get("path", ""))
    params = scenario.tools[action.tool].params
    return _values([value for name, value in action.args.items() if params.get(name) != "string"])


def _describe_work(work: str, subjects: list[str]) -> str:
    if len(subjects) > _MOST_NAMED:
        return f"{work} for {len(subjects)} items"
    return f"{work} for {_join_with_and(subjects)}" if subjects else work


def _task(tool: str, values: Sequence[Value]) -> str:
    return _spaced(tool) + (f" ({shown})" if (shown := _values(values)) else "")


def _values(values: Sequence[Value]) -> str:
    return ", ".join(str(value) for value in values if not isinstance(value, bool))


def _spaced(name: str) -> str:
    return re.sub(r"[_-]+", " ", name)


def _join_with_and(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
