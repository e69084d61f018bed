"""The scripts behind the GitHub workflows, on a scratch repository."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from followthrough.cli.main import main

ROOT = Path(__file__).parents[1]
SCRIPTS = ROOT / ".github" / "scripts"
OPENAI = {"OPENAI_API_KEY": "k", "OPENAI_MODEL": "openai/mine"}

# Stands in for `followthrough` and `uv`: notes its arguments, and exits with $EXIT_<subcommand>.
RECORDER = '#!/bin/bash\necho "${0##*/} $*" >> "$CALLS"\ncode=EXIT_$1\nexit "${!code:-0}"\n'


class Shell:
    def __init__(self, root):
        self.root = root
        (root / "bin").mkdir()
        for name in ("followthrough", "uv"):
            (root / "bin" / name).write_text(RECORDER)
            (root / "bin" / name).chmod(0o755)
        self.env = {"PATH": f"{root}/bin:{SCRIPTS}:{os.environ['PATH']}", "HOME": root, "CALLS": root / "calls"}
        assert (
            self(
                "git init -q --bare -b main origin && git init -q -b main first"
                " && cd first && touch code && git add code"
                " && git -c user.name=test -c user.email=test@localhost commit -qm start"
                " && git remote add origin ../origin && git push -q origin main",
                ".",
            )
            == 0
        )

    def __call__(self, command, where="first", **env):
        return subprocess.run(["bash", "-c", command], cwd=self.root / where, env=self.env | env).returncode

    @property
    def calls(self):
        return [shlex.split(line) for line in (self.root / "calls").read_text().splitlines()]


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


def test_history_survives_fresh_checkouts_with_its_times(shell, tmp_path):
    def night(number):
        command = f"log-history restore logs && mkdir logs/{number} && echo {number} > logs/{number}/é.eval"
        assert shell(f"git clone -q --depth 1 file://{tmp_path}/origin night{number}", ".") == 0
        date = f"2026-01-0{number}T02:00:00Z"
        assert shell(f"{command} && log-history save logs", f"night{number}", GIT_COMMITTER_DATE=date) == 0
        logs = tmp_path / f"night{number}" / "logs"
        assert not (logs / "code").exists()
        return [(path.read_text(), path.stat().st_mtime) for path in sorted(logs.glob("*/*.eval"))]

    first, second = night(1), night(2)
    assert second == [*first, ("2\n", first[0][1] + 24 * 3600)]


def test_an_unreachable_remote_does_not_start_a_new_history(shell, tmp_path):
    assert shell("git remote set-url origin ../gone && log-history restore logs") != 0
    assert not (tmp_path / "first" / "logs").exists()


def test_history_is_never_saved_to_the_code_branch(shell):
    assert shell("mkdir logs && touch logs/a.eval && log-history save logs") == 2


def test_accepting_passes_each_id_as_text(shell):
    steps = yaml.safe_load((ROOT / ".github/workflows/nightly.yml").read_text())["jobs"]["evaluate"]["steps"]
    (step,) = (step for step in steps if step.get("id") == "accept")
    assert shell(step["run"], LOGS="history", ACCEPT="ab12cd, 34ef56 *") == 0
    assert shell.calls[0][-3:] == ["--accept=ab12cd", "--accept=34ef56", "--accept=*"]


def test_without_keys_a_night_is_the_offline_tier(shell):
    assert shell("nightly-runs history", OPENAI_API_KEY="", GRADER="a/judge") == 0
    assert [call[-2:] for call in shell.calls] == [["--config", ".github/runs/offline.yaml"]]


@pytest.mark.parametrize(("grader", "last"), [("", ""), ("a/judge", " --grader a/judge")])
def test_named_models_with_keys_are_run(shell, grader, last):
    anthropic = {"ANTHROPIC_API_KEY": "k", "ANTHROPIC_MODEL": "anthropic/other"}
    assert shell("nightly-runs history", GRADER=grader, **OPENAI, **anthropic) == 0
    assert " ".join(shell.calls[1]).endswith(f"live.yaml --model openai/mine --model anthropic/other{last}")


@pytest.mark.parametrize("given", OPENAI)
def test_a_key_or_a_name_alone_fails_the_night_after_the_offline_tier(shell, capfd, given):
    assert shell("nightly-runs history", **{given: OPENAI[given]}) == 2
    assert "Set both OPENAI_API_KEY and OPENAI_MODEL" in capfd.readouterr().err
    assert [call[-1] for call in shell.calls] == [".github/runs/offline.yaml"]


@pytest.mark.parametrize(("run_exit", "night_exit"), [("3", 0), ("2", 2)])
def test_a_night_goes_on_after_a_failed_run(shell, run_exit, night_exit):
    assert shell("nightly-runs history", EXIT_run=run_exit, **OPENAI) == night_exit
    assert len(shell.calls) == 2


@pytest.mark.parametrize(("run", "gate", "code"), [(0, 0, 0), (0, 1, 1), (3, 3, 3), (1, 0, 2)])
def test_a_pull_request_exits_as_its_gate_unless_a_run_broke(shell, run, gate, code):
    assert shell("gate-against HEAD --allow-missing", EXIT_run=str(run), EXIT_gate=str(gate)) == code
    assert (shell.calls[-1][-1] == "--allow-missing") == (code != 2)


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [["offline.yaml"], ["live.yaml", "--model", "reference/steady"]])
def test_the_run_files_are_valid(arguments):
    file, *options = arguments
    narrowed = ["--tags", "smoke", "--variants", "1", "--dry-run"]
    result = CliRunner().invoke(main, ["run", "--config", str(ROOT / ".github" / "runs" / file), *options, *narrowed])
    assert result.exit_code == 0, result.output


@pytest.mark.slow
def test_the_live_budget_covers_two_judged_models_with_half_as_much_to_spare():
    live = ROOT / ".github" / "runs" / "live.yaml"
    options = ["--model", "openai/one", "--model", "openai/two", "--grader", "openai/judge", "--dry-run"]
    output = CliRunner().invoke(main, ["run", "--config", str(live), *options]).output
    (tokens,) = re.findall(r"Total: .* calls, ([\d,]+) tokens", output)
    millions = yaml.safe_load(live.read_text())["token_budget"].removesuffix("M")
    assert 1.5 * int(tokens.replace(",", "")) <= 1e6 * int(millions)
