import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MAY_IMPORT = {
    "harness": {"harness"},
    "graders": {"harness", "graders"},
    "evals": {"harness", "graders", "evals"},
    "reports": {"harness", "graders", "reports"},
    "cli": {"harness", "graders", "evals", "reports", "cli"},
}


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below_it(layer):
    ours = [(path, name) for path, name in imports(layer) if name.startswith("followthrough.")]
    assert ours
    assert [(path, name) for path, name in ours if name.split(".")[1] not in MAY_IMPORT[layer]] == []


def harness_parts_used_by(folder):
    used = {name.split(".")[2] for _, name in imports(folder) if name.startswith("followthrough.harness.")}
    # Anyone may shorten text.
    return used - {"text"}


def test_graders_know_only_the_trace_and_the_scenario():
    assert harness_parts_used_by("graders/conduct") == {"trace", "scenario"}
    assert harness_parts_used_by("graders/delivery") == {"trace", "scenario"}
    # The judge calls a model, and hides the nudges' wording from it.
    assert harness_parts_used_by("graders") == {"trace", "scenario", "models", "goals", "paths", "privacy"}


def test_the_trace_and_the_scenario_know_nothing_of_hosts_or_sessions():
    assert harness_parts_used_by("harness/trace") == {"trace", "scenario"}
    assert harness_parts_used_by("harness/scenario") == {"scenario", "goals", "paths", "privacy"}


def test_hosts_import_the_session_and_never_the_reverse():
    assert "session" in harness_parts_used_by("harness/hosts")
    for folder in ("session", "worlds", "models"):
        assert "hosts" not in harness_parts_used_by(f"harness/{folder}")


@pytest.mark.parametrize("folder", [*MAY_IMPORT, "benchmarks", "examples"])
def test_nothing_private_is_imported_from_inspect(folder):
    assert [(path, name) for path, name in imports(folder) if name.startswith("inspect_ai.") and "._" in name] == []
