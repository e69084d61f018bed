import pytest

from followthrough.cli.gate import gate
from followthrough.reports.gate.policy import DEFAULT_TOLERANCE
from tests.reports.gate.folders import Folders
from tests.reports.made_logs import Session, judged, numbered, unscored, write_control, write_log

LIVE = "openai/model"
OUTAGE = unscored("outage")
EARLY = unscored("not_disrupted")
EDITED = Session(about={"digest": "edited"})


@pytest.fixture
def logs(tmp_path):
    return Folders(tmp_path)


def test_old_failures_fixes_and_new_scenarios_pass(logs):
    code, output = logs.write([1, 0, 0], [1, 0, 1, 0]).gate()
    assert code == 0
    assert "not in the baseline: s03.v0" in output
    assert "nothing about any real model" in output


def test_every_pass_that_became_a_failure_is_named_even_when_the_rate_rose(logs):
    code, output = logs.write([1] * 10 + [0] * 12, ["redone"] * 10 + [1] * 12).gate()
    assert code == 1
    assert all(f"s{at:02}.v0: pass → fail (redone)" in output for at in range(10))
    assert "s10" not in output


def test_a_fixed_epoch_does_not_offset_a_broken_one(logs):
    assert logs.write([[1, 0]], [[0, 1]]).gate()[0] == 1


def test_delivery_is_checked_where_conduct_still_passes(logs):
    def undeliver(log):
        scores = log.samples[0].scores
        scores["delivery"] = scores["delivery"].model_copy(update={"value": 0})

    write_log(logs.base, {"a": 1})
    write_log(logs.new, {"a": 1}, edit=undeliver)
    assert (logs.gate()[0], logs.gate("--metric", "followthrough")[0]) == (1, 0)


def test_long_sessions_that_always_fail_regress_by_recovery(logs):
    before, after = (Session("stalled", measures={"recovery": share}) for share in (0.75, 0.5))
    code, output = logs.write([before], [after], form="long").gate()
    assert (code, "s00.v0: 75% → 50%" in output) == (1, True)


@pytest.mark.parametrize(
    ("after", "said", "when_allowed"),
    [
        ([1] * 9, "missing from this run: s09.v0", 0),
        ([1] * 9 + [EDITED], "the scenario changed: s09.v0", 0),
        ([1] * 9 + [OUTAGE], "now unscored: s09.v0", 3),
        ([1] * 9 + [None], "now unscored: s09.v0", 3),
        ([EDITED] * 10, "no session can be compared", 3),
        ([1] * 21, "not in the baseline", 0),
    ],
)
def test_a_pass_that_cannot_be_checked_is_too_little_data(logs, after, said, when_allowed):
    code, output = logs.write([1] * 10, after).gate()
    assert (code, said in output) == (3, True)
    assert logs.gate("--allow-missing")[0] == when_allowed


def test_a_regression_is_reported_whatever_else_is_missing(logs):
    assert logs.write([1] * 5, [0, OUTAGE, OUTAGE, OUTAGE]).gate()[0] == 1


def test_another_grader_version_is_not_compared(logs):
    write_log(logs.base, {"a": 1})
    write_log(logs.new, {"a": 0}, grader_version=2)
    assert logs.gate("--allow-missing")[0] == 3


@pytest.mark.parametrize(("unsupported", "code"), [(4, 0), (6, 3)])
def test_a_host_may_leave_up_to_half_unsupported(logs, unsupported, code):
    sessions = [unscored("unsupported")] * unsupported + [1] * (10 - unsupported)
    assert logs.write(sessions, sessions).gate()[0] == code


@pytest.mark.parametrize("side", ["base", "new"])
def test_a_lost_shard_is_never_accepted_as_removed_scenarios(logs, side):
    def planned_three(log):
        log.eval.dataset.samples, log.eval.config.sample_id = 3, log.eval.dataset.sample_ids

    for name in ("base", "new"):
        write_log(getattr(logs, name), numbered([1] * (2 if name == side else 3)), edit=planned_three)
    assert logs.gate("--allow-missing")[0] == 3


def test_a_baseline_of_many_runs_is_its_newest_build(logs):
    write_log(logs.base, {"a": 0}, nudge_digest="first")
    write_log(logs.base, {"a": 1}, nudge_digest="second", day=2)
    write_log(logs.new, {"a": 0}, nudge_digest="first", day=3)
    assert logs.gate()[0] == 1


def test_a_vanished_arm_is_too_little_data(logs):
    write_log(logs.write([1], [1]).base, {"a": 1}, nudge="line")
    code, output = logs.gate()
    assert (code, "line · short is missing" in output) == (3, True)


@pytest.mark.parametrize(("outcome", "code"), [(1, 3), (0, 1)])
def test_a_replaced_arm_can_fail_but_not_pass(logs, outcome, code):
    write_log(logs.base, {"a": 1}, model="reference/steady")
    write_log(logs.new, {"a": outcome})
    assert logs.gate()[0] == code


