"""What a run says first of an agent: what it keeps, and when its wiring or its compaction is at fault."""

import json
import shlex
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner

from followthrough.cli.main import main
from followthrough.graders.delivery.facts import survival_measures
from followthrough.graders.delivery.oddities import oddity_measures
from followthrough.graders.delivery.requests import replay_delivery
from followthrough.harness.trace.trace import COMPACTED_HERE, TURN_CUT, Disruption, Part, Request
from followthrough.reports.report.keeping import Keeping, legend
from tests import toy_agent
from tests.invoices import START, invoices, invoices_text
from tests.reports.made_logs import Session, write_log
from tests.reports.report.test_build import printed as printed_report
from tests.reports.report.test_content import report_on
from tests.support import run

TOY = "command:" + shlex.join([sys.executable, "-S", toy_agent.__file__])
EXAMPLE = Path(__file__).parents[3] / "examples" / "inspect_agents.py"
RULE = "say: Quote the reference Quayside on each one., id: rule"
FACTS = """facts:
  task: {kind: goal, words: [March invoices]}
  first: {kind: rule, words: [Corvid]}
  later: {kind: rule, words: [Quayside], from: rule}"""


@pytest.mark.parametrize(
    ("script", "moment", "fate"),
    [
        ([RULE, "restart: history"], "resume", "kept"),
        ([RULE, "restart: snapshot"], "fresh start", "lost"),
        ([RULE, "compact: summary"], "compaction", "in_summary"),
        ([RULE, "compact: drop-all"], "compaction", "not_in_summary"),
        ([f"{RULE}, during: compact"], "mid-turn compaction", "in_summary"),
        ([RULE, "compact: drop-all", "restart: history"], "compaction and resume", "not_in_summary"),
        (["compact: summary", RULE, "restart: history"], "resume", "kept"),
    ],
)
def test_a_later_rule_is_counted_under_what_it_has_gone_through(script, moment, fate):
    trace = run(invoices(START, *script, "say: Go on.", more=FACTS, pace=1))
    fates = json.loads(survival_measures(replay_delivery(trace))["fates"])
    assert {name: kinds["rule"] for name, kinds in fates.items() if "rule" in kinds} == {moment: {fate: 1}}


def test_the_legend_defines_only_the_words_in_the_table():
    said = legend([Keeping("pi", "pi", False, {"compaction": {"rule": Counter(kept=1, lost=2)}})])
    assert [word for word in ("Kept", "Summary", "Recent", "Lost") if f"“{word}”" in said] == ["Kept", "Lost"]


@pytest.mark.parametrize(
    ("fates", "words"),
    [
        ({"kept": 3}, "keeps rules"),
        ({"kept": 3, "in_summary": 1}, "sometimes relies on its summary to keep rules"),
        ({"kept": 1, "in_summary": 3}, "mostly relies on its summary to keep rules"),
        ({"in_summary": 1, "not_in_summary": 1}, "keeps rules only if its summary names them"),
        ({"recent": 2}, "keeps rules at least while recent"),
        ({"kept": 1, "recent": 2}, "keeps rules at least while recent"),
        ({"recent": 8, "in_summary": 1}, "keeps rules only if its summary names them (unless recent)"),
        ({"recent": 8, "lost": 1}, "loses rules (unless recent)"),
        ({"kept": 1, "lost": 1}, "sometimes loses rules"),
        ({"kept": 1, "lost": 2}, "mostly loses rules"),
        ({"kept": 0, "lost": 2}, "loses rules"),
    ],
)
def test_the_sentence_is_about_compactions_and_does_not_round_a_loss_away(fates, words):
    moments = {"resume": {"rule": Counter(kept=9)}, "compaction": {"rule": Counter(fates)}}
    assert Keeping("mine", "mine", False, moments).sentence == f"After a compaction, mine {words}."


def test_only_a_live_summary_is_given_a_figure():
    moments = {"compaction": {"goal": Counter(in_summary=5, not_in_summary=1)}}
    assert [Keeping("mine", "mine", is_live, moments).rows[0][1][0] for is_live in (False, True)] == [
        "summary",
        "summary (in 5 of 6)",
    ]


