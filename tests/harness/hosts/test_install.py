"""The installer, against stand-ins for node and npm."""

import pytest
from click.testing import CliRunner

from followthrough.cli.main import main

NPM = """
echo "$@" >> "$0.calls"
/bin/mkdir -p node_modules/openclaw
echo '{"version": "2026.9.6"}' > node_modules/openclaw/package.json
"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLLOWTHROUGH_HOSTS_DIR", str(tmp_path / "my hosts"))
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    write("node", 'echo "v24.1.0 $0"')
    write("npm", NPM)
    return write


def hosts(*words):
    return CliRunner().invoke(main, ["hosts", *words])


def test_a_tag_is_installed_once_under_its_exact_version_with_scripts_off(program, tmp_path):
    assert "openclaw@2026.9.6 is in" in hosts("install", "openclaw@latest").stdout
    assert hosts("install", "openclaw@2026.9.6").exit_code == 0
    [call] = (tmp_path / "npm.calls").read_text().splitlines()
    assert "--ignore-scripts" in call
    assert hosts("list").stdout == "builtin\nopenclaw@2026.9.6\n"


def test_a_failed_install_leaves_nothing(program, tmp_path):
    program("npm", NPM + "echo 'disk full' >&2; exit 1")
    result = hosts("install", "openclaw@2026.9.6")
    assert (result.exit_code, "disk full" in result.stderr) == (2, True)
    assert list((tmp_path / "my hosts").iterdir()) == []


def test_the_users_own_folder_of_that_name_is_not_replaced(program, tmp_path):
    (own := tmp_path / "my hosts/openclaw@2026.9.6").mkdir(parents=True)
    (own / "patch.diff").write_text("mine")
    result = hosts("install", "openclaw@2026.9.6")
    assert (result.exit_code, "did not install" in result.stderr) == (2, True)
    assert (own / "patch.diff").read_text() == "mine"


def test_a_damaged_install_is_replaced(program, tmp_path):
    (tmp_path / "my hosts/openclaw@2026.9.6/node_modules").mkdir(parents=True)
    assert hosts("list").stdout == "builtin\n"
    hosts("install", "openclaw@2026.9.6")
    assert "openclaw@2026.9.6" in hosts("list").stdout


@pytest.mark.parametrize(("node", "message"), [(None, "no `node`"), ("echo v20.1.0", "v20.1.0"), ("exit 1", "working")])
def test_a_missing_or_old_node_is_named(program, tmp_path, node, message):
    program("node", node) if node else (tmp_path / "node").unlink()
    result = hosts("install", "codex@0.177.3")
    assert result.exit_code == 2
    assert "Node 24" in result.stderr and message in result.stderr


@pytest.mark.parametrize("spec", ["codex", "codex@", "codex@../x", "codex@--force", "codex@x.tgz", "codx@1.0.0"])
def test_a_bad_spec_never_reaches_npm(program, tmp_path, spec):
    assert hosts("install", spec).exit_code == 2
    assert not (tmp_path / "npm.calls").exists()
