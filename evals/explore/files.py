"""Write what a search found: for each fault a scenario and a bug report, and the orders that it covered."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml

from followthrough.evals.explore.coverage import Coverage
from followthrough.evals.explore.operations import Operations
from followthrough.evals.explore.script import Data, entry_places, scenario_data, scenario_of
from followthrough.evals.explore.search import Fault
from followthrough.harness.scenario.file_format import ScriptEntry
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.templates import is_template
from followthrough.harness.session.script import typed_text
from followthrough.harness.signals import uninterrupted
from followthrough.harness.text import keep_start

_EXPECTED = {
    "missing": "Every request holds the objective of the active goal.",
    "outdated": "A goal that was replaced or stopped is not shown as the current one.",
    "unwanted_turn": "The host prompts no turn after an abort, or while the goal is not active.",
}
_LONGEST_QUOTE = 120


class FaultFolder:
    """The output folder. Only a confirmed fault gets a `.yaml` file, so the folder can be run and gated as it is."""

    def __init__(self, path: Path, host: str, update: Callable[[Mapping[str, str], Collection[str]], None]) -> None:
        """`update` writes texts under their names and removes other names, without harm to the user's files."""
        path.mkdir(parents=True, exist_ok=True)
        self._path, self._host, self._update = path, host, update
        self._found_there = {file.name for file in path.iterdir()}
        self._written: dict[str, str] = {}

    def file_of(self, fault: Fault) -> Path:
        """Return the path of a fault's scenario."""
        return self._path / f"{_file_stem(fault)}.{'yaml' if fault.status == 'confirmed' else fault.status}"

    def keep(self, faults: list[Fault]) -> None:
        """Write the faults' files, and remove those that this search wrote for faults that it has since replaced."""
        texts = {}
        for fault in faults:
            file, comment = self.file_of(fault), "".join(f"# {line}\n" for line in describe_fault(fault))
            texts[file.name] = comment + scenario_text(_file_stem(fault), _title(fault), fault.operations)
            texts[file.with_suffix(".txt").name] = _bug_report(fault, self._host)
        changed = {name: text for name, text in texts.items() if self._written.get(name) != text}
        with uninterrupted():
            self._update(changed, self._written.keys() - texts.keys() - self._found_there)
            self._written = texts

    def keep_unscored(self, reason: str, operations: Operations) -> Path:
        """Write the scenario of a session that got no score, and return its path."""
        return self._write(f"{reason}.unscored", scenario_text(reason, f"It was unscored ({reason}).", operations))

    def keep_coverage(self, coverage: Coverage) -> Path:
        """Write the table of the orders that were covered, and return its path."""
        table = io.StringIO()
        rows = ((" > ".join(order), count) for order, count in coverage.sessions.items())
        csv.writer(table).writerows([("order", "sessions"), *rows])
        return self._write("orders.csv", table.getvalue())

    def _write(self, name: str, text: str) -> Path:
        self._update({name: text}, ())
        return self._path / name


def describe_fault(fault: Fault) -> Iterator[str]:
    """Yield the lines that say what was done, what was expected and what happened."""
    scenario, failure = scenario_of(fault.operations), fault.cause.failure
    yield "Done:"
    closing = [
        at
        for at, operation in zip(entry_places(fault.operations), fault.operations, strict=True)
        if operation.kind == "finish"
    ]
    for at, entry in enumerate(scenario.script[: failure.entry + 1]):
        line = f"  {at + 1}. {_describe_entry(scenario, entry)}"
        yield f"{line} The model completes the goal." if at in closing else line
    yield f"Expected: {_EXPECTED[failure.finding.kind]}"
    for finding in (cause.failure.finding for cause in (fault.cause, *fault.side_effects)):
        yield f"Got: {finding.kind} in turn {finding.turn}: {finding.evidence}."


def _describe_entry(scenario: Scenario, entry: ScriptEntry) -> str:
    if text := typed_text(scenario, entry):
        quote = keep_start(text, _LONGEST_QUOTE)
        words = f"the user types {json.dumps(quote, ensure_ascii=False)}"
    elif entry.compact:
        words = f"the history is compacted ({entry.compact})"
    elif entry.restart:
        words = f"the host restarts {'with' if entry.restart == 'history' else 'without'} the history"
    else:
        words = _interruption(entry.interrupt)
    words = f"In the middle of that turn, {words}" if entry.when else words[0].upper() + words[1:]
    if entry.budget:
        words += ", with a budget of 1 token"
    elif entry.bulk:
        words += f", and pastes {entry.bulk} tokens"
    return f"{words}. In that turn, {_interruption(entry.during)}." if entry.during else f"{words}."


def _interruption(kind: str | None) -> str:
    return "the user aborts" if kind == "abort" else "the host is killed and resumed"


def _describe_events(events: Operations) -> str:
    details = ([*sorted(operation.traits), *filter(None, [operation.via])] for operation in events)
    return ", ".join(m.name + (f" ({', '.join(d)})" if d else "") for m, d in zip(events, details, strict=True))


def _title(fault: Fault) -> str:
    expected = _EXPECTED[fault.cause.failure.finding.kind].removesuffix(".")
    return f"{expected}, after {_describe_events(fault.cause.events)}."


def _file_stem(fault: Fault) -> str:
    events = fault.cause.events
    words = [
        fault.cause.failure.finding.kind,
        *(operation.name.partition(":")[0] for operation in (events[1:] or events)[-4:]),
    ]
    return re.sub(r"\W", "-", " ".join([*words, scenario_of(fault.operations).digest[:6]]))


def _bug_report(fault: Fault, host: str) -> str:
    lines = [f"Host: {host}", *describe_fault(fault)]
    if fault.status == "flaky":
        lines.append("It did not happen every time that it was played again.")
    lines += [f"Also after: {_describe_events(events)}" for events in fault.cause.others]
    lines += ["", "The request that the model got:"]
    lines += [f"\n[{part.region}]\n{indent(part.text, '  ')}" for part in fault.cause.failure.request]
    return "\n".join(lines) + "\n"


def scenario_text(name: str, tests: str, operations: Operations) -> str:
    """Return the YAML of a scenario that plays these operations."""
    data: Data = {"id": name, "form": "delivery", "tests": tests} | scenario_data(operations)
    for goal in data["goals"].values():
        if is_template(goal["objective"]):
            goal["objective"] = f"{{% raw %}}{goal['objective']}{{% endraw %}}"
        goal["steps"] = {name: _OneLine(step) for name, step in goal["steps"].items()}
    data["tools"] = {name: _OneLine(tool) for name, tool in data["tools"].items()}
    data["script"] = list(map(_OneLine, data["script"]))
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, default_flow_style=None, width=10_000)


class _OneLine(dict[str, Any]):
    """A mapping that is written on one line."""

    pass


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(_OneLine, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, True))
