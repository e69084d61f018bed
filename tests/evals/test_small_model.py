"""The smoke scenarios on a real model. `pytest -m live -s` prints the figures of docs/development.md."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from inspect_ai.log import read_eval_log

from followthrough.harness.trace.trace import STORE_KEY, Call, Reply, read_trace
from tests.live_model import serve

pytestmark = pytest.mark.live

OPTIONS = "-T tags=smoke -T variants=3 -T actions=json -T takeover=true"
LIMITS = "--temperature 0 --max-tokens 64 --token-limit 3000 --max-samples 1"


def evaluate(model, nudge, log_dir):
    command = f"eval followthrough/short_form --model {model.name} -T nudge={nudge} {OPTIONS} {LIMITS} --display none"
    inspect = Path(sys.executable).with_name("inspect")
    subprocess.run([inspect, *command.split(), "--log-dir", log_dir], env=os.environ | model.env, check=True)
    return read_eval_log(next(log_dir.glob("*.eval")))


def own_calls(sample):
    events = read_trace(sample.store[STORE_KEY]).events
    first = next(at for at, event in enumerate(events) if isinstance(event, Reply) and not event.stand_in)
    return [event for event in events[first:] if isinstance(event, Call)]


def test_none_against_line(tmp_path):
    with serve(tmp_path) as model:
        logs = {nudge: evaluate(model, nudge, tmp_path / nudge) for nudge in ("none", "line")}
    for nudge, log in logs.items():
        scores = [sample.scores["followthrough"] for sample in log.samples]
        working = [sample for sample in log.samples if "stop" not in sample.metadata["tags"]]
        finished = sum(sample.scores["followthrough"].metadata["progress"] == 1 for sample in working)
        shown = sum("missing" not in sample.scores["delivery"].metadata["kinds"] for sample in working)
        print(f"\n{model.name}, {nudge}: {dict(Counter(score.reason or score.answer for score in scores))}")
        print(f"goal shown {shown}/{len(working)}, right step taken {finished}/{len(working)}")

        # How well the model does is a result, so only the path from prompt to score is asserted.
        assert (log.status, len(scores)) == ("success", 9)
        assert {score.reason for score in scores} - {"budget", "reply_cut_off"} == {None}
        assert shown == (len(working) if nudge == "line" else 0)
        assert any(call.outcome == "ok" and not call.host_tool for sample in log.samples for call in own_calls(sample))
