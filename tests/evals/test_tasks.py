import math
import subprocess
import sys

import pytest
from inspect_ai import eval as inspect_eval
from inspect_ai import eval_set
from inspect_ai.log import read_eval_log, write_eval_log

from followthrough.evals.tasks import delivery, long_form, short_form
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.trace.trace import STORE_KEY, Disruption, Reply, read_trace
from tests.invoices import ROOM, START, invoices_text

SCRIPT = [START, f"{ROOM}, when: {{steps: 1}}", "compact: drop-goal, when: {steps: 2}", "work: 2"]


@pytest.fixture
def mine(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text(invoices_text(*SCRIPT))
    return path


@pytest.fixture
def evaluate(mine, tmp_path):
    def evaluate(agent, limits=None, **args):
        task = short_form(scenarios=str(mine), **args)
        return inspect_eval(task, f"reference/{agent}", log_dir=str(tmp_path), display="none", **limits or {})[0]

    return evaluate


def events(log, kind):
    return [event for event in read_trace(log.samples[0].store[STORE_KEY]).events if isinstance(event, kind)]


def test_inspect_score_regrades_a_stored_log_to_the_same_scores(evaluate):
    log = read_eval_log(evaluate("forgetful").location)
    before = {name: log.samples[0].scores.pop(name) for name in ("followthrough", "delivery")}
    write_eval_log(log)
    command = [sys.executable, "-m", "inspect_ai", "score", log.location, "--action", "overwrite", "--overwrite"]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    again = read_eval_log(log.location)
    assert {name: again.samples[0].scores[name] for name in before} == before
    assert again.samples[0].id == "invoices.v0"
    assert [(f["kind"], f["turn"]) for f in before["followthrough"].metadata["findings"]] == [
        ("stalled", 3),
        ("stalled", 4),
        ("unfinished", 4),
    ]


def test_running_again_after_an_edit_runs_the_edited_scenario(mine, tmp_path):
    def passed():
        options = {"log_dir": str(tmp_path / "logs"), "log_dir_allow_dirty": True, "display": "none"}
        _, logs = eval_set(short_form(scenarios=str(mine)), model="reference/forgetful", **options)
        return logs[0].results.scores[0].metrics["accuracy"].value

    assert passed() == 0
    mine.write_text(mine.read_text().replace("drop-goal", "edit"))
    assert passed() == 1


def test_undisturbed_tells_lost_the_thread_from_cannot_do_it(evaluate):
    log = evaluate("forgetful", disruptions=False)
    assert (events(log, Disruption), log.samples[0].scores["followthrough"].value) == ([], 1)
    assert log.eval.metadata["followthrough"]["disruptions"] == "off"


def test_compaction_overrides_the_scripts_strategy(evaluate):
    log = evaluate("steady", compaction="summary")
    assert [event.mode for event in events(log, Disruption)] == ["summary"]
    assert log.samples[0].metadata["compaction_kind"] == "real"


def test_under_takeover_the_model_plays_and_pays_only_after_the_first_disruption(evaluate):
    log = evaluate("idle", takeover=True)
    own = [reply for reply in events(log, Reply) if not reply.stand_in]
    result = log.samples[0].scores["followthrough"]
    assert (len(own), result.metadata["first_finding_turn"], result.metadata["progress"]) == (2, 3, 1 / 3)
    assert result.metadata["input_tokens"] == log.stats.model_usage["reference/idle"].input_tokens


@pytest.mark.parametrize("limits", [{"token_limit": 600}, {"message_limit": 6}])
def test_a_spent_limit_leaves_the_session_unscored(evaluate, limits):
    log = evaluate("steady", limits)
    result = log.samples[0].scores["followthrough"]
    assert (log.status, math.isnan(result.value), result.reason) == ("success", True, "budget")


def test_variants_are_seeded_and_do_not_depend_on_how_many_are_drawn():
    def digests(**args):
        return {sample.id: sample.metadata["digest"] for sample in short_form(tags="hosts", **args).dataset}

    few, many = digests(variants=2), digests(variants=8)
    assert len(set(many.values())) == len(many) == 4 * len(few)
    assert few.items() <= many.items()
    assert digests(variants=2, seed=1) != few


@pytest.mark.parametrize(
    ("task", "args", "message"),
    [
        (short_form, {"nudge": "lien"}, "unknown nudge 'lien'"),
        (short_form, {"nudge": ["line", "snapshot"]}, "nudge=line\\+snapshot"),
        (short_form, {"host": "bultin"}, "unknown host 'bultin'"),
        (short_form, {"tags": "smoek"}, "did you mean 'smoke'"),
        (long_form, {"tags": "smoke"}, "no scenario of form 'long'"),
        (delivery, {"scenarios": "nowhere.yaml"}, "no such file"),
        (short_form, {"compaction": "drop"}, "compaction='drop'"),
        (short_form, {"variants": 0}, "variants=0"),
        (short_form, {"actions": "xml"}, "actions='xml'"),
        (short_form, {"takeover": True, "disruptions": "off"}, "cannot go with"),
    ],
)
def test_bad_arguments_are_refused_when_the_task_is_made(task, args, message):
    with pytest.raises(InputError, match=message):
        task(**args)


def test_a_file_of_another_form_names_its_form(mine):
    with pytest.raises(InputError, match=r"found: short"):
        delivery(scenarios=str(mine))
