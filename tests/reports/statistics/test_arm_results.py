import json

import pytest

from followthrough.reports.report.build import write_report
from tests.reports.made_logs import Session, numbered, write_log


def passed(compactions):
    return Session(measures={"compactions": compactions})


def failed(after, of):
    return Session("broke_rule", measures={"compactions": of, "compactions_before_finding": after})


def test_a_session_counts_only_for_the_compactions_that_it_reached_on_track(tmp_path):
    early = Session(unscored="not_disrupted", measures={"compactions": 0})
    outage = Session(unscored="outage", measures={"compactions": 9})
    authored = Session(measures={"compactions": 1}, about={"compaction_kind": "authored"})
    sessions = [failed(0, 0), early, outage, authored, failed(1, 7), failed(2, 2), passed(3)]
    write_log(tmp_path / "logs", numbered(sessions), model="openai/agent")
    write_report(tmp_path / "logs", tmp_path / "out")
    results = json.loads((tmp_path / "out" / "results.json").read_text())
    (arm,) = results["arms"]
    stretches = arm["on_track_by_compactions"]
    assert [(each["reached"], each["failed"]) for each in stretches] == [(6, 1), (4, 1), (2, 1), (1, 0)]
    assert [each["on_track"] for each in stretches] == pytest.approx([5 / 6, 5 / 8, 5 / 16, 5 / 16])
    assert arm["by_compaction"] == {"authored": {"passed": 1, "scored": 1}, "scripted": {"passed": 1, "scored": 4}}
    assert any("passed 1 of 1 of those, and 1 of 4 others" in note for note in results["notes"])
