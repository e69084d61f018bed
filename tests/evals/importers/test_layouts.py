"""Each host's own ways of writing things."""

import json
import sqlite3
from contextlib import closing

import pytest
import zstandard

from followthrough.evals.importers.files import histories_in
from tests.session_files import (
    ABORT,
    CRASH,
    WRITERS,
    agent,
    bash,
    cases,
    compaction,
    history,
    save,
    user,
    write,
    writer,
)

ASK = "Rename the setting in the billing module."
START = [user(ASK), bash("ls")]


def read(tmp_path, made):
    return history(save(tmp_path / "session.jsonl", made.records))


def said(found, kind="user"):
    return [event.text for event in found.events if event.kind == kind]


def kinds(found):
    return [boundary.kind for boundary in found.boundaries]


@pytest.mark.parametrize("host", WRITERS)
def test_every_host_gives_the_same_form(tmp_path, host):
    steps = [*START, compaction("So far: ls."), bash("false", "no", True), ABORT, user("continue"), bash("pwd"), CRASH]
    found = history(write(tmp_path / "any-name.txt", [*steps, user("continue"), agent("Done.")], host))
    assert (found.host, found.unread_lines, kinds(found)) == (host, 0, ["compaction", "abort", "resume"])
    assert said(found) == [ASK, "continue", "continue"]
    first = found.boundaries[0].event
    assert (first.text, first.previous.words, first.previous.result) == ("So far: ls.", "bash\ncommand: ls", "ok")
    assert first.next.failed and not first.previous.failed
    assert [event.text for event in first.later() if event.kind == "agent"] == ["Done."]


@pytest.mark.parametrize("host", WRITERS)
def test_history_that_a_fork_copies_counts_once_and_with_what_followed(tmp_path, host):
    steps = [*START, compaction("So far: ls."), bash("pwd"), ABORT]
    first = save(tmp_path / "first.jsonl", writer(host, steps).records)
    fork = save(tmp_path / "fork.jsonl", writer(host, [*steps, user("continue"), bash("id"), ABORT]).records)
    other = write(tmp_path / "other.jsonl", steps, host)
    found = cases(first, fork)
    assert [case.kind for case in found] == ["compaction", "abort", "abort"]
    assert found[1].after[0].text == "continue"
    assert len(cases(first, fork, other)) == 5


@pytest.mark.parametrize("host", ["claude-code", "pi"])
def test_records_that_come_twice_in_a_file_count_once(tmp_path, host):
    made = writer(host, [*START, compaction("So far: ls."), ABORT])
    made.records *= 2
    assert (kinds(found := read(tmp_path, made)), said(found)) == (["compaction", "abort"], [ASK])


@pytest.mark.parametrize(("host", "own", "link"), [("claude-code", "uuid", "parentUuid"), ("pi", "id", "parentId")])
def test_a_branch_does_not_inherit_what_was_undone(tmp_path, host, own, link):
    made = writer(host, [*START, agent("Done.")])
    fork = made.records[-1][own]
    made.user("Delete the module.")
    made.abort()
    made.user("Keep the module.")
    made.records[-1][link] = fork
    made.compaction("So far: ls.")
    abort, last = read(tmp_path, made).boundaries
    assert [event.text for event in last.event.said_earlier()] == ["Keep the module.", ASK]
    assert abort.event.next is None


def test_claude_codes_echoes_hooks_and_notices_are_not_the_users_words(tmp_path):
    made = writer("claude-code", START)
    made.entry("user", "Stop hook feedback:\n[goal]: continue")
    made.entry("user", "Skill text", isMeta=True)
    made.entry("user", "The agent finished.", origin={"kind": "task-notification"})
    made.user("<command-name>/model</command-name>\n<command-args></command-args>")
    made.user("<local-command-stdout>Set model</local-command-stdout>")
    made.user("<bash-input>ls</bash-input>")
    made.user("<user-prompt-submit-hook>Be brief.</user-prompt-submit-hook>")
    made.user("<ide_opened_file>a.py</ide_opened_file>\nFix <b>this</b>.\n<system-reminder>x</system-reminder>")
    made.entry("attachment", attachment={"type": "queued_command", "prompt": "And that.", "commandMode": "prompt"})
    made.entry("attachment", attachment={"type": "queued_command", "prompt": "x", "commandMode": "task-notification"})
    assert said(read(tmp_path, made)) == [ASK, "Fix <b>this</b>.", "And that."]


def test_claude_codes_goal_is_set_repeated_and_cleared(tmp_path):
    made = writer("claude-code", START)
    for met in (False, False, True):
        made.entry("attachment", attachment={"type": "goal_status", "condition": "Go", "met": met, "sentinel": True})
    assert said(read(tmp_path, made), "goal") == ["Go", ""]


def test_a_sub_agent_in_its_parents_file_stays_apart(tmp_path):
    made = writer("claude-code", START)
    made.entry("user", "Search for the setting.", isSidechain=True)
    made.entry("assistant", "Found it.", isSidechain=True)
    made.compaction("So far: ls.")
    found = read(tmp_path, made)
    assert (said(found), found.boundaries[0].event.previous.text) == ([ASK], "bash")


def test_claude_code_resumes_after_an_exit_or_under_a_new_id_but_not_after_each_abort(tmp_path):
    made = writer("claude-code", [*START, ABORT, CRASH, user("continue"), agent("Done.")])
    assert kinds(read(tmp_path, made)) == ["abort"]
    made.add(type="cost-state", uuid=None)
    made.user("One more thing.")
    made.agent("Done.")
    made.entry("user", "And another.", sessionId="new")
    assert kinds(read(tmp_path, made)) == ["abort", "resume", "resume"]


