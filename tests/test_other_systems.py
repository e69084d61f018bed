"""Windows and macOS, as far as `other_systems/sitecustomize.py` can simulate them on Linux."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from followthrough.harness.hosts.process import child
from followthrough.harness.worlds.sandbox import client
from followthrough.harness.worlds.sandbox.choice import using_sandbox
from tests import toy_agent
from tests.processes import all_end
from tests.repository import API, BILLING, repository, verdict
from tests.session_files import agent, compaction, user, write

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="the simulation needs Linux")]

# One process runs all the commands, since importing Inspect takes most of the time.
COMMANDS = """
import json, shlex, sys
from click.testing import CliRunner
from followthrough.cli.main import main

results = {line: CliRunner(charset="cp1252").invoke(main, shlex.split(line)) for line in sys.argv[1:]}
with open("results.json", "w", encoding="utf-8") as file:
    json.dump({line: [result.exit_code, result.output] for line, result in results.items()}, file)
"""
SCENARIO = """
id: real
form: short
tests: The file is made.
sandbox: {files: {a: b}}
goals: {make: {objective: Make the file c., steps: {made: {check: test -f c, solution: touch c}}}}
script: [start: make]
"""


def python_on(system, folder, *arguments):
    env = {"PYTHONPATH": str(Path(__file__).with_name("other_systems")), "SIMULATED_SYSTEM": system}
    env |= {"HOME": str(folder), "PATH": "/usr/bin:/bin", "DOCKER_HOST": f"unix://{folder}/no-docker"}
    if system == "win32":
        # Windows does not read or write files as UTF-8 unless it is told to.
        env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=env, capture_output=True, timeout=400)
    assert done.returncode == 0, done.stderr.decode(errors="replace")


def check_commands(system, folder, working, refused):
    """The `working` commands exit 0. Each of the `refused` exits 2, with one line that holds the given words."""
    (folder / "real.yaml").write_text(SCENARIO)
    python_on(system, folder, "-c", COMMANDS, *working, *refused)
    results = json.loads((folder / "results.json").read_text())
    assert {line: results[line] for line in working if results[line][0]} == {}
    for line, words in refused.items():
        code, output = results[line]
        assert (code, output.count("\n"), words in output) == (2, 1, True), (line, output)


def test_on_windows_all_but_real_hosts_and_sandboxes_works(tmp_path):
    write(
        tmp_path / "session.jsonl",
        [user("Écris les notes, 台所."), agent("Oui."), compaction("Notes."), agent("Fini.")],
    )
    working = [
        "new mine.yaml",
        "validate mine.yaml --variants 1",
        "run --scenarios mine.yaml --nudge none --nudge line --dry-run",
        "run --scenarios mine.yaml --nudge none --nudge line --log-dir 'my logs' --run-id one",
        "run --resume 'my logs/one'",
        "report 'my logs' --out report",
        "gate 'my logs/one' --baseline 'my logs/one'",
        "dashboard 'my logs' --out dashboard",
        "audit session.jsonl",
        "new draft.yaml --from session.jsonl --boundary 1",
        "hosts list",
        "explore --host builtin --nudge line --sessions 1 --out faults",
    ]
    refused = {
        "run --host 'command:python agent.py'": "on Windows use WSL",
        "run --host claude-code@2.1.358": "on Windows use WSL",
        "run --host codex@0.177.3": "on Windows use WSL",
        "hosts install pi@1.10.0": "on Windows use WSL",
        "run --scenarios real.yaml": "need Docker",
        "validate real.yaml --sandbox local": "on Windows use Docker or WSL",
    }
    check_commands("win32", tmp_path, working, refused)


def test_on_macos_agents_work_too(tmp_path):
    working = [
        "new mine.yaml",
        f"run --scenarios mine.yaml --variants 1 --host 'command:{sys.executable} -S {toy_agent.__file__} on-usage'",
    ]
    check_commands("darwin", tmp_path, working, {"run --scenarios real.yaml": "need Docker"})


WORKER = """
from pathlib import Path
from followthrough.evals.processes import WorkerProcess, stop_workers

def work(parent):
    try:
        parent.send("begun")
        parent.receive()
    finally:
        Path("cleaned up").touch()

if __name__ == "__main__":
    worker = WorkerProcess(work)
    worker.receive()
    stop_workers([worker])
    assert worker.process.exitcode == 130
"""


@pytest.mark.parametrize("system", ["win32", "darwin"])
def test_a_worker_that_is_stopped_cleans_up(tmp_path, system):
    (tmp_path / "worker.py").write_text(WORKER)
    python_on(system, tmp_path, "worker.py")
    assert (tmp_path / "cleaned up").exists()


def as_on_macos(source):
    """The supervisor and the sandbox server run isolated, where `sitecustomize` does not reach."""
    source = source.replace("sys.platform", "'darwin'").replace("ctypes.CDLL(None)", "object()")
    return source.replace('"/proc', '"/no-proc')


def test_on_macos_what_an_agent_detached_ends_without_prctl_or_proc(tmp_path, monkeypatch):
    (supervisor := tmp_path / "supervisor.py").write_text(as_on_macos(child._SUPERVISOR.read_text()))
    monkeypatch.setattr(child, "_SUPERVISOR", supervisor)
    monkeypatch.setattr(child, "sys", SimpleNamespace(platform="darwin", executable=sys.executable))
    detach = "import subprocess as s; print(s.Popen(['/bin/sleep', '60'], start_new_session=True, stdout=2).pid)"
    home = child.ScratchHome("test")
    process = child.HostProcess([sys.executable, "-S", "-c", detach], home, piped=True)
    stray = int(process.pipes[1].readline())
    process.kill()
    home.end_strays()
    home.remove()
    assert all_end([stray])


def test_on_macos_the_local_sandbox_sees_changes_without_inotify(monkeypatch):
    sources = {name: as_on_macos(source) for name, source in client._sources().items()}
    monkeypatch.setattr(client, "_sources", lambda: sources)
    with using_sandbox("local"):
        assert verdict(repository(), API, BILLING, "Done.").passed
