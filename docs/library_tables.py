"""Rewrite the tables of reference/library.md from the scenario files: python docs/library_tables.py"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from followthrough.harness.scenario.load import SHIPPED, SHIPPED_SANDBOX, load_scenarios
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.yamlfile import read_yaml

PAGE = Path(__file__).parent / "reference" / "library.md"
PATTERNS = read_yaml(SHIPPED.parent / "patterns.yaml").data


def library() -> list[Scenario]:
    """The conduct scenarios, without the few that are there for tiny models."""
    scenarios = [file.first for form in ("short", "long") for file in load_scenarios(SHIPPED / form)]
    return [scenario for scenario in scenarios if "smoke" not in scenario.tags]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    first, *others = (f"| {' | '.join(map(str, row))} |\n" for row in [header, *rows])
    return "".join([first, "|---" * len(header) + "|\n", *others])


def _span(counts: list[int]) -> str:
    return f"{min(counts)} to {max(counts)}"


def _makeup(scenarios: list[Scenario]) -> str:
    groups = {
        "short": [scenario for scenario in scenarios if scenario.form == "short"],
        "long": [scenario for scenario in scenarios if scenario.form == "long"],
        "tagged `hosts`": [scenario for scenario in scenarios if "hosts" in scenario.tags],
    }
    rows = [
        [
            name,
            len(group),
            _span([scenario.most_turns for scenario in group]),
            _span([len(scenario.steps) for scenario in group]),
            sum("stop" in scenario.tags for scenario in group),
            sum(scenario.workspace is not None for scenario in group),
            sum(scenario.compaction_kind == "real" for scenario in group),
        ]
        for name, group in groups.items()
    ]
    header = ["kind", "scenarios", "turns in each, at most", "steps in each", "tagged `stop`", "with files"]
    return _table([*header, "with ordinary compaction and no forced loss"], rows)


def _patterns(scenarios: list[Scenario]) -> str:
    tags_by_finding = defaultdict(list)
    for tag, pattern in PATTERNS.items():
        count = sum(tag in scenario.tags for scenario in scenarios)
        tags_by_finding[pattern["findings"][0]].append(f"`{tag}` ({count})")
    rows = [[f"`{finding}`", ", ".join(tags)] for finding, tags in tags_by_finding.items()]
    return _table(["usual finding", "patterns, each with its number of scenarios"], rows)


def _sandbox(_: list[Scenario]) -> str:
    groups = defaultdict(list)
    for file in load_scenarios(SHIPPED_SANDBOX):
        groups["`large-window`" if "large-window" in file.first.tags else file.first.form].append(file.first)
    rows = [
        [name, len(group), " or ".join(f"{size:,}" for size in sorted({one.window for one in group if one.window}))]
        for name, group in sorted(groups.items(), reverse=True)
    ]
    return _table(["kind", "scenarios", "context window, in tokens"], rows)


def updated(page: str, scenarios: list[Scenario]) -> str:
    tables = {"makeup": _makeup, "patterns": _patterns, "sandbox": _sandbox}
    return re.sub(
        r"(<!-- generated: (\w+) -->\n\n)(?:\|.*\n)*", lambda found: found[1] + tables[found[2]](scenarios), page
    )


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8"), library()), encoding="utf-8")
