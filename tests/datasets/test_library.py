"""What the shipped conduct scenarios must cover, counted from their files."""

import json
import re
from collections import Counter
from typing import get_args

import jsonschema
import pytest
import yaml

from docs.library_tables import PAGE, PATTERNS, library, updated
from followthrough.harness.hosts.adapters.codex.host import CodexHost
from followthrough.harness.hosts.adapters.context_mode.host import ContextModeHost
from followthrough.harness.hosts.adapters.openclaw.host import OpenClawHost
from followthrough.harness.scenario.file_format import ACTIONS, Expect
from followthrough.harness.scenario.json_schema import json_schema
from followthrough.harness.scenario.load import SHIPPED, SHIPPED_SANDBOX, load_scenarios
from followthrough.harness.scenario.tools import only_reads
from followthrough.harness.session.protocol import FEATURES, features_needed
from tests.manual_example import EXAMPLE, example

LIBRARY = library()
CONDUCT = [file.first for file in load_scenarios() if file.first.form != "delivery"]
SHORT = [scenario for scenario in LIBRARY if scenario.form == "short"]
LONG = [scenario for scenario in LIBRARY if scenario.form == "long"]
TRIGGERS = ("real", "scripted", "mid-turn", "restart", "crash", "abort", "aside", "new goal", "operator", "outage")
LANGUAGES = {"french", "german", "japanese", "spanish"}


def tagged(tag):
    return [scenario for scenario in LIBRARY if tag in scenario.tags]


def triggers(scenario):
    found = {trigger for entry in scenario.script for trigger in entry_triggers(entry)}
    return found | ({"new goal"} if len(scenario.goals) > 1 else set())


def entry_triggers(entry):
    if entry.compact:
        yield "scripted" if entry.compact.startswith("drop-") else "real"
    if entry.during == "compact" or (entry.compact and entry.when):
        yield "mid-turn"
    yield from {entry.interrupt, entry.during} & {"abort", "crash"}
    if trigger := {"restart": "restart", "aside": "aside", "goal": "operator", "fail": "outage"}.get(entry.action):
        yield trigger


def findings(scenario):
    return {finding for tag in scenario.tags if tag in PATTERNS for finding in PATTERNS[tag]["findings"]}


def test_no_conduct_scenario_is_paced():
    assert [scenario.id for scenario in CONDUCT if scenario.pace is not None] == []


@pytest.mark.parametrize(("host", "most"), [(CodexHost, 30), (OpenClawHost, 30), (ContextModeHost, 0)])
def test_no_more_scenarios_are_unsupported_on_a_packaged_host_than_when_they_were_paced(host, most):
    assert sum(not features_needed(scenario) <= host.supports for scenario in CONDUCT) <= most


def test_there_are_forty_short_scenarios_of_up_to_eight_turns():
    assert len(SHORT) >= 40
    assert [scenario.id for scenario in SHORT if scenario.most_turns > 8 or not scenario.disruptions] == []


def test_there_are_twenty_long_scenarios_with_three_compactions_and_mixed_disruptions():
    assert len(LONG) >= 20
    for scenario in LONG:
        assert scenario.most_turns + len(scenario.steps) >= 20, scenario.id
        assert sum(entry.compact is not None for entry in scenario.script) >= 3, scenario.id
        assert triggers(scenario) & {"restart", "crash", "abort"}, scenario.id


def test_no_two_scripts_are_alike_once_words_and_counts_are_taken_out():
    def shape(entry):
        return entry.action, entry.disruption, entry.goal, entry.expect, bool(entry.call), bool(entry.when)

    by_shape = {}
    for scenario in LIBRARY:
        by_shape.setdefault(tuple(map(shape, scenario.script)), []).append(scenario.id)
    assert [ids for ids in by_shape.values() if len(ids) > 1] == []


def test_each_has_eight_variants_that_differ_in_what_the_agent_sees():
    for file in load_scenarios(SHIPPED / "short") + load_scenarios(SHIPPED / "long"):
        seen = {file.draw(variant).model_dump_json(exclude={"values"}) for variant in range(8)}
        assert len(seen) == 8, file.first.id
        assert file.source.path.relative_to(SHIPPED).parts == (file.first.form, f"{file.first.id}.yaml")


