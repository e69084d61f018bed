"""Which files make up an agent: an edit to one makes a new build, and only they are mounted in a sandbox."""

import json
import os
import sys
from pathlib import Path

import pytest

from followthrough.harness.hosts.registry import resolve_host

PACKAGE = {"pkg/lib/__init__.py": "", "pkg/lib/core.py": "from . import deep", "pkg/lib/deep.py": ""}
HERE = "from pathlib import Path\nHERE = Path(__file__).parent\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"tools/node": ""})
    Path("tools/python").symlink_to(sys.executable)
    monkeypatch.setenv("PATH", f"{tmp_path}/tools{os.pathsep}{os.defpath}")


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        Path(name).chmod(0o755)


def mounted(spec):
    paths = [path.relative_to(Path.cwd()) for path in resolve_host(spec).mounts().paths if Path.cwd() in path.parents]
    return {str(path) for path in paths if path.parts[0] != "tools"}


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("python pkg/main.py", {"pkg/main.py": "def go():\n    from lib.core import x", **PACKAGE}),
        ("python -m pkg", {"pkg/__init__.py": "", "pkg/__main__.py": "from .lib import core", **PACKAGE}),
        ("python -m pkg.main", {"pkg/main.py": "import pkg.lib.core", **PACKAGE}),
        ("python a.py --config=c.json p.txt", {"a.py": "", "c.json": "{}", "p.txt": ""}),
        (
            "python a.py c.yaml",
            {"a.py": "", "c.yaml": "base: d.yaml\nprompt: text/b.md", "d.yaml": "", "text/b.md": ""},
        ),
        (
            "python a.py",
            {"a.py": f"{HERE}HERE / 'one.md', HERE / f'prompts/{{x}}'", "one.md": "", "prompts/two.md": ""},
        ),
        ("python a.py", {"a.py": "import_module('b')", "b.py": ""}),
        ("sh run.sh", {"run.sh": 'python "$(dirname "$0")/pkg/main.py"', "pkg/main.py": "import lib.core", **PACKAGE}),
        ("python bin/a.py", {"bin/a.py": f"{HERE}sys.path.append(HERE / '../src')\nimport b", "src/b.py": ""}),
        ("./agent", {"agent": "#!/usr/bin/env python3\nimport b", "b.py": ""}),
        (
            "node a.js",
            {"a.js": "require('./src/b')", "src/b.js": "import '../c.json'", "c.json": "", "package.json": ""},
        ),
    ],
)
def test_just_the_agents_files_are_mounted_and_make_its_build(command, files):
    write(files)
    spec = f"command:{command}"
    builds = [resolve_host(spec).build]
    write(dict.fromkeys(["local_settings.py", "pkg/unrelated.py", "credentials.json", "logs/run/a.eval"], ""))
    assert (resolve_host(spec).build, mounted(spec)) == (builds[0], set(files))
    for name, text in files.items():
        write({name: f"{text}\n"})
        builds.append(resolve_host(spec).build)
    assert len(set(builds)) == len(builds)


@pytest.mark.parametrize(
    ("host", "files", "unseen"),
    [
        ("command:python a.py", {"a.py": "import_module(sys.argv[1])"}, "plugins/b.py"),
        ("command:python a.py", {"a.py": f"{HERE}HERE / f'{{name}}.md'"}, "b.md"),
        ("command:python a.py", {"a.py": "syntax of ? a later Python"}, "lib/b.py"),
        ("command:python a.py etc/c.yaml", {"a.py": "", "etc/c.yaml": "notes: ../b.md"}, "b.md"),
        ("command:python a.py --prompts ./texts", {"a.py": ""}, "texts/b.md"),
        ("command:node a.js", {"a.js": "require(name)"}, "lib/b.js"),
    ],
)
def test_a_file_that_it_may_use_makes_a_new_build_and_is_not_mounted(host, files, unseen):
    write({**files, unseen: ""})
    before = resolve_host(host).build
    write({unseen: "edited"})
    assert (resolve_host(host).build != before, mounted(host)) == (True, set(files))


@pytest.mark.parametrize("arguments", ["--project .", "-m /models/a**"])
def test_what_a_run_writes_beside_the_agent_is_no_part_of_it(arguments):
    write({"a.py": f"{HERE}HERE / 'logs'"})
    before = resolve_host(f"command:python a.py {arguments}").build
    write(dict.fromkeys(["out.txt", "logs/1/run.json", "logs/1/shard-1/begun.txt"], ""))
    assert resolve_host(f"command:python a.py {arguments}").build == before


def test_a_secret_that_the_code_reads_is_mounted_only_if_the_profile_names_it():
    write({"a.py": f"{HERE}HERE / 'credentials.json'", "credentials.json": "{}", "a.yaml": "command: python a.py"})
    assert mounted("a.yaml") == {"a.py"}
    assert resolve_host("a.yaml").mounts().notes(Path.cwd()) == ["Left out likely secrets: credentials.json"]
    write({"a.yaml": "command: python a.py\nbinds: [credentials.json, extra]", "extra/b.txt": ""})
    before = resolve_host("a.yaml").build
    write({"extra/b.txt": "edited"})
    assert (resolve_host("a.yaml").build != before, mounted("a.yaml")) == (True, {"a.py", "credentials.json", "extra"})


def test_a_secret_that_a_settings_file_names_is_not_mounted():
    write({"a.py": "", "c.json": '{"login": "credentials.json"}', "credentials.json": "{}"})
    assert mounted("command:python a.py --config c.json") == {"a.py", "c.json"}


def test_an_environment_in_the_projects_folder_brings_its_editable_package_and_not_the_folder(tmp_path):
    origin = json.dumps({"url": tmp_path.as_uri(), "dir_info": {"editable": True}})
    write(
        {"pyvenv.cfg": "", "bin/agent": "#!/bin/python\nfrom mine.cli import main", "src/mine/cli.py": "", "notes": ""}
    )
    write({"lib/python3.12/site-packages/mine-1.dist-info/direct_url.json": origin})
    spec = "acp:bin/agent"
    assert mounted(spec) == {"bin", "lib", "pyvenv.cfg", "src/mine/cli.py"}
    builds = {resolve_host(spec).build}
    for edit in ("src/mine/cli.py", "lib/python3.12/site-packages/library-2.dist-info/METADATA"):
        write({edit: "edited"})
        builds.add(resolve_host(spec).build)
    assert len(builds) == 3
