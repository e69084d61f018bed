import json

import pytest
from inspect_ai.model import GenerateConfig, get_model

from followthrough.graders.judge.calibration import records
from followthrough.graders.judge.calibration.records import is_calibrated, judge_identity, record_path


def judge(name="reference/steady", **config):
    return judge_identity(get_model(name, config=GenerateConfig(**config), memoize=False))


def record(cases, outcome):
    record_path(judge(), cases).write_text(json.dumps({"judge": judge(), "outcome": outcome}))


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLLOWTHROUGH_CALIBRATIONS_DIR", str(tmp_path))


def test_a_pass_holds_for_that_model_settings_and_prompt_only(monkeypatch):
    assert not is_calibrated(judge())
    record("shipped", "passed")
    assert is_calibrated(judge()) and is_calibrated(judge(temperature=0, max_connections=3))
    assert not is_calibrated(judge("reference/idle"))
    assert not is_calibrated(judge(temperature=1)) and not is_calibrated(judge(reasoning_effort="low"))
    monkeypatch.setattr(records, "PROMPT_VERSION", "2-reworded")
    assert not is_calibrated(judge())


def test_a_failure_on_either_set_of_cases_stands():
    record("own", "passed")
    assert is_calibrated(judge())
    record("shipped", "failed")
    assert not is_calibrated(judge())


@pytest.mark.parametrize("content", ["{", "[]", '{"outcome": "passed", "judge": {"model": "another"}}'])
def test_a_damaged_or_foreign_record_is_no_pass(content):
    record_path(judge(), "shipped").write_text(content)
    assert not is_calibrated(judge())
