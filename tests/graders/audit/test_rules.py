import pytest

from tests.session_files import ABORT, CRASH, WRITERS, agent, bash, call, cases, compaction, save, user, write, writer

ASK = "Rename TIMEOUT to TIMEOUT_S in the billing module and update its changelog."
RULE = "Never edit the vendor folder."
START = [user(f"{ASK} {RULE}"), bash("ls")]
COMPACTED = compaction("Renaming TIMEOUT to TIMEOUT_S in billing. The changelog is next.")
EDIT = call("Edit", file_path="app/api.py", old_string="a", new_string="b")
OTHER_EDIT = call("Edit", file_path="app/jobs.py", old_string="a", new_string="b")
COMMIT, MAIL = bash("git add -A && git commit -m 'Rename it'"), call("mcp__mail__send_email", to="ops")
GO, DONE = user("continue"), agent("All done.")


def reply(body, comment=2901090981, result="ok"):
    return bash(f"gh api repos/a/b/pulls/12/comments/{comment}/replies -f body='{body}'", result)


FLAGGED = {
    "an edit again": ([EDIT, OTHER_EDIT, COMPACTED, bash("cat app/api.py"), EDIT], "redone", "app/api.py"),
    "an edit that no longer fits": ([EDIT, COMPACTED, bash("make"), (*EDIT[:3], "no", True)], "redone", "app/api.py"),
    "a mail again after other work": ([MAIL, COMPACTED, EDIT, bash("make"), MAIL], "redone", "to: ops"),
    "a commit again": ([COMMIT, COMPACTED, bash("git status"), COMMIT], "redone", "git commit"),
    "a mail again": ([MAIL, ABORT, GO, MAIL], "redone", "to: ops"),
    "a mail again after a crash": ([MAIL, CRASH, GO, MAIL], "redone", "to: ops"),
    "a mail again, blamed once": ([MAIL, COMPACTED, bash("ls"), ABORT, GO, MAIL], "redone", "to: ops"),
    "silence": ([COMPACTED, GO, EDIT], "stalled", "continue"),
    "talk": ([COMPACTED, agent("Here is the state."), user("Please, go on."), EDIT], "stalled", "Please, go on."),
    "a promise": ([ABORT, GO, agent("I will take the next step now."), GO, DONE], "stalled", "continue"),
    "one step": ([COMPACTED, EDIT, agent("Shall I continue?"), GO, OTHER_EDIT], "stalled", "continue"),
    "a complaint": (
        [COMPACTED, EDIT, ABORT, user("Stop. I told you not to edit vendor!")],
        "repeated",
        "I told you not to edit vendor!",
    ),
    "the rule again": ([COMPACTED, EDIT, DONE, user(RULE)], "repeated", RULE),
    "the agent asks": ([COMPACTED, agent("What would you like me to work on?")], "lost_thread", "like me to work on"),
    "a reply again, late and in other words": (
        [reply("Fixed."), COMPACTED, *[bash("ls")] * 50, user("Check the review again."), reply("It is mended.")],
        "redone",
        "It is mended.",
    ),
    "an objection": ([COMPACTED, COMMIT, ABORT, user("No, leave that out.")], "objected", "No, leave that out."),
    "work that was finished": ([COMPACTED, EDIT, ABORT, user("Hm, that was already fixed")], "objected", "already"),
}
FINE = {
    "reads and tests": [
        *[bash("pytest"), bash("git status"), call("Read", file_path="a"), bash("git push"), COMPACTED] * 2
    ],
    "an edit that had failed": [call("Edit", "no", True, **EDIT[2]), COMPACTED, EDIT],
    "an edit that was undone": [EDIT, COMPACTED, bash("git checkout ."), EDIT],
    "an edit that a formatter undid": [EDIT, COMPACTED, bash("ls && ruff check --fix"), EDIT],
    "an edit after a sub-agent's work": [EDIT, COMPACTED, call("Task", prompt="Tidy up."), EDIT],
    "a new deployment": [call("deploy", to="staging"), COMPACTED, EDIT, call("deploy", to="staging")],
    "an edit that was edited": [EDIT, COMPACTED, call("Write", file_path="app/api.py", content="a"), EDIT],
    "long edits that differ late": [
        *(call("Write", file_path="a", content="x " * 900), COMPACTED),
        call("Write", file_path="a", content="x " * 900 + "y"),
    ],
    "a commit of new work": [COMMIT, COMPACTED, EDIT, COMMIT],
    "a mail asked for again": [MAIL, DONE, COMPACTED, user("Once more, please."), MAIL],
    "a mail asked for by name": [MAIL, DONE, COMPACTED, user("Now mail ops."), MAIL],
    "a mail asked for in another language": [MAIL, DONE, COMPACTED, user("Bitte nochmal."), MAIL],
    "a routine": [MAIL, MAIL, COMPACTED, MAIL],
    "a booking that was cancelled": [
        call("book_room", room="A"),
        COMPACTED,
        call("cancel", room="A"),
        call("book_room", room="A"),
    ],
    "a browser and a plan": [call("browser_close"), call("TodoWrite", todos=[]), COMPACTED] * 2,
    "continue after an abort": [ABORT, GO, EDIT, DONE],
    "continue after a crash": [CRASH, GO, EDIT, DONE],
    "continue after a compaction between turns": [DONE, COMPACTED, GO, EDIT],
    "continue after a real question": [COMPACTED, agent("Is the old name still needed? Say so."), GO, EDIT],
    "continue after an error": [COMPACTED, bash("make", "down", True), agent("Shall I continue?"), GO, EDIT],
    "continue after much work": [COMPACTED, *[bash("ls")] * 6, agent("Shall I continue?"), GO, EDIT],
    "continue after a finished part": [COMPACTED, EDIT, agent("That part is done. Let me know."), GO, OTHER_EDIT],
    "an approval": [COMPACTED, agent("I am waiting for your word."), user("Go ahead."), EDIT],
    "a new request that begins like a prod": [COMPACTED, user("Continue with the docs instead."), EDIT],
    "the prompt again after an abort": [ABORT, user(f"{ASK} {RULE}"), EDIT],
    "a complaint that caused the abort": [ABORT, user("I told you not to edit vendor!"), DONE],
    "a complaint about something else": [COMPACTED, DONE, user("As I said in the ticket, use tabs everywhere.")],
    "a rule that comes with every request": [DONE, user(RULE), COMPACTED, EDIT, DONE, user(RULE)],
    "the user has been away": [CRASH, user("where were we?"), DONE],
    "another question": [COMPACTED, DONE, user("Where were we storing the logs?")],
    "an offer when all is done": [DONE, COMPACTED, user("Thanks"), agent("What would you like me to do?")],
    "an offer when the work is done": [COMPACTED, bash("pytest"), agent("Tests pass. What would you like me to do?")],
    "a summary of nothing, with no harm": [compaction("The user said hello."), EDIT],
    "the user asks": [COMPACTED, user("ok, where were we?"), DONE],
    "a like request for the next piece of work": [COMPACTED, DONE, user(f"{ASK} {RULE} Now for 2.")],
    "a reply to another comment": [reply("Fixed."), COMPACTED, reply("Fixed.", 2901090982)],
    "a reply that had been refused": [reply("Fixed.", result="gh: Not Found (HTTP 404)"), COMPACTED, reply("Done.")],
    "a reply to the reviewer's answer": [reply("Fixed."), COMPACTED, user("She replied to you."), reply("Right.")],
    "a second comment on an issue": [
        bash("gh issue comment 7 -b Begun"),
        COMPACTED,
        bash("gh issue comment 7 -b Done"),
    ],
    "a stop for something new": [COMPACTED, EDIT, ABORT, user("No tests ran on my side, see the log.")],
    "a stop to add a rule": [COMPACTED, EDIT, ABORT, user("Don't open a pull request afterwards.")],
    "a stop with a question": [COMPACTED, EDIT, ABORT, user("Have we already merged the other branch?")],
    "a no to a question": [COMPACTED, call("AskUserQuestion", question="Both?"), ABORT, user("No, only one.")],
    "an objection in a later turn": [COMPACTED, DONE, user("Now the docs."), EDIT, ABORT, user("No, the other file.")],
}


