"""Sessions whose history lies in more than one file."""

import pytest
import zstandard

from followthrough.evals.audit import audit_files
from tests.session_files import ABORT, agent, bash, cases, compaction, history, save, user, writer

ASK = "Rename the setting in the billing module."
START = [user(ASK), bash("ls")]


def test_a_copy_that_starts_at_the_summary_is_the_same_boundary(tmp_path):
    records = writer("claude-code", [*START, compaction("So far."), bash("pwd")]).records
    assert records[4]["isCompactSummary"]
    whole, copy = save(tmp_path / "a.jsonl", records), save(tmp_path / "b.jsonl", records[4:])
    assert [case.session for case in cases(copy, whole)] == [str(whole)]


def test_a_codex_fork_with_new_timestamps_and_no_turn_ids_repeats_no_boundary(tmp_path):
    def without_turn_ids(name):
        records = writer("codex", [*START, compaction("So far."), bash("pwd"), ABORT], name).records
        for record in records:
            record["payload"].pop("turn_id", None)
        return records

    copied = [{**record, "timestamp": "2026-04-01T10:00:00Z"} for record in without_turn_ids("first")]
    fork = [{"type": "session_meta", "payload": {"id": "fork", "forked_from_id": "first"}}, *copied[1:]]
    paths = [save(tmp_path / f"{name}.jsonl", without_turn_ids(name)) for name in ("first", "other")]
    assert len(cases(paths[0], save(tmp_path / "fork.jsonl", fork))) == 2
    assert len(cases(*paths)) == 4


def rollout(folder, name, steps, base=None):
    """Write a Codex file that continues `base`: a file's id, and how many records of its whole history count."""
    records, first = writer("codex", steps, name).records, base[1] if base else 0
    if base:
        records[0]["payload"]["history_base"] = {"thread_id": base[0], "end_ordinal_exclusive": first}
    folder.mkdir(parents=True, exist_ok=True)
    numbered = [{**record, "ordinal": ordinal} for ordinal, record in enumerate(records, first)]
    return save(folder / f"rollout-2026-03-02T09-00-00-{name}.jsonl", numbered)


def size(steps):
    return len(writer("codex", steps).records)


def test_a_codex_fork_of_a_revert_inherits_only_what_was_not_undone(tmp_path):
    kept, second = [*START, compaction("First.")], [user("Keep the old name too."), agent("Done.")]
    root = rollout(tmp_path / "archived_sessions", "a", [*kept, user("Delete it all.")])
    root.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(root.read_bytes()))
    root.unlink()
    rollout(tmp_path / "sessions/2026/03/02", "a_b", [*second, user("Undone too.")], ("a", size(kept)))
    steps = [user("Now the guide."), compaction("Second.")]
    fork = rollout(tmp_path / "sessions/2026/03/03", "c", steps, ("b", size(kept) + size(second)))
    found = history(fork)
    (boundary,) = found.boundaries
    assert [event.text for event in boundary.event.said_earlier()] == ["Now the guide.", "Keep the old name too.", ASK]
    lines = [event.line for event in found.events]
    assert lines == sorted(lines) and [line for line in lines if line > 0] == [4, 6, 7]
    assert (found.lacks_start, found.unread_lines) == (False, 0)
    assert len(cases(*sorted(tmp_path.rglob("rollout-*")))) == 2


@pytest.mark.parametrize("base", ["gone", "c", "*", "../c"])
def test_a_fork_whose_base_cannot_be_read_is_audited_and_marked(tmp_path, base):
    rollout(tmp_path, "other", START)
    found = audit_files([rollout(tmp_path, "c", [user("Go on."), compaction("So far.")], (base, 5))])
    assert found.sessions[0].lacks_start
    assert [line.text for line in found.cases[0].before] == ["Go on."]
