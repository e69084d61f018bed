"""Which sessions get a transcript, and how it is stored."""

import pytest

from followthrough.reports.data.sessions import load_sessions
from followthrough.reports.report import timelines
from tests.reports.made_logs import Session, write_control, write_log
from tests.reports.played_logs import SCENARIO
from tests.support import canned, run, scenario

REPLY = "A reply that is in the transcript, and in the context before and after the restart."


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    logs = tmp_path_factory.mktemp("logs")
    trace = run(scenario(SCENARIO.replace("compact: drop-goal", "restart: history")), canned(REPLY))
    passes, fails = Session(trace=trace), Session("stalled", trace=trace)
    write_log(logs, {"fails": fails, "passes": passes})
    write_control(logs, {"fails": passes, "passes": passes})
    write_log(logs, {"agents": passes}, host="pi@1.10.0")
    return load_sessions(logs).table


def test_a_small_run_has_every_transcript_and_each_file_holds_a_text_once(table, tmp_path):
    assert len(timelines.write_timelines(table, tmp_path).places) == len(table) == 5
    assert {file.read_text().count(REPLY) for file in (tmp_path / "timelines").iterdir()} == {1}


def test_a_large_run_has_those_of_failures_their_controls_and_agents(table, tmp_path, monkeypatch):
    monkeypatch.setattr(timelines, "SMALL_RUN", 4)
    places = timelines.write_timelines(table, tmp_path).places
    assert sorted(table.loc[list(places), "scenario"]) == ["agents", "fails", "fails"]
