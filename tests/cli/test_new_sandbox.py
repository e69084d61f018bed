import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from followthrough.cli.main import main
from followthrough.harness.scenario.load import load_scenarios
from followthrough.harness.scenario.starting_folder import folder_paths
from tests.harness.privacy.samples import PRIVATE_KEY

KEPT = [".env.example", ".gitignore", "app/.gitignore", "app/kept.log", "app/main.py", "run"]
LEFT = [".env", ".git/HEAD", "app/.env.local", "app/local.db", "app/Server.KEY", "build/out", "x.log", "excluded"]


def command(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def copied(scenario):
    return folder_paths(load_scenarios(Path(scenario).absolute())[0].first.sandbox)


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name in [*KEPT, *LEFT, ".git/info/exclude"]:
        (path := tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("text")
    monkeypatch.chdir(tmp_path / "project")
    Path(".gitignore").write_bytes(b"\xef\xbb\xbf*.log\r\n/build/\r\n")
    Path("app/.gitignore").write_text("!kept.log\n/local.db\n")
    Path(".git/info/exclude").write_text("excluded\n")
    return Path.cwd()


def test_it_copies_all_but_git_ignored_files_and_secrets_and_says_so(project, tmp_path):
    (tmp_path / "canary").touch()
    Path("out").symlink_to("../canary")
    Path("start").symlink_to("run")
    Path("run").chmod(0o755)
    os.mkfifo("pipe")
    result = command("new", tmp_path / "my task", "--sandbox", project)
    assert copied(tmp_path / "my task.yaml") == [*KEPT, "start"]
    assert (tmp_path / "my task-files/start").is_symlink() and os.access(tmp_path / "my task-files/run", os.X_OK)
    assert result.output.splitlines()[1:-1] == [
        "Left out git's own files: .git/",
        "Left out ignored files and caches: build/, excluded, x.log, app/local.db",
        "Left out likely secrets: .env, app/.env.local, app/Server.KEY",
        "Left out links out of the folder: out",
        "Left out pipes and sockets: pipe",
    ]


def test_a_secret_under_any_name_is_left_out_and_all_are_listed(project, tmp_path):
    names = [f"app/host-{number}" for number in range(10)]
    for name in names:
        Path(name).write_text(PRIVATE_KEY)
    output = command("new", tmp_path / "a", "--sandbox", project).output
    assert all(name in output for name in names) and not list(tmp_path.glob("a-files/app/host-*"))


def test_the_current_folder_is_the_default_and_earlier_scenarios_stay_out(project):
    forms = {"a": ["a", "--sandbox"], "b": ["--sandbox", "b.yaml"], "my-scenario": ["--sandbox"]}
    for name, arguments in forms.items():
        assert command("new", *arguments).exit_code == 0
        assert copied(f"{name}.yaml") == KEPT


def test_a_part_of_a_repository_follows_its_ignore_files(project):
    Path("app/other.log").touch()
    command("new", "a", "--sandbox", "app")
    assert copied("a.yaml") == [".gitignore", "kept.log", "main.py"]
    command("new", "b", "--sandbox", "build")
    assert copied("b.yaml") == ["out"]


def test_a_refusal_writes_nothing(project, monkeypatch):
    monkeypatch.setattr("followthrough.harness.privacy.files.MAX_FILES", 3)
    Path("taken-files").mkdir()
    before = sorted(project.rglob("*"))
    for name, folder, words in [
        ("a", ".", "over the limit of 3 files"),
        ("a", "missing", "is not a folder"),
        ("a", "taken-files", "no file to copy"),
        ("taken", "app", "taken-files already exists"),
    ]:
        result = command("new", name, "--sandbox", folder)
        assert (result.exit_code, words in result.output) == (2, True), result.output
    assert sorted(project.rglob("*")) == before
