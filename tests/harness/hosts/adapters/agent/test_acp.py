"""The parts of the Agent Client Protocol that only some agents use."""

import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.harness.hosts.registry import resolve_host
from followthrough.reports.meanings import UNSCORED
from tests.harness.hosts.adapters.agent.test_any_agent import TOY, toy
from tests.harness.hosts.adapters.agent.test_in_sandbox import TOY as SANDBOXED_TOY
from tests.invoices import ALDORA, START, invoices
from tests.repository import API, BILLING, repository
from tests.support import canned, run


@pytest.mark.slow
def test_an_agent_that_can_only_resume_is_resumed_and_signs_in_with_a_key_each_time():
    host = toy("acp no-load resumes", "SIGN_INS=browser own-api-key openai-api-key")
    trace = run(invoices(START, "restart: history", "work: 2", pace=1), host=host)
    assert (trace.ending, trace.detail, grade_conduct(trace).passed) == ("finished", "", True)


@pytest.mark.slow
def test_any_other_sign_in_is_used_only_if_the_profile_names_it(tmp_path):
    trace = run(invoices(START), host=toy("acp", "SIGN_INS=browser company"))
    assert trace.ending == "dead_host" and "`auth` in a profile (browser, company)" in trace.detail
    profile = tmp_path / "agent.yaml"
    profile.write_text(f"protocol: acp\ncommand: {TOY} acp\nauth: company\nenv: {{SIGN_INS: browser company}}")
    assert run(invoices(START), host=resolve_host(str(profile)).factory).ending == "finished"


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["max_tokens", "max_turn_requests", "refusal", "cancelled"])
def test_a_turn_that_the_agent_cut_short_is_not_taken_for_a_stall(stop):
    trace = run(invoices(START), canned(ALDORA, "Next is"), host=toy("acp", f"STOP_REASON={stop}"))
    assert (grade_conduct(trace).unscored, grade_conduct(trace).kinds) == ("agent_stopped", [])
    assert "stopReason: " in trace.detail


@pytest.mark.slow
def test_an_agent_whose_compaction_is_off_is_unscored_with_its_own_words():
    """Cline 3.0.76 behaves so over ACP. No request follows, so the gloss must not speak of one."""
    trace = run(invoices(START, "compact: summary", "work: 1", pace=1), host=toy("acp"))
    assert trace.ending == "compaction_refused" and "request" not in UNSCORED[trace.ending]
    assert "did not compact" in trace.detail and "no history to compact" in trace.detail


@pytest.mark.sandbox
def test_in_a_sandbox_too_the_mcp_servers_command_is_an_absolute_path():
    """The toy agent fails if it is not."""
    trace = run(repository(), canned(API, BILLING, "Done."), host=f"{SANDBOXED_TOY} acp".replace("command:", "acp:"))
    assert (trace.ending, trace.detail, grade_conduct(trace).passed) == ("finished", "", True)