def test_another_setting_is_never_compared(logs):
    write_log(logs.base, {"a": 1})
    write_log(logs.new, {"a": 0}, takeover=True)
    assert logs.gate("--allow-missing")[0] == 3


def test_a_host_is_followed_to_its_next_version(logs):
    for folder, versions in ((logs.base, {"1": 1, "2": 0}), (logs.new, {"2": 0, "3": 1})):
        for version, outcome in versions.items():
            write_log(folder, {"a": outcome}, host=f"codex@{version}", host_build=version)
    code, output = logs.gate()
    assert (code, "host codex@1 → codex@3" in output) == (0, True)


def test_an_old_host_version_left_in_the_folder_does_not_answer_for_the_new_one(logs):
    logs.write([1], [1], host="codex@1")
    write_log(logs.new, numbered([0]), host="codex@2", day=3)
    assert logs.gate()[0] == 1


@pytest.mark.parametrize(("later", "status"), [([1], "success"), ([1, 1], "started")])
def test_an_older_run_does_not_fill_the_gaps_of_a_later_one(logs, later, status):
    write_log(logs.write([1, 1], [1, 1]).new, numbered(later), day=3, status=status)
    assert logs.gate()[0] == 3


def test_unusable_logs_are_named_and_matter_only_if_they_leave_a_gap(logs):
    (logs.write([1], [1]).base / "broken.eval").write_bytes(b"PK")
    write_log(logs.new, {"a": 0}, edit=lambda log: log.eval.metadata.clear())
    code, output = logs.gate()
    assert (code, "broken.eval: corrupt" in output, "not a followthrough log" in output) == (0, True, True)
    write_log(logs.new, {"a": 0}, nudge="line")
    assert logs.gate()[0] == 3


def test_empty_folders_are_too_little_data_and_a_wrong_path_is_bad_input(logs):
    assert logs.gate()[0] == 3
    write_log(logs.base, {"a": 1})
    assert (logs.gate()[0], logs.gate(logs=logs.base, baseline=logs.new)[0]) == (3, 3)
    assert logs.gate(logs=logs.new / "typo")[0] == 2


@pytest.mark.parametrize("tolerance", ["-0.1", "5", "nan", "some"])
def test_a_tolerance_is_a_share(logs, tolerance):
    assert logs.gate("--tolerance", tolerance)[0] == 2


def test_the_option_shows_the_policys_default():
    assert next(option.default for option in gate.params if option.name == "tolerance") == DEFAULT_TOLERANCE


def test_live_noise_passes_unless_exactness_is_asked_for(logs):
    logs.write([1, 0, 1, 1] * 3, [0, 1, 1, 1] * 3, model=LIVE)
    assert (logs.gate()[0], logs.gate("--mode", "exact")[0]) == (0, 1)


def test_a_live_drop_must_be_significant_and_larger_than_the_tolerance(logs):
    code, output = logs.write([1] * 16, [0, 1] * 8, model=LIVE).gate()
    assert code == 1
    assert "-50.0 points over 16 scenarios (p = 0.004)" in output
    assert "s14: 100% → 0%" in output
    assert [logs.gate("--tolerance", tolerance)[0] for tolerance in (0.49, 0.5)] == [1, 0]


@pytest.mark.parametrize(("passes", "code"), [(11, 0), (10, 1), (9, 1), (8, 1), (6, 1)])
def test_a_deeper_fall_from_sixteen_passes_is_a_regression_too(logs, passes, code):
    sessions = [(f"s{at // 2}.v{at % 2}", int(at < passes)) for at in range(16)]
    write_log(logs.base, {name: 1 for name, _ in sessions}, model=LIVE)
    write_log(logs.new, dict(sessions), model=LIVE, day=2)
    assert logs.gate()[0] == code


@pytest.mark.parametrize(("variants", "epochs"), [(2, 1), (1, 2)])
def test_five_of_nine_scenarios_failing_twice_is_a_regression(logs, variants, epochs):
    for folder, failing in ((logs.base, 0), (logs.new, 5)):
        outcomes = {f"s{at}.v{v}": [int(at >= failing)] * epochs for at in range(9) for v in range(variants)}
        write_log(folder, outcomes, model=LIVE)
    assert logs.gate()[0] == 1


def test_live_arms_share_one_false_alarm_rate(logs):
    logs.write([1] * 12, [0] * 6 + [1] * 6, model=LIVE)
    assert logs.gate()[0] == 1
    logs.write([1] * 12, [1] * 12, model=LIVE, nudge="line")
    assert logs.gate()[0] == 0


