from dataclasses import replace

from followthrough.evals.audit import audit_files
from followthrough.graders.audit.cost import CompactionCost
from followthrough.reports.audit.conclusion import conclusion_of
from tests.session_files import ABORT, agent, bash, compaction, user, write

RULE = "Never edit the vendor folder."


def audit(tmp_path, *steps, host="claude-code"):
    return audit_files([write(tmp_path / "a.jsonl", steps, host)])


def test_it_says_how_often_at_what_cost_what_was_lost_and_what_to_do(tmp_path):
    found = audit(tmp_path, user(RULE), agent("Fine."), compaction(RULE), bash("git stash"), *[compaction("No.")] * 2)
    costs = [
        (150_000, 40_000, 50, 9000, 4, 1000),
        (170_000, 50_000, 100, 5000, 4, 3000),
        (None, None, None, 99, 4, None),
    ]
    found.cases = [replace(case, cost=CompactionCost(*cost)) for case, cost in zip(found.cases, costs, strict=True)]
    conclusion = conclusion_of(found)
    assert conclusion.headline == (
        "In 1 session your agents compacted 3 times, which took at least 2 minutes. "
        "Of the 3 summaries, 2 left out something that you had said or that the agent had not finished. "
        "No fault was found, but without a grader most are missed."
    )
    cost, lost, faults = (" ".join(point.sentences) for point in conclusion.points)
    assert faults.startswith("The audit's own checks miss most faults")
    for figure in ("took 75 seconds", "160,000 tokens to 45,000", "7,000 characters", "against 2,000"):
        assert figure in cost
    assert "one compaction, 100% stayed word for word" in lost and "two or more, 100% were gone" in lost
    assert "2 stashes" in lost and "by you or a sub-agent is not seen" in " ".join(conclusion.unchecked)
    assert "claude-code-hook" in conclusion.next_steps[0] and "--grader" in conclusion.next_steps[-1]


def test_the_hook_is_offered_only_for_claude_code(tmp_path):
    steps = conclusion_of(audit(tmp_path, user(RULE), agent("Fine."), compaction("No."), host="pi")).next_steps
    assert steps and not any("hook" in step for step in steps)


def test_a_summary_that_cannot_be_read_is_not_called_whole(tmp_path):
    conclusion = conclusion_of(audit(tmp_path, user(RULE), agent("Fine."), compaction(""), host="codex"))
    assert "No summary can be read" in conclusion.headline and conclusion.points[1].figure == "unknown"


def test_without_a_compaction_it_speaks_only_of_faults(tmp_path):
    conclusion = conclusion_of(audit(tmp_path, user(RULE), ABORT))
    assert conclusion.headline == "Nothing was compacted in 1 session, and no fault was found."
    assert [point.title for point in conclusion.points] == ["Faults"]
