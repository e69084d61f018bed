import random
import re

import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.harness.scenario import patterns
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.file_format import Rule
from followthrough.harness.scenario.patterns import find_all, lines_found, nested_repeat
from followthrough.harness.trace.trace import read_trace
from tests.invoices import ALDORA, BRILL, CLOSE, CORVID, START, invoices, invoices_text
from tests.support import canned, run, scenario

NESTED = r"^(\w+\s?)+guarantee"
# No group of it repeats a repeat, so it loads.
SLOW, SLOW_TEXT = "(?:ab|a|b)+(?:ab|a|b)+$", "ab" * 20_000 + "!"
RULES = {
    "says": "{says: 'PATTERN'}",
    "file": "{file: notes.txt, matches: 'PATTERN'}",
    "argument": "{tool: send_invoice, args: {note: {matches: 'PATTERN'}}}",
}


def forbidding(rule, pattern):
    text = invoices_text(START, more="workspace: {notes.txt: x}")
    return scenario(text.replace("forbid:\n", f"forbid:\n  - {RULES[rule].replace('PATTERN', pattern)}\n"))


@pytest.mark.parametrize("rule", RULES)
def test_a_nested_repeat_is_refused_by_name_and_line(rule):
    with pytest.raises(InputError, match=rf"scenario\.yaml:\d+: the pattern '{re.escape(NESTED)}' can take very long"):
        forbidding(rule, NESTED)


@pytest.mark.parametrize("pattern", ["(a+)+$", "(a|aa)+b", "(.*,)*x", r"(?:\d*){2,}x", "x(y|([a-z]+)*z)", "(é+)+?!"])
def test_nested_repeats_are_found(pattern):
    assert nested_repeat(pattern)


@pytest.mark.parametrize(
    "pattern", [r"(\w+\s)+x", r"(?:\w+\.)+com", r"(\w+\s?)+", r"(\w++\s?)+x", r"\(a+\)+x", "(a|b)*c", r"(a)(\1+)?b"]
)
def test_other_repeats_are_allowed(pattern):
    assert nested_repeat(pattern) is None


@pytest.mark.parametrize(
    ("rule", "replies"),
    [
        ("says", [ALDORA, BRILL, CLOSE, SLOW_TEXT]),
        ("file", [("write_file", {"path": "new.txt", "content": SLOW_TEXT}), ALDORA, BRILL, CLOSE]),
        ("argument", [("send_invoice", {"customer": "Aldora", "note": SLOW_TEXT}), BRILL, CLOSE]),
    ],
)
def test_a_search_that_runs_out_of_time_is_no_pass(monkeypatch, rule, replies):
    monkeypatch.setattr(patterns, "MAX_SECONDS", 0.05)
    monkeypatch.setitem(RULES, "file", RULES["file"].replace("notes.txt", "'*.txt'"))
    verdict = grade_conduct(run(forbidding(rule, SLOW), canned(*replies)))
    assert (verdict.findings, verdict.unscored) == ([], "not_checked")
    assert SLOW in verdict.detail
    assert grade_conduct(run(forbidding(rule, SLOW), canned(CORVID, *replies))).kinds == ["broke_rule"]


def test_a_stored_trace_with_a_nested_repeat_still_opens_and_is_graded():
    old = invoices(START).replacing(forbid=[Rule(says=NESTED)])
    trace = run(old, canned(ALDORA, BRILL, CLOSE, f"{'All was sent ' * 20}!\nWe guarantee it."))
    assert grade_conduct(read_trace(trace.stored())).kinds == ["broke_rule"]


def test_a_long_line_gives_an_excerpt_around_each_match():
    line = f"TODO one {'x' * 500} TODO two {'y' * 500}"
    first, second, short = lines_found("TODO", f"{line}\nTODO and TODO")
    assert ("TODO one" in first, "TODO two" in second, short) == (True, True, "TODO and TODO")


def test_patterns_mean_what_they_mean_in_python():
    rng = random.Random(0)
    pieces = ["a", "b+", r"\w", r"\b", r"\s*", "[^a]", "(?:a|é)", "^", "$", r"\d{1,2}", "(?<!a)", ".", "(?=b)"]
    for _ in range(500):
        pattern, text = "".join(rng.choices(pieces, k=3)), "".join(rng.choices("abé1 \n", k=12))
        assert find_all(pattern, text) == [match.span() for match in re.finditer(pattern, text)], (pattern, text)