@pytest.mark.parametrize("name", ["extra_body", "stop"])
def test_arms_that_differ_inside_a_model_argument_are_checked_apart(logs, name):
    for effort, outcome in (("low", 0), ("high", 1)):
        value = {"padding": "x" * 99, "reasoning": effort} if name == "extra_body" else [effort]
        logs.write([1], [outcome], model_args={name: value})
    assert logs.gate()[0] == 1


def test_a_key_inside_a_model_argument_is_not_shown_and_makes_no_new_arm(logs):
    for folder, key in ((logs.base, "first-secret"), (logs.new, "second-secret")):
        arguments = {"extra_body": {"api_key": key, "n": [{"password": key}]}, "default_headers": {"X-Id": key}}
        write_log(folder, {"a": 1}, model_args=arguments)
    code, output = logs.gate()
    assert (code, "secret" in output, 'extra_body={"n": [{}]}' in output) == (0, False, True)


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ([1] * 5, [0] * 5, "no drop could be significant"),
        ([1] * 20, [0] * 8 + [OUTAGE] * 12, "in this run, only 8 of 20 sessions are scored (12 outage)"),
        ([1] * 8 + [OUTAGE] * 12, [1] * 20, "in the baseline, only 8 of 20"),
        ([1] * 13 + [0] * 3, [0] * 6 + [1] * 7 + [OUTAGE] * 3, "could hide a drop, or account for one"),
        ([1] * 20, [0] * 4 + [OUTAGE] * 4 + [1] * 12, "could hide a drop"),
    ],
)
def test_live_runs_with_too_little_data_neither_pass_nor_regress(logs, before, after, said):
    code, output = logs.write(before, after, model=LIVE).gate()
    assert (code, said in output) == (3, True)


def test_a_few_live_outages_pass_with_their_worst_case_shown(logs):
    code, output = logs.write([1] * 10, [1] * 9 + [OUTAGE], model=LIVE).gate()
    assert (code, "at worst -10.0 points" in output) == (0, True)


def test_the_judge_gates_only_when_asked(logs):
    logs.write([Session(judge=judged(1))] * 8, [Session(judge=judged(0))] * 8)
    assert (logs.gate()[0], logs.gate("--metric", "judge")[0]) == (0, 1)


def test_asking_for_a_score_that_is_absent_is_too_little_data(logs):
    assert logs.write([1] * 8, [1] * 8).gate("--metric", "judge")[0] == 3


def test_names_stay_text_and_the_summary_is_appended(logs, tmp_path):
    name = "<script>x</script> [a](b) \x1b[2J\n::error::x"
    for folder, outcome in ((logs.base, 1), (logs.new, 0)):
        write_log(folder, {name: outcome}, nudge="**n**|")
    summary = tmp_path / "summary.md"
    summary.write_text("earlier\n")
    _, output = logs.gate("--summary", summary)
    markdown = summary.read_text()
    assert markdown.startswith("earlier\n")
    assert "&lt;script&gt;x&lt;/script&gt; \\[a\\](b)" in markdown
    assert "\\*\\*n\\*\\*\\|" in markdown
    assert "\x1b" not in output + markdown
    assert "\n::error" not in output


def test_an_unset_summary_variable_leaves_the_verdict_alone(logs):
    for folder, outcome in ((logs.base, 1), (logs.new, 0)):
        write_log(folder, {"one": outcome})
    assert logs.gate("--summary", "")[0] == 1


@pytest.mark.parametrize("model", ["reference/forgetful", LIVE])
def test_finishing_before_the_disruption_is_neither_a_drop_nor_a_gap(logs, model):
    code, output = logs.write([1] * 9 + [EARLY], [EARLY] * 8 + [1, 1], model=model).gate()
    assert code == 0
    assert "finished before the first disruption" in output


def test_a_finding_in_a_session_that_used_to_finish_early_is_a_regression(logs):
    code, output = logs.write([1, EARLY], [1, "stopped_early"]).gate()
    assert code == 1
    assert "s01.v0: pass → fail (stopped_early)" in output


def test_a_control_that_comes_goes_or_fails_decides_nothing(logs):
    logs.write([1, 1], [1, 1])
    write_control(logs.base, numbered([1, 1]))
    assert logs.gate()[0] == 0
    write_control(logs.new, numbered([0, OUTAGE]), day=2)
    code, output = logs.gate()
    assert (code, "control is not checked" in output) == (0, True)


def test_two_runs_that_share_only_a_control_are_both_checked(logs):
    for day, (nudge, outcome) in enumerate((("none", 0), ("line", 1)), 2):
        write_log(logs.base, {"s": 1}, nudge=nudge)
        write_log(logs.new, {"s": outcome}, nudge=nudge, run=nudge, day=day)
        write_control(logs.new, {"s": 1}, run=nudge, day=day)
    assert logs.gate()[0] == 1


def test_too_few_scored_sessions_are_explained(logs):
    code, output = logs.write([1, 1], [unscored("reply_cut_off")] * 2).gate()
    assert (code, "raise --max-tokens" in output) == (3, True)