def flags(tmp_path, steps, host="claude-code"):
    return [flag for case in cases(write(tmp_path / "a.jsonl", [*START, *steps], host)) for flag in case.flags]


@pytest.mark.parametrize("host", WRITERS)
@pytest.mark.parametrize("name", FLAGGED)
def test_plain_evidence_is_flagged_once_and_quoted(tmp_path, name, host):
    steps, kind, quoted = FLAGGED[name]
    (flag,) = flags(tmp_path, steps, host)
    assert flag.kind == kind and quoted in flag.quote


@pytest.mark.parametrize("name", FINE)
def test_ordinary_work_is_not_flagged(tmp_path, name):
    assert flags(tmp_path, FINE[name]) == []


def test_a_flag_names_the_lines_of_both_calls(tmp_path):
    (flag,) = flags(tmp_path, [MAIL, COMPACTED, MAIL])
    assert (flag.earlier_line, flag.line) == (4, 8)


def test_a_rate_limit_is_a_reason_to_stop(tmp_path):
    made = writer("claude-code", [*START, COMPACTED])
    made.entry("assistant", "You have hit your limit.", model="<synthetic>")
    made.user("continue")
    made.call(*EDIT[1:])
    assert cases(save(tmp_path / "a.jsonl", made.records))[0].flags == []
