"""The package as users get it: installed away from the checkout, with no source tree to fall back on."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from tests.support import library

ROOT = Path(__file__).parent.parent


def call(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "PYTHONPATH")}
    result = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs(source, tmp_path):
    requirement = f"followthrough @ git+{ROOT.as_uri()}"
    if source == "wheel":
        call("git", "clone", ROOT, "clone", cwd=tmp_path)
        call("uv", "build", "clone", "--out-dir", "dist", cwd=tmp_path)
        (requirement,) = tmp_path.glob("dist/*.whl")
    call("uv", "venv", "env", cwd=tmp_path)
    call("uv", "pip", "install", "--python", "env", requirement, cwd=tmp_path)
    programs = tmp_path / "env" / "bin"
    (datasets,) = tmp_path.glob("env/lib/*/site-packages/followthrough/datasets")
    assert not (datasets / "labelled").exists()

    call(programs / "inspect", "eval", "followthrough/short_form", "--model", "reference/steady", cwd=tmp_path)
    (log,) = (read_eval_log(info, header_only=True) for info in list_eval_logs(str(tmp_path / "logs")))
    assert log.results.completed_samples == sum(file.first.form == "short" for file in library().values())
    assert log.results.scores[0].metrics["accuracy"].value == 1

    call(programs / "followthrough", "run", "--tags", "smoke", "--out", "report", cwd=tmp_path)
    assert json.loads((tmp_path / "report" / "results.json").read_text())["comparisons"]
    assert (tmp_path / "report" / "index.html").exists()
