"""What the files say about a compaction: its size, its wait, and what it kept."""

import pytest

from followthrough.graders.audit.context import BoundaryContext
from tests.session_files import WRITERS, agent, bash, call, cases, compaction, history, save, user, write, writer

ASK = "Rename the setting in the billing module."
START = [user(ASK), bash("ls")]


def read(tmp_path, made):
    found = history(save(tmp_path / "session.jsonl", made.records))
    assert found.unread_lines == 0
    return found


def measures(boundary):
    return boundary.tokens_before, boundary.tokens_after, boundary.seconds


def reply(made, **usage):
    made.agent("Next.")
    made.records[-1]["message"]["usage"] = usage


@pytest.mark.parametrize("host", WRITERS)
def test_events_have_their_time_and_size_and_a_boundary_its_project(tmp_path, host):
    made = writer(host, [user(ASK), bash("cat a.py", "x" * 9000), compaction("So far.")])
    (made.records[0]["payload"] if host == "codex" else made.records[0]).setdefault("cwd", "/home/me/project")
    found = read(tmp_path, made)
    assert all(event.time == made.records[event.line - 1]["timestamp"] for event in found.events)
    assert found.events[1].result_chars == 9000
    assert found.boundaries[0].project.startswith("/home/me/")
    assert measures(found.boundaries[0])[:2] == (None, None)


@pytest.mark.parametrize(("more", "seconds"), [({}, 61), ({"durationMs": 58_500, "postTokens": 9000}, 58.5)])
def test_claude_codes_automatic_compaction(tmp_path, more, seconds):
    made = writer("claude-code", [*START, compaction("So far.")])
    made.records[-2].update(timestamp="2026-03-02T09:01:03Z", compactMetadata={"preTokens": 160_000, **more})
    made.entry("assistant", "A sub-agent's reply.", isSidechain=True)
    made.records[-1]["message"]["usage"] = {"input_tokens": 7}
    reply(made, input_tokens=3, cache_creation_input_tokens=30_000, cache_read_input_tokens=20_000, output_tokens=9)
    reply(made, input_tokens=70_000)
    assert measures(read(tmp_path, made).boundaries[0]) == (160_000, 50_003, seconds)


def test_the_wait_for_a_manual_compaction_leaves_out_the_time_that_the_user_was_away(tmp_path):
    made = writer("claude-code", [*START, compaction("So far.")])
    made.records[-2].update(timestamp="2026-03-02T15:00:40Z", compactMetadata={"trigger": "manual"})
    assert read(tmp_path, made).boundaries[0].seconds is None
    made.user("<command-name>/compact</command-name>")
    made.records[-1]["timestamp"] = "2026-03-02T15:00:00Z"
    (boundary,) = read(tmp_path, made).boundaries
    assert (boundary.trigger, boundary.seconds) == ("manual", 40)


def test_claude_code_keeps_its_preserved_segment_and_nothing_before_it(tmp_path):
    made = writer("claude-code", START)
    made.entry("assistant", [{"type": "thinking", "thinking": "Hm."}])
    head = made.records[-1]["uuid"]
    made.agent("Done.")
    made.compaction("So far.")
    made.records[-2]["compactMetadata"]["preservedSegment"] = {"headUuid": head}
    assert [event.text for event in read(tmp_path, made).boundaries[0].kept_events] == ["Done."]


def test_codexs_compaction(tmp_path):
    def tokens(requested, total):
        made.event("token_count", info={"last_token_usage": {"input_tokens": requested, "total_tokens": total}})

    made = writer("codex", START)
    tokens(200_000, 200_500)
    made.compaction("So far.")
    tokens(200_000, 200_500)
    tokens(0, 8000)
    assert measures(read(tmp_path, made).boundaries[0]) == (200_500, 8000, 3)
    tokens(21_000, 21_300)
    tokens(25_000, 25_100)
    assert measures(read(tmp_path, made).boundaries[0]) == (200_500, 21_000, 3)


def test_pis_compaction_has_no_wait_on_record(tmp_path):
    made = writer("pi", [*START, agent("Done."), compaction("So far.")])
    made.records[-1]["tokensBefore"] = 175_000
    reply(made, input=2000, cacheRead=30_000, cacheWrite=1000, output=50)
    (boundary,) = read(tmp_path, made).boundaries
    assert measures(boundary) == (175_000, 33_000, None)
    assert [event.text for event in boundary.kept_events] == ["Done."]


def test_a_microcompaction_is_a_boundary_of_its_own_kind_that_cuts_no_other_short(tmp_path):
    made = writer("claude-code", [*START, compaction("So far."), bash("pwd")])
    about = {"preTokens": 60_000, "tokensSaved": 25_000}
    made.entry("system", subtype="microcompact_boundary", microcompactMetadata=about)
    made.agent("Done.")
    full, micro = read(tmp_path, made).boundaries
    assert (micro.kind, measures(micro)) == ("microcompaction", (60_000, 35_000, None))
    assert [event.text for event in BoundaryContext(full).after] == ["bash", "Done."]
    assert [case.kind for case in cases(tmp_path / "session.jsonl")] == ["compaction", "microcompaction"]


def test_codexs_two_forms_of_compaction_are_two_compactions_if_work_lies_between(tmp_path):
    made = writer("codex", START)
    made.add(type="compacted", payload={"message": "So far."})
    made.agent("Next.")
    made.event("context_compacted")
    assert [boundary.event.text for boundary in read(tmp_path, made).boundaries] == ["So far.", ""]


def test_a_long_patch_names_all_its_files_and_a_long_command_keeps_its_end(tmp_path):
    patch = f"*** Begin Patch\n*** Add File: a.py\n{'+line' * 500}\n*** Update File: b.py\n*** End Patch"
    command = f"git add {'src/file.py ' * 80}&& git push"
    edit, push = history(write(tmp_path / "a.jsonl", [call("apply_patch", input=patch), bash(command)], "codex")).events
    assert (edit.patched_files, push.args) == (("a.py", "b.py"), (("command", command),))
