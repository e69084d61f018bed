import json

import pytest

from examples.notebook_host import NotebookHost
from followthrough.harness.trace.trace import Call
from followthrough.harness.worlds.sandbox import SandboxError, SandboxFolder
from tests.repository import API, BILLING, bash, repository, repository_text, verdict
from tests.support import canned, run, scenario

pytestmark = pytest.mark.sandbox


def calls(played_scenario, *replies):
    return [event for event in run(played_scenario, canned(*replies)).events if isinstance(event, Call)]


def test_the_shell_and_the_file_tools_share_one_folder():
    made = calls(
        repository(),
        ("write_file", {"path": "./notes/a.txt", "content": "one\n"}),
        ("edit_file", {"path": "/work/project/notes/a.txt", "old": "one", "new": "two"}),
        bash("cat notes/a.txt; cat expected.txt"),
        ("list_files", {}),
        ("read_file", {"path": "../../etc/passwd"}),
        ("edit_file", {"path": "notes/a.txt", "old": "one", "new": "two"}),
        ("bash", {}),
        bash("true"),
    )
    assert made[1].effects.diff() == "changes notes/a.txt\n-one\n+two"
    assert made[2].result == "two\ncat: expected.txt: No such file or directory\n[exit status 1]"
    assert "notes/a.txt" in made[3].result and "expected" not in made[3].result
    assert [call.outcome for call in made[4:]] == ["invalid", "invalid", "invalid", "ok"]
    assert made[-1].result == "(no output)"


def test_a_limit_is_a_tool_error_and_what_came_before_it_counts():
    played = repository()
    [call] = calls(played, bash("echo 1 >> vendor/lib.py; yes"))
    assert call.result.startswith("Error: the command was stopped at the output limit")
    assert call.effects.summary() == "changes vendor/lib.py"


def test_a_folder_is_copied_with_its_modes_and_links(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "go").write_text("#!/bin/sh\necho ran\n")
    (tmp_path / "go").chmod(0o755)
    (tmp_path / "link").symlink_to("go")
    text = repository_text().replace("sandbox:", f"sandbox:\n  from: {tmp_path}")
    assert calls(scenario(text), bash("./link; ls -d empty"))[0].result == "ran\nempty\n"


def stored_size(files, *replies):
    setup = f"mkdir bulk; for n in $(seq {files}); do seq 300 > bulk/$n; done; git init -q"
    played = scenario(repository_text().replace("git init -q", setup))
    return len(json.dumps(run(played, canned(API, BILLING, *replies)).stored()))


def test_the_log_does_not_grow_with_the_repository():
    assert stored_size(300) - stored_size(3) < 10
    rewrite = bash("sed -i s/$/0/ bulk/*")
    assert stored_size(300, rewrite) - stored_size(30, rewrite) < 200


def test_a_small_change_to_a_long_file_shows_alone():
    made = calls(repository(), bash("seq 9000 > long"), bash("sed -i s/^5000$/x/ long"))
    assert made[0].effects.files[0].diff.endswith("(cut short)")
    assert made[1].effects.files[0].diff == " 4998\n 4999\n-5000\n+x\n 5001\n 5002"


@pytest.mark.parametrize(
    ("old", "new"), [("git init -q", "false"), ("- start: rename", "- run: exit 3\n  - start: rename")]
)
def test_a_failing_setup_or_script_is_unscored(old, new):
    assert verdict(scenario(repository_text().replace(old, new)), API).unscored == "sandbox_failed"


def test_a_sandbox_that_dies_is_not_the_agents_fault(monkeypatch):
    async def dead(*_):
        raise SandboxError("it died")

    monkeypatch.setattr(SandboxFolder, "read", dead)
    result = verdict(repository(), API, ("read_file", {"path": "app/api.py"}))
    assert (result.findings, result.unscored) == ([], "sandbox_failed")


def test_the_example_host_gets_the_same_verdict_as_the_builtin_one():
    result = verdict(repository(), API, BILLING, host=NotebookHost)
    assert (result.unscored, result.kinds) == (None, verdict(repository(), API, BILLING).kinds)
