import sys

import pytest

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.hosts.digest import code_digest
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.nudges import resolve_nudge

BINARY = "node_modules/@openai/codex-linux-x64/vendor/x86_64/bin/codex"


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLLOWTHROUGH_HOSTS_DIR", str(tmp_path / "hosts"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)

    def write(name, text=""):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)

    write("hosts/codex@1.2.3/node_modules/@openai/codex/package.json")
    write(f"hosts/codex@1.2.3/{BINARY}")
    yield write
    sys.modules.pop("my_host", None)


def test_builtin():
    assert isinstance(resolve_host("builtin").factory(Nudge()), BuiltinHost)


def test_an_installed_host_is_known_by_its_version_and_refuses_a_nudge():
    host = resolve_host("codex@1.2.3")
    assert (host.label, host.build) == ("codex@1.2.3", "1.2.3")
    assert "during:crash" in host.factory(Nudge()).supports
    with pytest.raises(InputError, match="cannot apply the nudge 'line'"):
        host.factory(resolve_nudge("line"))


@pytest.mark.parametrize("path", ["", "node_modules/@openai/codex", BINARY])
def test_an_edited_local_build_is_noticed(write, path):
    spec = f"codex@hosts/codex@1.2.3/{path}"
    before = resolve_host(spec).build
    assert resolve_host(spec).build == before
    write(f"hosts/codex@1.2.3/{BINARY}", "edited")
    assert resolve_host(spec).build != before


def test_a_digest_follows_the_code_and_not_the_results_written_beside_it(write, tmp_path):
    write("build/dist/index.js", "one")
    before = code_digest([tmp_path / "build"])
    for name in ("logs/a.eval", "logs/logs.json", "report/sessions.csv", "report/index.html", ".git/HEAD"):
        write(f"build/{name}")
    assert code_digest([tmp_path / "build"]) == before
    write("build/dist/index.js", "two")
    assert code_digest([tmp_path / "build"]) != before


def test_an_own_host_is_found_in_the_current_folder_and_edits_to_its_imports_are_noticed(write):
    write("my_host.py", "import my_prompts.main\nfrom followthrough.harness.hosts.builtin import BuiltinHost as make")
    write("my_prompts/main.py", "PROMPT = 'old'")
    host = resolve_host("my_host:make")
    assert host.factory(Nudge()).supports == BuiltinHost.supports
    write("unrelated.py")
    assert resolve_host("my_host:make").build == host.build
    write("my_prompts/main.py", "PROMPT = 'new'")
    assert resolve_host("my_host:make").build != host.build


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("codex@9.9.9", r"run `followthrough hosts install codex@9.9.9` \(installed: codex@1.2.3\)"),
        ("codex", "needs an exact version"),
        ("codex@latest", "needs an exact version"),
        ("opnclaw@1.0.0", "did you mean 'openclaw'"),
        ("", "unknown host"),
        ("codex@./nowhere", "no file or folder"),
        ("codex@.", "no executable Codex binary"),
        ("absent_module:make", "cannot import absent_module"),
        ("my_host.py:make", "a module's name"),
        ("my_host:mak", "did you mean 'make'"),
    ],
)
def test_a_bad_spec_says_what_to_do(write, spec, message):
    write("my_host.py", "def make(nudge): pass")
    with pytest.raises(InputError, match=message):
        resolve_host(spec)
