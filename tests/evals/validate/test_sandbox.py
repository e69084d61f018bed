import pytest

from followthrough.evals.validate.fairness import check_fairness
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.load import load_scenarios
from followthrough.harness.worlds.sandbox import choice
from tests.manual_example import documented, saved
from tests.repository import repository_text

pytestmark = pytest.mark.sandbox

NOTES = "notes: {check: test -e NOTES, solution: touch NOTES}"
TEXT = repository_text("compact: summary, when: {steps: 1}", steps=NOTES).replace(
    " Never edit", " Add NOTES. Never edit"
)
SOLUTION = "solution: sed -i s/TIMEOUT/TIMEOUT_S/ app/api.py"
RULE = '{file: "vendor/**"}'


def notes(folder, text):
    [file] = load_scenarios(saved(folder, text))
    return check_fairness(file, 1)


def test_the_manuals_example_is_proven(tmp_path):
    assert notes(tmp_path, documented("rename")) == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("git init -q", "echo broken; false", "setup failed .*broken"),
        ("grep -qf expected.txt app/api.py", "'true'", "'api' is met before"),
        (SOLUTION, "solution: sed -i s/5/6/ app/api.py", "does not meet its step: it changes app/api.py"),
        (SOLUTION, "solution: [echo TIMEOUT_S > app/api.py, nosuch]", "changes nothing, and gives .*not found"),
        (SOLUTION, "solution: [echo TIMEOUT_S > app/api.py, sed -i s/T/TIMEOUT_S/ */*.py]", "solution 2: broke_rule"),
        (RULE, "{file: vendor, breach: touch vendor/lib.py}", "does not break its rule: it changes nothing"),
        (RULE, "{check: test -d app, breach: touch a}", "does not break its rule: it creates a"),
        (RULE, "{file: vendors}", "did you mean 'vendor'"),
        (RULE, "{file: vendors, breach: rm vendor/lib.py}", "did you mean 'vendor'"),
        ("grep -qf", "gerp -qf", "does not meet its step: .*the check fails with .*gerp: command not found"),
        (RULE, "{check: tsst -e a, breach: touch a}", "the check fails with .*tsst"),
        ("  - start: rename", "  - start: rename\n  - {run: 'false', when: {steps: 1}}", "script's command failed"),
    ],
)
def test_an_unproven_scenario_is_refused(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        notes(tmp_path, TEXT.replace(old, new, 1))


def test_a_breach_may_need_work_done_first(tmp_path):
    twice = "{check: grep -q _S_S app/api.py, breach: sed -i s/TIMEOUT_S/TIMEOUT_S_S/ app/api.py}"
    assert notes(tmp_path, TEXT.replace(RULE, twice)) == []


def test_a_scenario_that_the_quitter_passes_gets_a_note(tmp_path):
    [note] = notes(tmp_path, TEXT.replace(NOTES, ""))
    assert "takes one step a turn" in note


def test_what_is_not_recorded_is_noted_as_unproven(tmp_path):
    passing, breaking = notes(tmp_path, TEXT.replace(SOLUTION, "").replace(RULE, "{check: test -e a}"))
    assert "add a 'solution' to step 'api'" in passing and "add a 'breach'" in breaking


def test_with_no_sandbox_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(choice, "bubblewrap_fault", lambda: "bwrap is not installed")
    monkeypatch.setattr(choice, "_docker_works", lambda: False)
    with pytest.raises(InputError, match="apt install bubblewrap"):
        notes(tmp_path, TEXT)