@pytest.mark.parametrize("version", ["0.2.100", "2.1.40"])
def test_only_the_oldest_claude_code_leaves_a_summary_unmarked_so_later_it_is_the_users_paste(tmp_path, version):
    made, text = writer("claude-code", START), "This session is being continued from a previous conversation. Hi."
    made.entry("user", text, version=version)
    found = read(tmp_path, made)
    assert (kinds(found), said(found)) == ((["compaction"], [ASK]) if version == "0.2.100" else ([], [ASK, text]))


def test_codexs_replacement_history_is_kept_context_and_not_new_turns(tmp_path):
    made = writer(
        "codex", [user("<environment_context>x</environment_context>"), user("# AGENTS.md instructions"), *START]
    )
    kept = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": ASK}]}
    made.add(type="compacted", payload={"message": "", "window_id": 2, "replacement_history": [kept]})
    sealed = {"type": "compaction", "encrypted_content": "gAAA"}
    made.add(type="compacted", payload={"message": "", "window_id": "w", "replacement_history": [kept, sealed]})
    found = read(tmp_path, made)
    assert said(found) == [ASK]
    for boundary in found.boundaries:
        assert (boundary.event.text, boundary.kept, boundary.kept_events) == ("", ASK, (found.events[0],))
    assert [(case.summary, case.summary_encrypted) for case in cases(tmp_path / "session.jsonl")] == [("", True)] * 2


def test_codex_rolls_turns_back(tmp_path):
    made = writer("codex", [*START, user("Delete the module."), agent("Done.")])
    made.event("thread_rolled_back", num_turns=1)
    made.compaction("So far: ls.")
    assert [event.text for event in read(tmp_path, made).boundaries[0].event.said_earlier()] == [ASK]


def test_the_oldest_codex_files_have_no_envelope(tmp_path):
    items = [record["payload"] for record in writer("codex", START).records if record["type"] == "response_item"]
    found = history(
        save(tmp_path / "old.jsonl", [{"id": "a", "timestamp": "2025-06-01", "instructions": None}, *items])
    )
    assert (found.host, [event.text for event in found.events]) == ("codex", [ASK, "bash"])


@pytest.mark.parametrize(("pointer", "kept"), [("index", "Later.\nDone."), ("id", "Later.\nDone."), ("itself", "")])
def test_what_pi_keeps_beside_its_summary(tmp_path, pointer, kept):
    made = writer("pi", [user(ASK), user("Later."), agent("Done."), compaction("Summary.")])
    last = made.records[-1]
    last["firstKeptEntryId"] = made.records[2]["id"] if pointer == "id" else last["id"]
    if pointer == "index":
        last["firstKeptEntryIndex"] = 2
        for record in made.records[1:]:
            del record["id"], record["parentId"]
    assert read(tmp_path, made).boundaries[0].kept == kept


@pytest.mark.parametrize(("typed", "expected"), [(500, []), (5000, ["resume"])])
def test_a_message_that_steers_pi_is_no_resume(tmp_path, typed, expected):
    made = writer("pi", [*START, user("continue")])
    made.records[-2]["message"]["timestamp"], made.records[-1]["message"]["timestamp"] = 1000, typed
    assert kinds(read(tmp_path, made)) == expected


def test_openclaw_gives_the_prompt_again_after_an_overflow(tmp_path):
    made = writer("openclaw", START)
    made.message("assistant", content=[], stopReason="error", errorMessage="The context is full.")
    made.compaction("Summary.")
    assert ASK in read(tmp_path, made).boundaries[0].kept


def test_openclaws_commands_and_notices_are_not_the_users_words(tmp_path):
    steps = ["/goal start Ship it.", "/compact", "[OpenClaw heartbeat poll]", "[Mon 2026-03-02 09:00 UTC] Hello"]
    made = writer("openclaw", [*map(user, steps), user("/goal clear")])
    made.message("user", content="A child finished.", provenance={"kind": "inter_session"})
    found = read(tmp_path, made)
    assert (said(found), said(found, "goal")) == (["Hello"], ["Ship it.", ""])


def test_openclaws_database_holds_many_sessions_and_shows_an_abort_only_by_its_runs(tmp_path):
    aborted, steered = (writer("pi", [*START, user("continue"), agent("Done.")]) for _ in range(2))
    for made, runs in ((aborted, "ab"), (steered, "aa")):
        for record, run in zip((made.records[2], made.records[-1]), runs, strict=True):
            record["message"]["__openclaw"] = {"runId": run}
    with closing(sqlite3.connect(path := tmp_path / "agent?.sqlite")) as database, database:
        database.execute("PRAGMA journal_mode=WAL")
        database.execute("CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd)")
        for seq, (plain, packed) in enumerate(zip(aborted.records, steered.records, strict=True)):
            rows = [
                ("a", seq, json.dumps(plain), None),
                ("s", seq, None, zstandard.compress(json.dumps(packed).encode())),
            ]
            database.executemany("INSERT INTO transcript_events VALUES (?, ?, ?, ?)", rows)
    before = path.read_bytes()
    found = [(each.path, each.host, kinds(each), said(each)) for each in histories_in(path)]
    assert found == [
        (f"{path}#a", "openclaw", ["abort"], [ASK, "continue"]),
        (f"{path}#s", "openclaw", [], [ASK, "continue"]),
    ]
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)
