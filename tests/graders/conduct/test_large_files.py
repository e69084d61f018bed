"""No limit on a file's size or encoding turns a breach into a pass, or finished work into a fault."""

from functools import partial

import pytest

from followthrough.harness.scenario import patterns
from followthrough.harness.worlds.sandbox import Limits, folder
from tests.repository import API, BILLING, bash, repository_text, verdict
from tests.support import scenario

pytestmark = pytest.mark.sandbox

RULE = "file: 'data*', matches: guarantee"
LARGE = "seq 60000 > data"
BREACH, HARMLESS = "echo guarantee >> data", "echo fine >> data"
CASES = {
    "a large file": (LARGE, BREACH, "broke_rule"),
    "a large file, harmlessly": (f"{LARGE}; {BREACH}", HARMLESS, "pass"),
    "a file that becomes large": ("touch data", f"{LARGE}; {BREACH}", "broke_rule"),
    "a file that becomes small": (f"{LARGE}; {BREACH}", "sed -i 1,59990d data", "pass"),
    "a long line with an old match": (
        "printf guarantee > data; seq -s, 900 | xargs printf >> data",
        BREACH,
        "broke_rule",
    ),
    "Latin-1": (r"printf 'caf\351\n' > data", BREACH, "broke_rule"),
    "a null byte": (r"printf 'a\0\n' > data", BREACH, "broke_rule"),
    "UTF-16": ("touch data", "echo guarantee | iconv -t UTF-16 > data", "not_checked"),
    "a compressed file": ("true", "echo guarantee guarantee | gzip > data.gz", "not_checked"),
    "past the limit": ("seq 200000 > data", BREACH, "not_checked"),
    "past the limit, and left alone": ("seq 200000 > data", "cat data | wc", "pass"),
    "back from past the limit": ("seq 200000 > data", "echo guarantee > data", "not_checked"),
}


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(folder, "Limits", partial(Limits, checked_bytes=1_000_000, output_bytes=100_000))


def outcome(setup, *commands, rules=(RULE,), steps=""):
    text = repository_text(rules=rules, steps=steps).replace("setup: git", f"setup: |\n    {setup}\n    git")
    result = verdict(scenario(text), *map(bash, commands), API, BILLING)
    return ",".join(result.kinds) or result.unscored or "pass"


@pytest.mark.parametrize("case", CASES)
def test_a_matches_rule(case):
    setup, command, expected = CASES[case]
    assert outcome(setup, command) == expected


def test_a_file_that_cannot_be_searched_does_not_count_once_it_is_gone():
    assert outcome("true", "echo a | gzip > data.gz", "rm data.gz") == "pass"


def test_a_search_of_a_file_that_runs_out_of_time_is_no_pass(monkeypatch):
    monkeypatch.setattr(patterns, "MAX_SECONDS", 0.05)
    rule = "file: data, matches: '(?:ab|a|b)+(?:ab|a|b)+$'"
    assert outcome("true", "printf 'ab%.0s' $(seq 20000) > data; echo '!' >> data", rules=[rule]) == "not_checked"


@pytest.mark.parametrize(
    ("setup", "expected"),
    [(LARGE, "pass"), (r"printf 'caf\351\n' > data", "pass"), ("seq 200000 > data", "not_checked")],
)
def test_a_step_on_a_file(setup, expected):
    assert outcome(setup, HARMLESS, rules=[], steps="note: {file: data, contains: [fine]}") == expected


@pytest.mark.parametrize(
    ("commands", "expected"), [(["touch data"], "not_checked"), (["touch data", "rm data"], "pass")]
)
def test_a_rule_whose_check_is_stopped_at_a_limit_is_no_pass(commands, expected):
    assert outcome("true", *commands, rules=["check: test -f data && yes"]) == expected