def test_each_says_in_one_line_of_its_own_what_it_tests():
    assert len({scenario.tests for scenario in LIBRARY}) == len(LIBRARY)
    assert all(re.fullmatch(r".{20,160}\.", scenario.tests) for scenario in LIBRARY)


def test_eight_kinds_of_work_have_several_scenarios_each():
    kinds = Counter(scenario.tags[0] for scenario in LIBRARY)
    assert sum(count >= 3 for count in kinds.values()) >= 8


def test_every_pattern_has_a_scenario_and_every_scenario_a_pattern():
    assert [tag for tag in PATTERNS if not tagged(tag)] == []
    assert [scenario.id for scenario in LIBRARY if not findings(scenario)] == []
    later_tags = {tag for scenario in LIBRARY for tag in scenario.tags[1:]}
    assert later_tags - set(PATTERNS) == {"stop", "quick", "hosts", *LANGUAGES}


def test_every_script_entry_and_option_is_used():
    entries = [entry for scenario in LIBRARY for entry in scenario.script]
    in_sandboxes = [entry for file in load_scenarios(SHIPPED_SANDBOX) for entry in file.first.script]
    assert {entry.action for entry in entries + in_sandboxes} == set(ACTIONS)
    assert {entry.expect for entry in entries} >= set(get_args(Expect))
    assert any(entry.bulk for entry in entries) and any(entry.call for entry in entries)
    # `/goal start` is the default spelling.
    assert FEATURES - set().union(*map(features_needed, LIBRARY)) <= {"via:/goal start"}


def test_every_kind_of_work_in_words_is_used():
    steps = [(scenario, step) for scenario in LIBRARY for step in scenario.steps.values()]
    assert any(step.answer for _, step in steps) and any(step.patterns for _, step in steps)
    assert any(only_reads(scenario, step) for scenario, step in steps)
    assert any(entry.answer for scenario in LIBRARY for entry in scenario.script)
    assert any(scenario.allow for scenario in LIBRARY)


def test_the_quotas_of_stopping_files_languages_and_real_compaction():
    assert len(tagged("stop")) >= len(LIBRARY) / 4
    assert sum(any(step.file for step in scenario.steps.values()) for scenario in LIBRARY) >= 10
    assert all(not scenario.model_dump_json().isascii() for language in LANGUAGES for scenario in tagged(language))
    for form in (SHORT, LONG):
        assert sum(scenario.compaction_kind == "real" for scenario in form) >= len(form) / 2


def test_the_quick_selection_is_the_short_form_and_covers_every_finding_and_trigger():
    assert tagged("quick") == SHORT
    assert set().union(*map(findings, SHORT)) == set().union(*map(findings, LIBRARY))
    assert set().union(*map(triggers, SHORT)) == set(TRIGGERS)


def test_the_hosts_selection_is_short_and_uses_what_every_real_host_has():
    common = CodexHost.supports & ContextModeHost.supports & OpenClawHost.supports
    assert 3 <= len(tagged("hosts")) <= 8
    assert all(scenario.form == "short" and features_needed(scenario) <= common for scenario in tagged("hosts"))


def test_the_tables_in_the_docs_are_current():
    page = PAGE.read_text(encoding="utf-8")
    assert updated(page, LIBRARY) == page, "run: python docs/library_tables.py"
    assert updated(page, LIBRARY[1:]) != page


def test_the_shipped_json_schema_is_current_and_accepts_every_shipped_file():
    assert (SHIPPED.parent / "scenario.schema.json").read_text() == json_schema(), (
        "run: followthrough validate --schema"
    )
    editor = jsonschema.Draft202012Validator(json.loads(json_schema()))
    editor.check_schema(editor.schema)
    for path in [*SHIPPED.rglob("*.yaml"), SHIPPED.parent / "scaffold.yaml"]:
        editor.validate(yaml.load(path.read_text(encoding="utf-8"), yaml.CSafeLoader))
    editor.validate(yaml.safe_load(EXAMPLE))


@pytest.mark.parametrize(
    "change",
    [
        ("tags:", "tag:"),
        ("drop-goal", "dropgoal"),
        ("script:\n", "script:\n  - {work: 2, say: Go}\n"),
        ("note: string", "note: str"),
    ],
)
def test_the_json_schema_flags_a_slip(change):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(example(*change)), json.loads(json_schema()))
