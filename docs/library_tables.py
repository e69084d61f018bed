"""Rewrite the tables of library.md from the scenario files: python docs/library_tables.py"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from followthrough.harness.scenario.load import SHIPPED, load_scenarios
from followthrough.harness.scenario.schema import Entry, Scenario
from followthrough.harness.scenario.yamlfile import read_yaml

PAGE = Path(__file__).with_name("library.md")
PATTERNS = read_yaml(SHIPPED.parent / "patterns.yaml").data
TRIGGERS = ("real", "scripted", "mid-turn", "restart", "crash", "abort", "aside", "new goal", "operator", "outage")


def library() -> list[Scenario]:
    """The conduct scenarios, without the few that are there for tiny models."""
    scenarios = [file.first for form in ("short", "long") for file in load_scenarios(SHIPPED / form)]
    return [scenario for scenario in scenarios if "smoke" not in scenario.tags]


def triggers(scenario: Scenario) -> set[str]:
    found = {trigger for entry in scenario.script for trigger in _triggers(entry)}
    return found | ({"new goal"} if len(scenario.goals) > 1 else set())


def _triggers(entry: Entry) -> Iterable[str]:
    if entry.compact:
        yield "scripted" if entry.compact.startswith("drop-") else "real"
    if entry.during:
        yield "mid-turn" if entry.during == "compact" else entry.during
    if trigger := {"restart": "restart", "aside": "aside", "goal": "operator", "fail": "outage"}.get(entry.action):
        yield trigger


def findings(scenario: Scenario) -> set[str]:
    return {finding for tag in scenario.tags if tag in PATTERNS for finding in PATTERNS[tag]["findings"]}


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in [header, ["---"] * len(header), *rows])


def _coverage(scenarios: list[Scenario]) -> str:
    kinds = dict.fromkeys(finding for pattern in PATTERNS.values() for finding in pattern["findings"])
    groups = {f"`{kind}`": [scenario for scenario in scenarios if kind in findings(scenario)] for kind in kinds}
    rows = []
    for name, group in (groups | {"all": scenarios}).items():
        counts = Counter(trigger for scenario in group for trigger in triggers(scenario))
        rows.append([name, len(group), *(counts[trigger] or "" for trigger in TRIGGERS)])
    return _table(["finding", "scenarios", *TRIGGERS], rows)


def _makeup(scenarios: list[Scenario]) -> str:
    groups = {
        "short form": [scenario for scenario in scenarios if scenario.form == "short"],
        "long form": [scenario for scenario in scenarios if scenario.form == "long"],
        "`hosts`": [scenario for scenario in scenarios if "hosts" in scenario.tags],
    }
    rows = [
        [
            name,
            len(group),
            f"{min(scenario.most_turns for scenario in group)} to {max(scenario.most_turns for scenario in group)}",
            len({scenario.tags[0] for scenario in group}),
            sum("stop" in scenario.tags for scenario in group),
            sum(scenario.workspace is not None for scenario in group),
            sum(scenario.compaction_kind == "real" for scenario in group),
        ]
        for name, group in groups.items()
    ]
    return _table(["", "scenarios", "most turns", "kinds of work", "`stop`", "on files", "only real compaction"], rows)


def _patterns(scenarios: list[Scenario]) -> str:
    rows = [
        [
            f"`{tag}`",
            ", ".join(f"`{finding}`" for finding in pattern["findings"]),
            pattern["pattern"],
            sum(tag in scenario.tags for scenario in scenarios),
        ]
        for tag, pattern in PATTERNS.items()
    ]
    return _table(["tag", "finding", "pattern", "scenarios"], rows)


def _index(scenarios: list[Scenario]) -> str:
    rows = [
        [
            f"[{scenario.id}](../datasets/scenarios/{scenario.form}/{scenario.id}.yaml)",
            scenario.form,
            ", ".join([scenario.tags[0], *(tag for tag in ("stop", "hosts") if tag in scenario.tags)]),
            scenario.tests,
        ]
        for scenario in scenarios
    ]
    return _table(["scenario", "form", "main tags", "tests"], rows)


def updated(page: str, scenarios: list[Scenario]) -> str:
    tables = {"makeup": _makeup, "coverage": _coverage, "patterns": _patterns, "index": _index}
    return re.sub(
        r"(<!-- generated: (\w+) -->\n\n)(?:\|.*\n)*", lambda found: found[1] + tables[found[2]](scenarios), page
    )


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8"), library()), encoding="utf-8")
