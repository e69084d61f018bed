import json
import signal

import pytest

from followthrough.cli.exits import sigterm_as_interrupt
from followthrough.harness.scenario.errors import InputError
from followthrough.reports.output import replacing


def write(out, files, owner="report"):
    with replacing(out, owner) as folder:
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)


def contents(out):
    files = (path for path in out.rglob("*") if path.is_file() and not path.name.startswith(".followthrough"))
    return {path.relative_to(out).as_posix(): path.read_text() for path in files}


def test_old_output_goes_and_other_files_stay(tmp_path):
    write(tmp_path, {"index.html": "old", "timelines/a.js": "old", "gone/b.js": "old"})
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "timelines" / "mine.js").write_text("mine")
    write(tmp_path, {"index.html": "new", "timelines/c.js": "new"})
    kept = {"notes.txt": "mine", "timelines/mine.js": "mine"}
    assert contents(tmp_path) == kept | {"index.html": "new", "timelines/c.js": "new"}
    assert not (tmp_path / "gone").exists()


def test_a_strangers_file_of_the_same_name_is_kept_aside(tmp_path, caplog):
    for name in ("index.html", "index.html.orig", "timelines"):
        (tmp_path / name).write_text(f"my {name}")
    write(tmp_path, {"index.html": "new", "timelines/a.js": "new"})
    assert contents(tmp_path) == {
        "index.html": "new",
        "timelines/a.js": "new",
        "index.html.orig": "my index.html.orig",
        "index.html.orig1": "my index.html",
        "timelines.orig": "my timelines",
    }
    assert "kept as index.html.orig1" in caplog.text


def test_a_failure_while_writing_changes_nothing(tmp_path):
    write(tmp_path, {"index.html": "old"})
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path) as folder:
        (folder / "index.html").write_text("half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"index.html": "old"}


def test_a_reader_of_the_old_page_sees_it_whole(tmp_path):
    write(tmp_path, {"index.html": "old"})
    with (tmp_path / "index.html").open() as reader:
        write(tmp_path, {"index.html": "new"})
        assert reader.read() == "old"


def test_the_page_comes_last_and_an_interrupted_move_is_tidied_later(tmp_path, monkeypatch):
    write(tmp_path, {"index.html": "old", "timelines/old.js": "old"})
    replace = type(tmp_path).replace

    def fail_at_page(path, target):
        if target.name == "index.html":
            raise OSError("disk gone")
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="disk gone"):
        patch.setattr(type(tmp_path), "replace", fail_at_page)
        write(tmp_path, {"index.html": "new", "timelines/new.js": "new"})
    assert contents(tmp_path) == {"index.html": "old", "timelines/old.js": "old", "timelines/new.js": "new"}
    write(tmp_path, {"index.html": "newer"})
    assert contents(tmp_path) == {"index.html": "newer"}


@pytest.mark.parametrize("listing", ['["../outside.txt"]', "{broken", '{"a": 1}'])
def test_a_damaged_list_of_files_removes_nothing(tmp_path, listing):
    (tmp_path / "outside.txt").write_text("mine")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / ".followthrough-report").write_text(listing)
    write(tmp_path / "out", {"index.html": "new"})
    assert contents(tmp_path) == {"outside.txt": "mine", "out/index.html": "new"}


def test_a_file_cannot_be_the_folder(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(InputError, match="is a file"):
        write(tmp_path / "out", {"index.html": "new"})
    assert contents(tmp_path) == {"out": "mine"}


def test_a_file_that_the_user_put_in_place_of_ours_is_kept(tmp_path):
    write(tmp_path, {"index.html": "old", "timelines/a.js": "old", "summary.md": "old"})
    for name in ("index.html", "timelines/a.js"):
        (tmp_path / name).write_text("own")
    write(tmp_path, {"index.html": "new"})
    assert contents(tmp_path) == {"index.html": "new", "index.html.orig": "own", "timelines/a.js": "own"}


def test_a_report_and_a_dashboard_in_one_folder_lose_nothing_of_each_other(tmp_path):
    for owner, text in [("report", "first"), ("dashboard", "trends"), ("report", "second")]:
        write(tmp_path, {"index.html": text}, owner)
    assert sorted(contents(tmp_path).values()) == ["first", "second", "trends"]


def test_a_folder_whose_list_has_only_names_is_still_ours_but_for_later_changes(tmp_path):
    files = {"index.html": "old", "summary.md": "old", "timelines/a.js": "old"}
    write(tmp_path, files)
    (listing := tmp_path / ".followthrough-report").write_text(json.dumps(list(files)))
    page = tmp_path / "index.html"
    while page.stat().st_ctime_ns <= listing.stat().st_ctime_ns:
        page.write_text("own")
    write(tmp_path, {"index.html": "new", "summary.md": "new"})
    assert contents(tmp_path) == {"index.html": "new", "summary.md": "new", "index.html.orig": "own"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("at", ["a.js", "summary.md", "index.html"])
def test_a_signal_waits_until_every_file_has_moved(tmp_path, monkeypatch, stop, at):
    write(tmp_path, {"index.html": "old", "summary.md": "old", "timelines/old.js": "old"})
    new = {"index.html": "new", "summary.md": "new", "timelines/a.js": "new"}
    replace = type(tmp_path).replace

    def signalled(path, target):
        if target.name == at:
            signal.raise_signal(stop)
        return replace(path, target)

    monkeypatch.setattr(type(tmp_path), "replace", signalled)
    with pytest.raises(KeyboardInterrupt), sigterm_as_interrupt():
        write(tmp_path, new)
    assert contents(tmp_path) == new
