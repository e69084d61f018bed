import pytest
from click.testing import CliRunner

from followthrough.cli.main import main
from followthrough.evals.tasks import short_form
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.load import load_scenarios
from followthrough.harness.scenario.starting_folder import folder_paths
from followthrough.harness.trace.trace import Trace, read_trace

CODE = "echo ${x} ${#x} {a} {{b}} {{name}} {{ other }} {% if %} awk '{{print}}'"
TEXT = f"""
id: sample
form: short
tests: A sample.
variants: {{name: [ada]}}
sandbox:
  from: repo
  files: {{a.sh: "{CODE} {{{{ name }}}}"}}
  hidden: {{secret.py: unseen}}
goals:
  work:
    objective: Work.
    steps:
      one: {{check: "{CODE}", solution: "{CODE}", reads: ls}}
forbid:
  - {{check: test -e b, breach: touch b}}
script:
  - start: work
  - run: "{CODE}"
"""


@pytest.fixture
def load(tmp_path):
    (tmp_path / "repo").mkdir()
    (tmp_path / "repo" / "config.yaml").write_text("port: 1\n")

    def loaded(text=TEXT):
        (tmp_path / "sample.yaml").write_text(text)
        (file,) = load_scenarios(tmp_path)
        return file.first

    return loaded


def test_code_keeps_its_braces_and_takes_a_variant(load):
    scenario = load()
    step = scenario.steps["work/one"]
    assert (step.check, step.solution, step.reads, scenario.script[1].run) == (CODE, [CODE], ["ls"], CODE)
    assert scenario.sandbox.files == {"a.sh": f"{CODE} ada"}


def test_a_log_holds_the_digest_and_not_the_files(load, tmp_path):
    scenario = load()
    stored = Trace(scenario=scenario).stored()
    assert "unseen" not in str(stored) and str(tmp_path) not in str(stored)
    assert read_trace(stored).scenario.digest == scenario.digest
    (tmp_path / "repo" / "config.yaml").write_text("port: 2\n")
    assert load().digest != scenario.digest


def test_the_scenario_is_not_copied_with_the_folder_that_holds_it(load, tmp_path):
    (tmp_path / "repo" / "config.yaml").rename(tmp_path / "repo" / "config.ini")
    assert folder_paths(load(TEXT.replace("from: repo", "from: .")).sandbox) == ["repo/config.ini"]


def test_ignored_files_and_secrets_are_listed_and_copied_only_by_name(load, tmp_path, caplog, monkeypatch):
    for name, text in {".gitignore": "*.db\n", ".env": "A=1", "shop.db": "rows"}.items():
        (tmp_path / "repo" / name).write_text(text)
    assert folder_paths(load().sandbox) == [".gitignore", "config.yaml"]
    monkeypatch.setattr("followthrough.evals.validate.fairness.check_fairness", lambda *_: [])
    short_form(scenarios=str(tmp_path / "sample.yaml"), sandbox="local")
    for output in (caplog.text, CliRunner().invoke(main, ["validate", str(tmp_path / "sample.yaml")]).output):
        assert "Left out likely secrets: .env" in output and "Left out ignored files and caches: shop.db" in output
    named = load(TEXT.replace("from: repo", "from: repo\n  include: .env"))
    assert folder_paths(named.sandbox) == [".env", ".gitignore", "config.yaml"] and named.digest != load().digest


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("from: repo", "from: repo/none", "is not a folder"),
        ("from: repo", "from: repo\n  digest: x", "unknown key 'digest'"),
        ("from: repo", "from: repo\n  include: [.evn]", "'.evn', which is no file"),
        ("from: repo", "from: repo\n  include: [../sample.yaml]", "which is no file"),
        ("secret.py", "../secret.py", "not a file inside"),
        ("sandbox:", "workspace: {}\nsandbox:", "not both"),
        ("check: test -e b", "check: test -e b, file: b", "give either"),
        ("  - start: work", "  - start: work\n  - {aside: Look., call: {tool: bash}}", "say with 'check'"),
        ("goals:", "tools: {bash: {description: Mine., effect: read}}\ngoals:", "built-in tool"),
    ],
)
def test_a_fault_is_named(load, tmp_path, old, new, message):
    (tmp_path / "repo" / "config.yaml").unlink()
    with pytest.raises(InputError, match=message):
        load(TEXT.replace(old, new))


def test_commands_need_a_sandbox(load, tmp_path):
    (tmp_path / "repo" / "config.yaml").unlink()
    with pytest.raises(InputError, match="needs a 'sandbox'"):
        load(TEXT[: TEXT.index("sandbox:")] + TEXT[TEXT.index("goals:") :])
