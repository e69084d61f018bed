"""Files as they are really found."""

import json
import os
import random

import pytest
import zstandard

from followthrough.evals.audit import audit_files
from followthrough.evals.importers import files
from followthrough.evals.importers.files import UnreadableSession, find_files
from followthrough.reports.audit.build import write_audit
from tests.session_files import ABORT, CRASH, WRITERS, agent, bash, compaction, history, save, user, write, writer

STEPS = [
    user("Renomme le réglage \ud83d"),
    bash("ls"),
    compaction("So far: ls."),
    agent("Hm."),
    ABORT,
    user("go"),
    CRASH,
]
CHANGES = {
    "byte order mark": (lambda data: b"\xef\xbb\xbf" + data, 0),
    "CRLF": (lambda data: data.replace(b"\n", b"\r\n"), 0),
    "no last newline": (lambda data: data[:-1], 0),
    "blank lines": (lambda data: data.replace(b"\n", b"\n\n"), 0),
    "unknown records": (lambda data: b'{"type": "new"}\n' + data + b'{"type": "new", "payload": {}}\n', 0),
    "compressed": (zstandard.compress, 0),
    "cut last line": (lambda data: data + '{"type": "user", "text": "é'.encode()[:-1], 1),
    "broken first line": (lambda data: b"\0\xff\n" + data, 1),
    "deep nesting": (lambda data: data + b"[" * 100_000 + b"\n", 1),
}


def content(found):
    return found.host, [(event.kind, event.words) for event in found.events]


@pytest.mark.parametrize("host", WRITERS)
@pytest.mark.parametrize("change", CHANGES)
def test_an_untidy_file_gives_what_a_clean_one_does(tmp_path, host, change):
    clean, (changed, unread) = write(tmp_path / "clean.jsonl", STEPS, host), CHANGES[change]
    (path := tmp_path / "untidy.jsonl").write_bytes(changed(clean.read_bytes()))
    assert history(clean).unread_lines == 0
    assert (content(found := history(path)), found.unread_lines) == (content(history(clean)), unread)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"Some notes.\n", "not a session"),
        (b'[1]\n"text"\n{"type": "thread.started"}\n', "not a session"),
        (b'{"role": "user", "content": "Hello"}\n', "not a session"),
        (b'{"type": "session_start"}\n{"type": "message", "message": {"role": "user"}}\n', "Factory Droid"),
        (b"SQLite format 3\0" + b"x" * 200, "broken"),
        (b"\x28\xb5\x2f\xfd" + b"\xff" * 200, "broken"),
    ],
)
def test_a_foreign_or_broken_file_is_unusable(tmp_path, data, reason):
    (path := tmp_path / "a.jsonl").write_bytes(data)
    with pytest.raises(UnreadableSession, match=reason):
        history(path)


def test_limits_hold_for_a_file_a_line_and_what_is_unpacked(tmp_path, monkeypatch):
    path = write(tmp_path / "a.jsonl", [*STEPS, agent("x" * 3000)])
    (packed := tmp_path / "a.jsonl.zst").write_bytes(zstandard.compress(path.read_bytes()))
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 2000)
    with pytest.raises(UnreadableSession, match="line 10 is longer than the limit"):
        history(path)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2000)
    for each in (path, packed):
        with pytest.raises(UnreadableSession, match="larger than the limit"):
            history(each)


def test_a_folder_gives_each_file_once_and_nothing_hangs(tmp_path):
    path = write(tmp_path / "a.jsonl", STEPS)
    (tmp_path / "link.jsonl").symlink_to(path)
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.jsonl")
    (tmp_path / "out").mkdir()
    write(tmp_path / "out" / "b.jsonl", STEPS)
    found = audit_files(find_files([tmp_path, path], leaving_out=tmp_path / "out"))
    assert [session.path for session in found.sessions] == [str(path)]
    assert [skipped.reason for skipped in found.skipped] == ["not a regular file"]


def test_a_linked_project_folder_is_read_once(tmp_path):
    (projects := tmp_path / "projects").mkdir()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    write(elsewhere / "a.jsonl", STEPS)
    for name in ("one", "two"):
        (projects / name).symlink_to(elsewhere)
    assert find_files([projects], leaving_out=tmp_path / "out") == [projects / "one" / "a.jsonl"]


def spoil(value, draw):
    if draw.random() < 0.04:
        return draw.choice([None, 7, True, "", " ", "\ud83d", [], ["x"], [None], {}, {"text": 1}, 1e400])
    if isinstance(value, dict):
        return {key: spoil(item, draw) for key, item in value.items() if draw.random() > 0.02}
    return [spoil(item, draw) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("host", WRITERS)
def test_no_field_of_an_odd_type_stops_an_audit(tmp_path, host):
    draw, steps = random.Random(0), [*STEPS, user("continue"), bash("git commit -m a"), compaction("Done.")] * 2
    spoilt = ([spoil(record, draw) for record in writer(host, steps, str(n)).records] for n in range(60))
    found = audit_files([save(tmp_path / f"{n}.jsonl", records) for n, records in enumerate(spoilt)], for_grader=True)
    write_audit(found, tmp_path / "out")
    results = json.loads((tmp_path / "out" / "audit.json").read_text())
    assert len(results["sessions"]) == 60 and len(results["boundaries"]) > 200
    assert any(session["unread_lines"] for session in results["sessions"])
