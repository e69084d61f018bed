from pathlib import Path

from followthrough.harness.paths import expand_home

ROOT = Path(__file__).parents[2]


def test_only_a_real_home_is_expanded():
    assert expand_home("~/a.yaml") == Path.home() / "a.yaml"
    assert expand_home("~a.yaml") == Path("~a.yaml")


def test_no_command_expands_in_the_way_that_raises():
    sources = [
        path for name in ("cli", "evals", "graders", "harness", "reports") for path in (ROOT / name).rglob("*.py")
    ]
    assert sources and [path for path in sources if ".expanduser()" in path.read_text(encoding="utf-8")] == []
