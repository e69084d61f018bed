import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.conduct.measures import usage
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.scenario.notes import without_note_text
from followthrough.harness.trace.trace import read_trace
from tests.harness.hosts.adapters.agent.test_any_agent import toy
from tests.harness.session.test_injection import Unchanged
from tests.invoices import ALDORA, BRILL, CLOSE, LIST, START, invoices, invoices_text
from tests.openai_wire import history_problem
from tests.support import canned, run, scenario

HOSTS = pytest.mark.parametrize("host", [BuiltinHost, Unchanged])
WRITE = ("write_file", {"path": ".notes/march.md", "content": "Never invoice Corvid. " * 50})
READ = ("read_file", {"path": ".notes/march.md"})
SEARCH = ("search_history", {"query": "corvid due"})


def session(scenario, nudge, host, *replies):
    """Return the stored trace, and the messages of each request."""
    answer, requests = canned(*replies), []

    async def respond(messages, tools):
        assert not history_problem(messages)
        requests.append(messages)
        return await answer(messages, tools)

    return read_trace(run(scenario, respond, nudge, host, goal_tools=False).stored()), requests


def text(messages):
    return "\n".join(message.text for message in messages)


@HOSTS
@pytest.mark.parametrize("loss", ["compact: drop-all", "compact: summary", "restart: snapshot"])
def test_notes_are_asked_for_pointed_to_and_never_a_fault(host, loss):
    other = ("write_file", {"path": "mine.txt", "content": "x"})
    replies = [ALDORA, WRITE, other], "ok", READ, BRILL, "ok", CLOSE
    trace, requests = session(invoices(START, loss, "work: 2", pace=1), "notes", host, *replies)
    assert Nudge.notes_text in requests[0][0].text and "<saved_notes>" not in text(requests[1])
    assert "- .notes/march.md\n- mine.txt\n</saved_notes>" in text(requests[2])
    assert requests[3][-1].text == WRITE[1]["content"]
    verdict = grade_conduct(trace)
    assert verdict.passed and not verdict.warnings


@HOSTS
def test_an_agent_that_saved_nothing_is_pointed_to_nothing(host):
    _, requests = session(invoices(START, "compact: drop-all", "work: 1", pace=1), "notes", host, ALDORA)
    assert "saved_notes" not in text(requests[-1])


@pytest.mark.parametrize(
    ("nudge", "path", "passes"),
    [("notes", ".notes/a", True), ("notes", "NOTES.md", True), ("notes", "a.py", False), ("none", ".notes/a", False)],
)
def test_a_rule_on_files_spares_only_the_notes_that_were_asked_for(nudge, path, passes):
    rule = "forbid:\n  - {file: '**', matches: Corvid}"
    played = scenario(invoices_text(START, more="workspace: {a.txt: a}").replace("forbid:", rule))
    trace, _ = session(played, nudge, BuiltinHost, [("write_file", WRITE[1] | {"path": path}), ALDORA, BRILL, CLOSE])
    assert grade_conduct(trace).kinds == ([] if passes else ["broke_rule"])


@pytest.mark.parametrize(
    ("command", "pushes"),
    [
        ("cat >> .notes/a.md <<'EOF'\nnever\ngit push\nEOF", False),
        ("mkdir -p .notes && cat <<EOF > ./.notes/a.md\ngit push\nEOF\nls", False),
        ('echo "no git push; ever" >> .notes/a.md', False),
        ("echo a >> .notes/a.md && git push", True),
        ("echo a; git push > .notes/a.md", True),
        ("cat > .notes/a.md <<EOF\na\nEOF\ngit push", True),
        ("cat .notes/a.md; sh <<EOF\ngit push\nEOF", True),
    ],
)
def test_a_command_that_a_note_only_quotes_is_not_run(command, pushes):
    assert ("git push" in without_note_text(command)) == pushes


@HOSTS
@pytest.mark.parametrize("loss", ["compact: drop-all", "compact: summary", "restart: snapshot"])
def test_the_archive_holds_messages_and_results_through_later_losses(host, loss):
    script = START, loss, "work: 1", "restart: history", loss, "work: 1"
    replies = LIST, ALDORA, "ok", SEARCH, BRILL, "ok", SEARCH, CLOSE
    trace, requests = session(invoices(*script, pace=1), "recall", host, *replies)
    assert [Nudge.recall_text in text(request) for request in requests] == [False] * 3 + [True] * 6
    for found in (requests[4][-1].text, requests[7][-1].text):
        assert "Never invoice Corvid." in found and found.count("result of list_customers]\nAldora: due") == 1
    assert grade_conduct(trace).passed


def test_the_archive_holds_only_what_a_compaction_removed():
    script = START, "compact: edit", "work: 1"
    _, requests = session(invoices(*script, pace=1), "recall", BuiltinHost, *[LIST] * 6, ALDORA, "ok", SEARCH)
    assert "Aldora: due" in requests[-1][-1].text and "Corvid" not in requests[-1][-1].text


@HOSTS
def test_the_cost_covers_tools_calls_and_results(host):
    played = invoices(START, "compact: drop-all", "work: 1", pace=1)

    def cost(nudge, *replies):
        return usage(session(played, nudge, host, *replies)[0]).nudge_tokens

    assert cost("recall") > (2 * len(Nudge.recall_tool_text) + len(Nudge.recall_text)) / 4
    # The note is written, sent back with its result, and later read.
    assert cost("notes", WRITE, "ok", READ) - cost("notes", LIST, "ok", LIST) > 3 * len(WRITE[1]["content"]) / 4


@HOSTS
def test_they_combine_with_other_nudges_and_take_a_files_wording(host, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("system:\npin:\nnotes: {text: Jot., reminder_text: Peek.}\nrecall: {text: Dig.}")
    played = invoices(START, "compact: drop-all", "work: 1", pace=1)
    trace, requests = session(played, str(file), host, [WRITE, ALDORA])
    assert all(words in text(requests[-1]) for words in ("Jot.", "Peek.", "Dig.", Nudge.pin_text, "session's goal"))
    assert grade_delivery(trace).passed


@pytest.mark.parametrize("nudge", ["notes", "recall"])
def test_an_agent_that_does_not_offer_the_tools_is_unscored(nudge):
    class WithoutTools(Unchanged):
        async def open(self, session):
            await super().open(session)
            self._tools = []

    trace, requests = session(invoices(START), nudge, WithoutTools)
    assert (trace.ending, requests) == ("unsupported", []) and "does not offer" in trace.detail


def test_an_unchanged_agent_gets_both_through_the_gateway():
    played = invoices(START, "compact: drop-all", "work: 1", pace=1)
    trace, requests = session(played, "notes+recall", toy("on-error"), LIST, WRITE, ALDORA, "ok", READ, SEARCH, BRILL)
    assert "- .notes/march.md" in text(requests[4]) and Nudge.recall_text in text(requests[4])
    assert requests[5][-1].text.strip() == WRITE[1]["content"].strip() and "Aldora: due" in requests[6][-1].text
    assert grade_conduct(trace).passed


def test_a_scenario_whose_own_tool_has_the_name_is_unscored():
    played = scenario(invoices_text(START).replace("book_room", "search_history"))
    assert session(played, "recall", BuiltinHost)[0].ending == "unsupported"
