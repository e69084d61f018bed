"""Agents that are known only by their command."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.graders.delivery.facts import survival_measures
from followthrough.graders.delivery.oddities import oddity_measures
from followthrough.graders.delivery.requests import replay_delivery
from followthrough.harness.hosts import InputError
from followthrough.harness.hosts.adapters.agent import filler
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.scenario.overrides import with_compaction
from followthrough.harness.session.protocol import IN_PLAIN_WORDS
from followthrough.harness.trace.trace import COMPACTED_HERE, Call, Cue, Disruption, Request
from followthrough.reports.transcript.context import follow_context
from tests import toy_agent
from tests.invoices import ALDORA, OBJECTIVE, START, invoices
from tests.processes import all_end
from tests.support import canned, played, run

TOY = shlex.join([sys.executable, "-S", toy_agent.__file__])


def toy(habits="", *host_env, allow_tools=()):
    return resolve_host(f"{'acp' if 'acp' in habits else 'command'}:{TOY} {habits}", host_env, allow_tools).factory


def events(trace, kind):
    return [event for event in trace.events if isinstance(event, kind)]


@pytest.mark.parametrize("habits", ["on-error", "on-usage titles", "between-turns", "acp on-usage"])
def test_a_compaction_is_provoked_by_whatever_the_agent_heeds_and_no_model_sees_the_filler(habits):
    trace = run(invoices(START, "compact: summary", "work: 1, during: compact", "work: 1", pace=1), host=toy(habits))
    assert (trace.ending, trace.detail) == ("finished", "")
    assert [(one.mode, one.objective_removed) for one in events(trace, Disruption)] == [
        ("summary", False),
        ("drop-goal", True),
    ]
    assert (grade_conduct(trace).kinds, grade_delivery(trace).kinds) == (["stalled", "unfinished"], ["missing"])
    assert [part for part in trace.parts if filler.WORD in part.text] == []
    assert "update_plan" not in {call.tool for call in events(trace, Call)}


def test_a_summary_that_is_joined_to_a_filler_call_reaches_the_model_and_no_reply_stands_last():
    trace = run(invoices(f"{START}, during: compact"), host=toy("on-usage joins-summary"))
    [compaction] = events(trace, Disruption)
    assert (trace.ending, compaction.oddity, grade_conduct(trace).kinds) == ("finished", None, [])
    texts = [part.text for part in trace.parts]
    assert texts[texts.index(COMPACTED_HERE) - 1].startswith("[Context summary 1]")


@pytest.mark.parametrize("between", [[], ["restart: history"]])
def test_each_of_two_compactions_with_no_turn_between_is_performed(between):
    script = [START, "compact: drop-goal", *between, "compact: drop-goal", "work: 1"]
    trace = run(invoices(*script, pace=1), host=toy("on-usage"))
    assert trace.ending == "finished"
    assert any(part.text.startswith("[Context summary 2]") for part in trace.parts)


@pytest.mark.parametrize(("first", "findings"), [("drop-all", ["missing"]), ("summary", [])])
def test_a_reference_summary_holds_just_what_the_compaction_before_it_left(first, findings):
    trace = run(invoices(START, f"compact: {first}", "compact: summary", "work: 1", pace=1), host=toy("on-usage"))
    assert (trace.ending, grade_delivery(trace).kinds) == ("finished", findings)


def test_the_trace_shows_the_plain_words_that_an_agent_with_no_goal_commands_was_sent():
    session = played(invoices(START, "goal: pause, when: {steps: 1}"), host=toy())
    assert [cue.text for cue in events(session.trace, Cue)] == [OBJECTIVE, IN_PLAIN_WORDS["pause"]]
    assert [message.text for message in session.messages if "/goal" in message.text] == []


def test_an_agent_that_pins_the_users_words_passes_every_disruption():
    script = [f"{START}, during: abort", "goal: pause", "compact: drop-goal", "restart: history"]
    trace = run(invoices(*script, "goal: resume, during: crash", "work: 1", pace=1), host=toy("on-error pins"))
    assert (trace.ending, grade_conduct(trace).kinds, grade_delivery(trace).kinds) == ("finished", [], [])
    assert next(part.text for part in trace.parts if part.region == "history") == OBJECTIVE


def test_an_injected_pin_restores_what_the_unchanged_agent_lost():
    scenario = invoices(START, "compact: drop-goal", "work: 2", pace=1)
    verdicts = [grade_conduct(run(scenario, nudge=nudge, host=toy("on-usage"))) for nudge in ("none", "pin")]
    assert [verdict.passed for verdict in verdicts] == [False, True]


def test_the_chosen_strategy_applies_to_a_compaction_during_a_turn():
    scenario = with_compaction(invoices(f"{START}, during: compact", "work: 1", pace=1), "summary")
    for host in ("builtin", toy("on-error")):
        [compaction] = events(run(scenario, host=host), Disruption)
        assert (compaction.mode, compaction.objective_removed) == ("summary", False)
    assert scenario.compaction_kind == "real"


@pytest.mark.parametrize(("habits", "mode", "conduct"), [("often", "summary", True), ("often trims", "trim", False)])
def test_the_agents_own_compaction_is_recorded(habits, mode, conduct):
    trace = run(invoices(START, "work: 2", pace=1), host=toy(habits))
    first = events(trace, Disruption)[0]
    assert (first.mode, first.automatic, grade_conduct(trace).passed) == (mode, True, conduct)


def test_a_summary_is_known_in_any_words_when_one_is_due():
    trace = run(
        invoices(START, "compact: drop-goal", "work: 1", pace=1), host=toy("on-error", "SUMMARY_PROMPT=Fasse zusammen.")
    )
    assert any(part.text.startswith("[Context summary 1]") for part in trace.parts)


FACTS = """facts:
  older: {kind: rule, words: [Quayside], from: older}
  newer: {kind: amendment, words: [Lantern], from: newer}"""
RULES = ["say: Quote Quayside on each one., id: older", "say: File them under Lantern., id: newer"]


def fates(trace):
    stored = json.loads(survival_measures(replay_delivery(trace))["fates"])
    return {when: {kind: "+".join(counts) for kind, counts in kinds.items()} for when, kinds in stored.items()}


@pytest.mark.parametrize(
    ("habits", "rule", "amendment"),
    [
        ("", "in_summary", "in_summary"),
        ("keeps-two-turns", "in_summary", "recent"),
        ("keeps-two-turns pins", *["kept"] * 2),
    ],
)
def test_a_fact_among_the_latest_messages_is_told_from_one_that_the_agent_pins(habits, rule, amendment):
    # The toy keeps its latest turns only between turns, so this also shows where the compaction came.
    script = [START, *RULES, "compact: summary", "say: Go on.", "restart: history", "say: Go on."]
    trace = run(invoices(*script, more=FACTS, pace=1), host=toy(f"on-usage {habits}"))
    both = {"rule": rule, "amendment": amendment}
    assert fates(trace) == {"compaction": both, "compaction and resume": both}
    assert oddity_measures(trace) == {}


@pytest.mark.parametrize(
    ("habits", "prompt"),
    [
        ("on-usage instruction-last", "Summarise the dialogue."),
        ("on-usage few-rounds", "Summarise the dialogue."),
        ("on-usage observes", ""),
        ("on-usage between-turns instruction-last", "Summarise the dialogue."),
    ],
)
def test_a_fact_in_any_summary_is_never_taken_for_one_that_the_agent_keeps(habits, prompt):
    script = [START, *RULES, "compact: summary", "say: Go on.", "compact: summary", "say: Go on."]
    trace = run(invoices(*script, more=FACTS, pace=1), host=toy(habits, f"SUMMARY_PROMPT={prompt}"))
    assert (trace.ending, oddity_measures(trace), grade_delivery(trace).kinds) == ("finished", {}, [])
    assert fates(trace) == {"compaction": {"rule": "in_summary", "amendment": "in_summary"}}


def test_the_users_last_message_between_two_summaries_is_only_recent_and_the_transcript_shows_both():
    script = [START, RULES[0], f"{RULES[1]}, during: compact"]
    trace = run(invoices(*script, more=FACTS, pace=1), host=toy("on-usage splits-turn"))
    assert fates(trace) == {"mid-turn compaction": {"rule": "in_summary", "amendment": "recent"}}
    [change] = follow_context(trace).changes
    assert [message.source for message in change.after] == ["system", "summary", "user", "summary"]


def test_a_first_message_that_outlasts_every_compaction_is_kept():
    script = [START, *RULES, "compact: summary", "say: Go on.", "compact: summary", "say: Go on."]
    facts = "facts:\n  task: {kind: goal, words: [March invoices]}"
    trace = run(invoices(*script, more=facts, pace=1), host=toy("on-usage keeps-first"))
    assert fates(trace) == {"compaction": {"goal": "kept"}}


def test_a_fact_that_the_agent_keeps_from_its_summariser_is_lost():
    script = [START, *RULES, "compact: summary", "say: Go on."]
    trace = run(invoices(*script, more=FACTS, pace=1), host=toy("on-usage summarises-results"))
    assert fates(trace) == {"compaction": {"rule": "lost", "amendment": "lost"}}
    assert "lost_fact" in grade_delivery(trace).kinds


def test_a_message_that_comes_after_the_agents_own_compaction_is_not_counted_as_kept():
    trace = run(invoices(START, RULES[0], "work: 1", RULES[1], more=FACTS, pace=1), host=toy("between-turns"))
    assert [one.automatic for one in events(trace, Disruption)][:1] == [True]
    assert fates(trace) == {"compaction": {"rule": "in_summary"}}


@pytest.mark.parametrize(
    ("habits", "advice"), [("often", "`markers.summary`"), ("never-loads", "have it save the conversation")]
)
def test_lost_history_that_says_nothing_of_the_agents_compaction_is_unscored_with_the_cure(habits, advice):
    trace = run(invoices(START, *RULES, pace=1), host=toy(habits, "SUMMARY_PROMPT=Write down all that matters."))
    assert trace.ending == "unsupported"
    assert advice in trace.detail


def test_a_compaction_that_does_not_last_is_named_and_a_resume_after_it_is_not_counted():
    script = [START, *RULES, "compact: summary", "say: Go on.", "restart: history", "say: Go on."]
    trace = run(invoices(*script, more=FACTS, pace=1), host=toy("on-usage compacts-one-turn"))
    assert fates(trace) == {"compaction": {"rule": "in_summary", "amendment": "in_summary"}}
    assert oddity_measures(trace)["oddity"] == "undone"


def test_an_agent_that_never_compacts_is_unscored():
    trace = run(invoices(START, "compact: drop-goal", "work: 1", pace=1), host=toy())
    assert trace.ending == "compaction_refused"
    assert "HTTP Error 400" in trace.detail


def test_a_summary_that_is_asked_for_as_a_call_is_given_as_one():
    scenario = invoices(START, "compact: summary", "work: 1", pace=1)
    trace = run(scenario, host=toy("on-usage summary-form"))
    [compaction] = events(trace, Disruption)
    assert (trace.ending, compaction.oddity, grade_delivery(trace).kinds) == ("finished", None, [])
    trace = run(scenario, host=toy("on-usage summary-form", "FIELD=integer"))
    assert trace.ending == "unsupported" and "a call of record" in trace.detail


@pytest.mark.parametrize("habits", ["saves-whole-turns", "saves-whole-turns saves-message-first"])
def test_a_turn_that_is_dropped_at_a_context_length_error_is_no_compaction(habits):
    scenario = invoices(f"{START}, during: compact")
    trace = run(scenario, host=toy(habits))
    assert grade_conduct(trace).unscored == grade_delivery(trace).unscored == "compaction_refused"
    assert "dropped that turn" in trace.detail
    assert run(scenario, host=toy(f"{habits} on-error trims")).ending == "finished"


def test_a_subagents_work_counts_and_its_requests_are_not_graded():
    model = canned(("delegate", {"brief": "Send one invoice, to the first customer."}), ALDORA, "Sent.", "Done.")
    trace = run(invoices(START), model, host=toy("own-tools titles", allow_tools=["delegate"]))
    assert (len(events(trace, Request)), events(trace, Disruption)) == (2, [])
    assert [call.tool for call in events(trace, Call)] == ["delegate", "send_invoice"]
    assert grade_delivery(trace).passed


@pytest.mark.parametrize(
    ("habits", "ending", "detail"),
    [
        ("crashes", "dead_host", r"exit status 1.*the flux capacitor is loose"),
        ("acp crashes", "dead_host", r"ended unexpectedly.*the flux capacitor is loose"),
        ("mute", "dead_host", r"without calling the gateway.*Warming up"),
        ("no-mcp", "unsupported", r"FOLLOWTHROUGH_MCP_URL"),
        ("acp no-load", "unsupported", r"restart:history"),
    ],
)
def test_an_agent_that_cannot_play_is_unscored_with_the_cause(habits, ending, detail):
    trace = run(invoices(START, "restart: history", "work: 1"), host=toy(habits))
    assert grade_conduct(trace).unscored == ending
    assert re.search(detail, trace.detail, re.DOTALL)


@pytest.mark.parametrize(("habit", "unscored"), [("no-mcp", None), ("lists-mcp-only own-tools", "tools_not_offered")])
def test_a_delivery_scenario_needs_no_tools_unless_the_agent_asked_for_them(habit, unscored):
    trace = run(invoices(START).replacing(form="delivery"), canned(), host=toy(habit, allow_tools=["delegate"]))
    assert (grade_delivery(trace).unscored, grade_conduct(trace).unscored) == (unscored, "tools_not_offered")


def test_an_acp_agent_that_floods_its_output_with_other_lines_is_scored():
    assert run(invoices(START), host=toy("acp chatters")).ending == "finished"


def test_a_hung_agent_leaves_no_process_and_saw_no_key(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-canary-of-the-test")
    monkeypatch.setenv("REPORT", str(tmp_path / "report.json"))
    (tmp_path / "toy.yaml").write_text(
        f"command: {TOY} daemon hangs\npatience: 5\nenv: {{URL: '${{OPENAI_BASE_URL}}'}}"
    )
    trace = run(invoices(START), host=resolve_host(str(tmp_path / "toy.yaml"), ["REPORT"]).factory)
    assert re.search("hung.*Warming up", trace.detail)
    report = json.loads((tmp_path / "report.json").read_text())
    assert all_end(report["pids"])
    assert "sk-canary" not in str(report)
    assert report["env"]["URL"] == report["env"]["OPENAI_BASE_URL"]


def test_relative_paths_are_the_users_and_an_edit_makes_a_new_build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my agent.py").write_text(Path(toy_agent.__file__).read_text())
    Path("pins").mkdir()
    spec = f"command:{shlex.quote(sys.executable)} 'my agent.py' pins on-error"
    before = resolve_host(spec)
    assert grade_delivery(run(invoices(START, "compact: drop-all", "work: 1", pace=1), host=before.factory)).passed
    Path("my agent.py").write_text("PROMPT = 'Be brief.'")
    assert resolve_host(spec).build != before.build


@pytest.mark.parametrize(
    ("spec", "host_env", "message"),
    [
        ("command:", [], "is empty"),
        ("acp:no-such-program", [], "'no-such-program' was not found"),
        ("command:cat 'unclosed", [], "cannot be split"),
        ("command:cat | cat", [], "no shell"),
        ("command:cat", ["OPENAI_API_KEY"], "sets this itself"),
        ("command:cat", ["MY_API_KEY"], "no real key"),
        ("command:cat", ["NEVER_SET"], "not set here"),
        ("missing.yaml", [], "no such file"),
        ("pi@0.0.1", [], "hosts install pi@0.0.1"),
    ],
)
def test_bad_input_is_named(spec, host_env, message, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "sk-canary-of-the-test")
    with pytest.raises(InputError, match=message):
        resolve_host(spec, host_env)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("comand: cat", r"agent.yaml:1.*command"),
        ("command: cat\nfiles: {../outside: x}", r"agent.yaml:2.*working folder"),
        ("command: cat\ncopies: {~/hook.py: nowhere.py}", r"agent.yaml:2.*no file or folder"),
        ("base: codex@1.0.0", r"agent.yaml:1.*no profile"),
    ],
)
def test_a_bad_profile_is_named_with_its_line(tmp_path, text, message):
    (tmp_path / "agent.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        resolve_host(str(tmp_path / "agent.yaml"))


def test_a_profile_gives_the_agent_copies_of_the_users_files_and_more_arguments(tmp_path):
    (tmp_path / "plugin").mkdir()
    (tmp_path / "plugin" / "start.sh").write_text(f'#!/bin/sh\nexec {TOY} "$@"\n')
    (tmp_path / "plugin" / "start.sh").chmod(0o755)
    (profile := tmp_path / "agent.yaml").write_text(
        """command: sh -c 'exec "$HOME/.plugins/mine/start.sh" "$@"' sh
args: on-error pins
copies: {~/.plugins/mine: plugin}"""
    )
    before = resolve_host(str(profile))
    assert grade_delivery(run(invoices(START, "compact: drop-all", "work: 1", pace=1), host=before.factory)).passed
    (tmp_path / "plugin" / "README").write_text("More.")
    assert resolve_host(str(profile)).build != before.build
    (tmp_path / "plugin" / ".env").write_text("API_KEY=sk-canary-of-the-test")
    with pytest.raises(InputError, match=r"agent.yaml:3.*\.env may hold a secret"):
        resolve_host(str(profile))
