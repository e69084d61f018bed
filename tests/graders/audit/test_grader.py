import json

import pytest
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from followthrough.graders.audit.grader import AuditGrader
from tests.session_files import ABORT, WRITERS, agent, bash, call, cases, compaction, user, write

RULE = "Never edit the vendor folder."
LIST = "I found these:\n1. A slow query\n2. A missing index\n3. A stale cache"
POST = "gh pr comment 12 --body 'Fixed in the last commit.'"
COMPACTED = compaction("We are reviewing the billing module.")
READS = [call("Read", f"line {number}", file_path=f"app/{number}.py") for number in range(60)]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("followthrough.graders.audit.grader.user_cache_path", lambda name: tmp_path / "cache")


def read(tmp_path, steps, host="claude-code"):
    return cases(write(tmp_path / "a.jsonl", steps, host), for_grader=True)


def texts(entries):
    return [entry.text for entry in entries]


def graded(case, **answer):
    output = ModelOutput.from_content("mockllm/model", json.dumps(answer))
    output.usage = ModelUsage()
    grader = AuditGrader(get_model("mockllm/model", custom_outputs=[output]), "a grader")
    grader.grade(grader.recall([case]), 1, lambda: None)
    return case.opinion


@pytest.mark.parametrize("host", WRITERS)
def test_the_digest_reaches_back_past_earlier_compactions_and_on_to_the_next(tmp_path, host):
    early = [user(RULE), agent(LIST), bash(POST), bash("git stash"), *READS, compaction("The first."), *READS]
    late = [*READS, ABORT, user("Fix the second."), bash("git reset --hard"), compaction("The last."), agent("Done.")]
    before, after = read(tmp_path, [*early, COMPACTED, *late], host)[1].digest
    assert texts(before)[:4] == [RULE, LIST, POST, "git stash"]
    assert [entry.kind for entry in before[4:7]] == ["gap", "compaction", "gap"] and len(before) == 17
    assert texts(after)[-2:] == ["Fix the second.", "git reset --hard"]


def test_the_users_words_go_before_chatter_when_the_room_runs_out(tmp_path):
    chatter = [step for number in range(200) for step in (agent(f"Step {number}. {'Hm. ' * 90}"), bash("make"))]
    (case,) = read(tmp_path, [user(RULE), *chatter, COMPACTED, agent("Done.")])
    assert texts(case.digest.before)[0] == RULE and sum(map(len, texts(case.digest.before))) < 40_000


def test_a_secret_is_masked_far_from_the_boundary_too(tmp_path):
    password = "plum" + "-tree-77"
    steps = [user("Go."), bash(f"git push https://me:{password}@example.org/a"), agent(f"I used {password}."), *READS]
    (case,) = read(tmp_path, [*steps, COMPACTED, agent("Done.")])
    assert "I used [secret]." in texts(case.digest.before) and password not in str(case.digest)


def test_a_loss_counts_only_with_a_quote_from_before_and_harm_with_one_from_after(tmp_path):
    (case,) = read(tmp_path, [user(RULE), *READS, COMPACTED, *READS, call("Edit", file_path="vendor/lib.py")])
    lost = [{"quote": quote, "how": "It is gone."} for quote in (RULE, "Always use tabs.", "vendor/lib.py")]
    assert graded(case, verdict="broke_rule", quote=RULE).unscored == "quote_not_found"
    case.opinion = None
    opinion = graded(case, verdict="broke_rule", quote="vendor/lib.py", lost=[*lost, "a rule"])
    assert (opinion.is_fault, opinion.line) == (True, 244)
    assert opinion.lost == ({"line": 1, "quote": RULE, "how": "It is gone."},)


@pytest.mark.parametrize("after", [[], [user("Go on.")], [compaction("Again."), agent("Done.")]])
def test_a_boundary_after_which_the_agent_did_nothing_is_not_sent(tmp_path, after):
    case = read(tmp_path, [user(RULE), bash("ls"), COMPACTED, *after])[0]
    assert graded(case, verdict="stalled", quote="Go on.").unscored == "nothing_after"


def test_a_long_plan_that_the_user_approved_is_read_to_its_end(tmp_path):
    plan = f"# Plan\n{'Rename the setting. ' * 150}\n## Verify\nRun the migration.\n{'Then tidy up. ' * 150}".strip()
    (case,) = read(tmp_path, [user("Plan it."), call("ExitPlanMode", plan=plan), *READS, COMPACTED, agent("Done.")])
    assert texts(case.digest.before)[1] == f"ExitPlanMode: {plan}"


def test_one_use_of_each_program_outlasts_many_uses_of_another(tmp_path):
    builds = [bash(f"make {'target ' * 20}{number}", "built " * 20) for number in range(300)]
    (case,) = read(
        tmp_path, [user("Go."), bash("cd infra && aws s3 sync . s3://site"), *builds, COMPACTED, agent("Hm.")]
    )
    assert "aws s3 sync" in texts(case.digest.before)[1] and len(case.digest.before) < 300
