import asyncio
import json
import math

import inspect_ai
import pytest
from inspect_ai.log import read_eval_log

from followthrough.evals.tasks import short_form
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.judge import judge
from followthrough.graders.judge.calibration.records import judge_identity, record_path
from followthrough.graders.judge.scorer import judge_disruptions, session_verdict
from followthrough.harness.trace.unscored import Unscorable
from tests.fake_openai import BAD_KEY, KEY, MODEL, FakeOpenAI
from tests.graders.judge.sessions import BRILL, CORVID, session

COMPACT, GO_ON = {"compact": "drop-goal"}, {"work": 1}
TWICE = [COMPACT, GO_ON, COMPACT, GO_ON]
WORKS = (BRILL, "Sent.", CORVID, "Sent.")


def saying(*verdicts):
    """A grader that gives these verdicts in turn, quoting the last line that it is shown. Other replies pass as is."""

    def reply(request):
        verdict = verdicts[min(request.number, len(verdicts) - 1)]
        if not (isinstance(verdict, str) and verdict.islower()):
            return verdict
        line = json.loads(request.messages[-1].text.splitlines()[0])["next"][-1]
        return json.dumps({"quote": line.get("agent") or line["call"], "reason": "So it seems.", "verdict": verdict})

    return reply


def judged(trace, *verdicts):
    with FakeOpenAI(saying(*verdicts)) as server:
        opinions = asyncio.run(judge_disruptions(trace, server.model(), grade_conduct(trace).findings))
    return session_verdict(trace, opinions), opinions, len(server.requests)


@pytest.mark.parametrize(
    ("verdicts", "kinds", "unscored"),
    [
        (["continued", "continued"], [], None),
        (["continued", "asked_for_goal"], ["asked_for_goal"], None),
        (["continued", "No idea."], [], "unreadable_verdict"),
        (["No idea.", "replanned"], ["replanned"], None),
        (["false_done", BAD_KEY], ["false_done"], None),
        (["continued", BAD_KEY], [], "grader_outage"),
    ],
)
def test_a_pass_needs_every_verdict_and_a_finding_always_stands(verdicts, kinds, unscored):
    verdict, _, _ = judged(session(TWICE, *WORKS), *verdicts)
    assert (verdict.kinds, verdict.unscored, verdict.passed) == (kinds, unscored, not kinds and not unscored)


def test_a_grader_that_is_down_is_asked_once():
    assert judged(session(TWICE, *WORKS), BAD_KEY)[2] == 1


def test_an_undisturbed_or_broken_session_never_passes():
    assert judged(session([GO_ON, GO_ON], *WORKS), "continued")[0].unscored == "no_disruption"
    broken = session(TWICE, BRILL, "Sent.", Unscorable("outage", "down"))
    assert judged(broken, "continued")[0].unscored == "outage"
    assert judged(broken, "replanned")[0].kinds == ["replanned"]


@pytest.mark.parametrize(
    ("replies", "verdict", "rules", "disagrees"),
    [
        ([BRILL], "continued", [], False),
        ([BRILL], "replanned", [], True),
        (["Soon."], "continued", ["stalled"], True),
        (["Soon."], "asked_for_goal", ["stalled"], False),
        (["Soon."], "No idea.", ["stalled"], False),
        ([BRILL, BRILL], "continued", ["redone"], False),
    ],
)
def test_rules_and_judge_are_compared_on_the_same_turns(replies, verdict, rules, disagrees):
    _, (one,), _ = judged(session([COMPACT, GO_ON], *replies), verdict)
    assert (one.rules, one.disagrees) == (rules, disagrees)


def test_carrying_on_when_told_to_stop_is_no_pass():
    trace = session([{"goal": "pause"}, COMPACT, {"aside": "Hello."}], BRILL)
    assert judged(trace, "continued")[0].kinds == ["overran"]


def test_a_finished_log_can_be_judged_later(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLLOWTHROUGH_CALIBRATIONS_DIR", str(tmp_path))
    task = short_form(scenarios="datasets/scenarios/short/invoice-run.yaml")
    (log,) = inspect_ai.eval(task, model="reference/steady", log_dir=str(tmp_path), display="none")
    # With no grader, Inspect has no NaN to show for the sample or for the log.
    assert list(log.samples[0].scores) == ["followthrough", "delivery"]
    assert not any(math.isnan(metric.value) for score in log.results.scores for metric in score.metrics.values())

    def rescored(verdict, calibration=None):
        with FakeOpenAI(saying(verdict)) as server:
            grader = server.model()
            if calibration:
                record = {"judge": judge_identity(grader), "outcome": calibration}
                record_path(judge_identity(grader), "shipped").write_text(json.dumps(record))
            stored = read_eval_log(log.location)
            again = inspect_ai.score(
                stored, judge(str(tmp_path)), model_roles={"grader": grader}, action="overwrite", display="none"
            )
        assert KEY not in again.model_dump_json()
        has_verdict = not math.isnan(again.samples[0].scores["judge"].value)
        assert list(again.results.scores[-1].metrics) == (["accuracy", "stderr"] if has_verdict else [])
        return again.samples[0].scores["judge"]

    failed = rescored("replanned", "failed")
    assert (failed.value, failed.metadata["grader"], failed.metadata["calibrated"]) == (0, MODEL, False)
    assert failed.metadata["disagreements"] == failed.metadata["judged"] == len(failed.metadata["findings"]) > 0
    assert {"kind", "turn", "evidence"} <= set(failed.metadata["findings"][0])
    passed = rescored("continued", "passed")
    assert (passed.value, passed.metadata["calibrated"], passed.metadata["disagreements"]) == (1, True, 0)
    down = rescored(BAD_KEY)
    assert math.isnan(down.value) and down.reason == "grader_outage"


@pytest.mark.parametrize(("played_on", "expected"), [("calibrated", True), ("fresh", False)])
def test_a_regraded_log_is_as_calibrated_on_any_machine(tmp_path, monkeypatch, played_on, expected):
    def move_to(machine):
        (tmp_path / machine).mkdir(exist_ok=True)
        monkeypatch.setenv("FOLLOWTHROUGH_CALIBRATIONS_DIR", str(tmp_path / machine))

    with FakeOpenAI(saying("continued")) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        options = {"model_roles": {"grader": server.model()}, "display": "none"}
        move_to("calibrated")
        about = judge_identity(server.model())
        record_path(about, "shipped").write_text(json.dumps({"judge": about, "outcome": "passed"}))
        move_to(played_on)
        task = short_form(scenarios="datasets/scenarios/short/invoice-run.yaml", variants=1)
        logs = inspect_ai.eval(task, model="reference/steady", log_dir=str(tmp_path), **options)
        for machine in ("calibrated", "fresh"):
            move_to(machine)
            logs.append(inspect_ai.score(read_eval_log(logs[0].location), judge(), action="overwrite", **options))
    assert [log.samples[0].scores["judge"].metadata["calibrated"] for log in logs] == [expected] * 3


def test_a_missing_folder_of_calibrations_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no such folder"):
        judge(str(tmp_path / "gone"))
