import json

from click.testing import CliRunner

from followthrough.cli.main import main
from tests.manual_example import EXAMPLE, UNPACED, example, saved


def command(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def test_a_valid_file_exits_zero_even_when_named_twice(tmp_path):
    result = command("validate", saved(tmp_path, UNPACED), tmp_path)
    assert result.exit_code == 0
    assert [line for line in result.output.splitlines() if ": note: " not in line] == ["ok  march-invoices (1 variant)"]


def test_each_faulty_file_gets_one_line_and_the_rest_are_still_checked(tmp_path):
    saved(tmp_path, example("tags:", "tag:"), "a.yaml")
    saved(tmp_path, EXAMPLE, "b.yaml")
    saved(tmp_path, EXAMPLE, "c.yaml")
    saved(tmp_path, example("id: march", "id: short", "{customer: Corvid}", "{customer: Brill}"), "d.yaml")
    result = command("validate", tmp_path)
    assert result.exit_code == 2
    assert [line.removeprefix(f"{tmp_path}/")[:22] for line in result.stderr.splitlines()] == [
        "a.yaml:4: unknown key ",
        "c.yaml:1: duplicate id",
        "d.yaml:27: unfair: ref",
    ]
    assert result.stdout.endswith("1 of 4 scenarios are valid.\n")


def test_a_value_that_the_played_variants_do_not_draw_is_still_checked(tmp_path):
    rooms = ", ".join(f"{{name: Cedar, n: {n}}}" for n in range(50))
    text = example("tags: [billing]", f"variants: {{room: [{rooms}, {{nme: x}}]}}", "the Cedar", "the {{ room.name }}")
    result = command("validate", saved(tmp_path, text), "--variants", 1)
    assert result.exit_code == 2
    assert "scenario.yaml:28: template error" in result.stderr


def test_nothing_to_check_is_bad_input(tmp_path):
    for path, cause in ((tmp_path, "no scenario files"), (tmp_path / "absent.yaml", "no such file")):
        result = command("validate", path)
        assert result.exit_code == 2
        assert cause in result.stderr


def test_the_schema_is_printed():
    assert "script" in json.loads(command("validate", "--schema").stdout)["else"]["required"]


def test_a_new_scenario_is_valid_and_named_after_its_file(tmp_path):
    assert command("new", tmp_path / "mine" / "Счёт за март").exit_code == 0
    result = command("validate", tmp_path / "mine" / "Счёт за март.yaml")
    assert (result.exit_code, result.output) == (0, "ok  Счёт-за-март (8 variants)\n")


def test_new_overwrites_nothing(tmp_path):
    path = saved(tmp_path, "my work")
    for target, cause in ((path, "already exists"), (tmp_path, "is a folder"), (tmp_path / ".yaml", "letter")):
        result = command("new", target)
        assert result.exit_code == 2
        assert cause in result.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["my work"]


def test_the_shipped_library_includes_the_load_families(monkeypatch):
    monkeypatch.setattr("followthrough.harness.scenario.load.simulated_paths", list)
    result = command("validate", "--variants", 1)
    assert result.exit_code == 0 and "load families are valid: standing" in result.stdout
    monkeypatch.setattr("followthrough.evals.validate.load.probe_results", lambda trace: [])
    result = command("validate", "--variants", 1)
    assert result.exit_code == 2 and "standing-12 (variant 0, seed 0): unfair" in result.stderr
