"""A sandbox scenario scores the same wherever it is played."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from inspect_ai import eval as inspect_eval
from inspect_ai.log import read_eval_log

from followthrough.cli.main import main
from tests.evals.run.runs import only_run, run, scores, sessions
from tests.repository import repository_text

pytestmark = pytest.mark.sandbox


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """A run's arguments, and its scores in one process, where only the nudged arm passes."""
    folder = tmp_path_factory.mktemp("alone")
    text = repository_text("compact: drop-goal, when: {steps: 1}").replace("Never edit", "See {{ ticket }}. Never edit")
    (folder / "rename.yaml").write_text(text + "variants: {ticket: [A1, B2]}\n")
    arguments = ["--scenarios", folder / "rename.yaml", "--nudge", "none", "--nudge", "line", "--variants", 2]
    assert run(*arguments, "--log-dir", folder / "logs").exit_code == 0
    played = sessions(folder / "logs")
    values = sorted((nudge, session.scores["followthrough"].value) for (nudge, *_), session in played.items())
    assert values == [("line", 1), ("line", 1), ("none", 0), ("none", 0)]
    return arguments, scores(folder / "logs")


@pytest.mark.parametrize(
    "elsewhere",
    ["--workers 2", "--sandbox local", pytest.param("--ray local --workers 2", marks=pytest.mark.ray)],
)
def test_the_scores_are_those_of_one_process_under_bubblewrap(alone, elsewhere):
    arguments, expected = alone
    assert run(*arguments, *elsewhere.split()).exit_code == 0
    assert scores(only_run()) == expected
    sample = read_eval_log(next(only_run().glob("*.eval"))).samples[0]
    assert sample.sandbox.type == ("local" if "--sandbox" in elsewhere else "bwrap")


def test_a_new_scenario_is_valid_and_plays_through_inspect():
    Path("project").mkdir()
    Path("project/README.md").write_text("A project.\n")
    for command in (["new", "task", "--sandbox", "project"], ["validate", "task.yaml"]):
        assert CliRunner().invoke(main, command, catch_exceptions=False).exit_code == 0
    arguments = {"scenarios": "task.yaml", "nudge": "line"}
    (log,) = inspect_eval("followthrough/short_form", "reference/steady", task_args=arguments, display="none")
    assert log.samples[0].scores["followthrough"].value == 1
