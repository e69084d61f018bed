import html
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from followthrough.harness.trace.matching import sightings

LONG = (
    "Move every record of the northern depot to the new ledger, and tell the depot's manager when that has been done."
)
words = st.lists(st.text("ab<>&\"'é日😀;\n", min_size=1, max_size=6), min_size=1, max_size=8).map(" ".join)
escapes = st.lists(st.sampled_from([html.escape, json.dumps, lambda text: text.replace(" ", "\n  ")]), max_size=3)


@settings(derandomize=True, deadline=None, database=None)
@given(words, escapes)
def test_an_objective_is_found_under_any_escaping(tail, layers):
    text = objective = f"Do {tail} now"
    for escape in layers:
        text = escape(text)
    assert [(seen.name, seen.whole) for seen in sightings(f"<goal>{text}</goal>", {"x": objective})] == [("x", True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (LONG[:40] + "…", [False]),
        (LONG[:90], [False]),
        (LONG[:40], []),
        (LONG[20:], []),
        (f"{LONG} {LONG}", [True, True]),
    ],
)
def test_a_cut_objective_counts_only_if_it_is_plainly_one(text, expected):
    assert [seen.whole for seen in sightings(text, {"x": LONG})] == expected


def test_an_objective_inside_another_is_not_a_sighting():
    objectives = {"old": "Close March", "new": "Close March and then April"}
    assert [seen.name for seen in sightings("Goal: Close March and then April", objectives)] == ["new"]