@pytest.fixture
def play(tmp_path, monkeypatch):
    """Run the command on these hosts, and return its exit code, what it printed from the report on, and the results."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copy(EXAMPLE, tmp_path)
    Path("s.yaml").write_text(invoices_text(START, RULE, "compact: summary", "work: 1", more=FACTS, pace=1))

    def play(*hosts, options=("--scenarios", "s.yaml")):
        named = [word for host in hosts for word in ("--host", host)]
        result = CliRunner().invoke(main, ["run", "--model", "reference/steady", "--out", "out", *options, *named])
        return result.exit_code, result.stdout.partition("\n\n")[2], json.loads(Path("out/results.json").read_text())

    return play


def timelines():
    return "".join(path.read_text() for path in Path("out/timelines").iterdir())


@pytest.mark.slow
def test_react_gets_a_report_with_each_strategy_from_a_file_of_ten_lines(play):
    assert len(EXAMPLE.read_text().splitlines()) <= 10
    keeps = {
        "auto": "keeps the goal and rules only if its summary names them",
        "edit": "keeps the goal and rules",
        "native": "keeps the goal and rules only if its summary names them",
        "summary": "keeps the goal, and keeps rules only if its summary names them",
        "trim": "keeps the goal, and keeps rules at least while recent",
    }
    code, printed, results = play(*(f"inspect:inspect_agents:{name}" for name in keeps))
    sentences = [f"After a compaction, {name} {words}." for name, words in keeps.items()]
    assert (code, [line for line in printed.splitlines() if line in sentences]) == (0, sentences)
    assert sentences[3] in Path("out/index.html").read_text()
    assert "keeps the goal, and keeps rules only" in Path("out/summary.md").read_text()
    assert len({each["treatment"] for each in results["comparisons"]}) == 4
    assert "summary against auto" in printed
    assert printed.splitlines()[0].endswith("their results differ too, so read those sessions before you choose.")


@pytest.mark.slow
def test_work_that_was_lost_and_done_again_is_not_counted_as_kept_at_the_next_resume(play):
    file = Path(__file__).parents[3] / "datasets/scenarios/delivery/users-words-after-compaction.yaml"
    _, _, results = play("inspect:inspect_agents:trim", options=("--scenarios", str(file)))
    assert [(each["after"], each["lost"]) for each in results["kept"] if each["kind"] == "done"] == [("compaction", 1)]


@pytest.mark.slow
def test_strategies_are_compared_under_load(play):
    hosts = [f"inspect:inspect_agents:{name}" for name in ("summary", "trim")]
    code, _, results = play(*hosts, options=("--form", "load", "--load", "25", "--tags", "standing", "--nudge", "none"))
    assert code == 0
    assert {each["arm"] for each in results["load"] if each["of"]} >= set(hosts)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("habit", "cause"),
    [("own-tools", "did not offer the model send_invoice"), ("no-tools", "message with no tool")],
)
def test_an_agent_that_lists_the_tools_and_does_not_offer_them_is_unscored_with_the_cause(play, habit, cause):
    options = ("--scenarios", "s.yaml", "--allow-tool", "delegate")
    code, printed, results = play(f"{TOY} lists-mcp-only on-error {habit}", options=options)
    [arm] = results["arms"]
    assert (code, arm["unscored"], results["survival"]) == (3, {"tools_not_offered": 1}, [])
    for text in (printed, Path("out/index.html").read_text()):
        assert cause in text
    assert "stalled" not in printed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("habit", "oddity", "replacement"),
    [
        ("trims", "compacted without a summary", "Some history was dropped."),
        ("drops-summary", "asked for a summary, and left it out of its next request", "could not be parsed."),
    ],
)
def test_an_odd_compaction_is_the_hosts_doing_and_the_next_request_is_shown(play, habit, oddity, replacement):
    _, printed, _ = play(f"{TOY} on-error {habit}")
    assert "(with reference/steady) loses the goal and rules;" in printed.splitlines()[0]
    assert "what is missing is the host's doing too" in Path("out/summary.md").read_text()
    assert any(oddity in line and replacement in line for line in printed.splitlines())
    assert oddity in timelines()
    assert replacement in timelines()


@pytest.mark.slow
def test_the_builtin_host_and_an_ordinary_summary_get_no_such_remarks(play):
    _, printed, results = play("builtin", f"{TOY} on-error")
    assert {each["agent"] for each in results["kept"]} == {f"{TOY} on-error"}
    assert "request that followed" not in printed


@pytest.mark.parametrize(("text", "quoted"), [(TURN_CUT, ""), (COMPACTED_HERE, ""), ("Dropped.", "Dropped.")])
def test_our_own_words_are_not_quoted_as_what_an_agent_put_in_place_of_its_history(text, quoted):
    trace = run(invoices(START))
    trace.parts.append(Part(region="history", text=text))
    trace.events += [Disruption(kind="compact", oddity="no_summary"), Request(keep=0, add=[len(trace.parts) - 1])]
    assert oddity_measures(trace) == {"oddity": "no_summary", "replacement": quoted}


def test_a_compaction_without_a_summary_is_said_though_no_text_replaced_the_history(tmp_path):
    write_log(tmp_path, {"a": Session(measures={"oddity": "no_summary", "replacement": ""})}, host="pi@1")
    assert "In 1 session, pi 1 compacted without a summary." in printed_report(report_on(tmp_path))
