"""Rewrite the tables of library.md from the scenario files: python docs/library_tables.py"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from followthrough.harness.scenario.load import SHIPPED, load_scenarios
from followthrough.harness.scenario.schema import Scenario
from followthrough.harness.scenario.yamlfile import read_yaml

PAGE = Path(__file__).with_name("library.md")
PATTERNS = read_yaml(SHIPPED.parent / "patterns.yaml").data


def library() -> list[Scenario]:
    """The conduct scenarios, without the few that are there for tiny models."""
    scenarios = [file.first for form in ("short", "long") for file in load_scenarios(SHIPPED / form)]
    return [scenario for scenario in scenarios if "smoke" not in scenario.tags]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in [header, ["---"] * len(header), *rows])


def _span(counts: list[int]) -> str:
    return f"{min(counts)} to {max(counts)}"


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
            _span([scenario.most_turns for scenario in group]),
            _span([len(scenario.steps) for scenario in group]),
            sum("stop" in scenario.tags for scenario in group),
            sum(scenario.workspace is not None for scenario in group),
            sum(scenario.compaction_kind == "real" for scenario in group),
        ]
        for name, group in groups.items()
    ]
    return _table(["", "scenarios", "most turns", "steps", "`stop`", "on files", "only real compaction"], rows)


def _link(scenario: Scenario) -> str:
    return f"[{scenario.id}](../datasets/scenarios/{scenario.form}/{scenario.id}.yaml)"


def _patterns(scenarios: list[Scenario]) -> str:
    rows = [
        [
            f"`{tag}`",
            pattern["pattern"],
            ", ".join(f"`{finding}`" for finding in pattern["findings"]),
            len(group := [scenario for scenario in scenarios if tag in scenario.tags]),
            ", ".join(map(_link, group[:1])),
        ]
        for tag, pattern in PATTERNS.items()
    ]
    return _table(["tag", "pattern", "finding", "scenarios", "example"], rows)


def updated(page: str, scenarios: list[Scenario]) -> str:
    tables = {"makeup": _makeup, "patterns": _patterns}
    return re.sub(
        r"(<!-- generated: (\w+) -->\n\n)(?:\|.*\n)*", lambda found: found[1] + tables[found[2]](scenarios), page
    )


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8"), library()), encoding="utf-8")
