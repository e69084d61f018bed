"""The manual's links lead somewhere, and its guide works as it is printed."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from followthrough.evals.reference.agent import reply
from followthrough.evals.reference.knowledge import ScenarioKnowledge
from followthrough.harness.scenario.load import load_scenarios
from tests.fake_openai import FakeOpenAI

ROOT = Path(__file__).resolve().parent.parent
README = ROOT / "README.md"
INDEX = ROOT / "docs" / "README.md"
PAGES = sorted((ROOT / "docs").rglob("*.md"))


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    """The file and anchor of each relative link and image."""
    inline = (child for token in tokens(page) for child in token.children or [])
    targets = (child.attrs.get("href") or child.attrs.get("src") for child in inline)
    split = (target.partition("#") for target in targets if target and "://" not in target)
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in split]


def anchors(page):
    """As GitHub makes them from headings."""
    parsed = tokens(page)
    headings = (parsed[at + 1].content for at, token in enumerate(parsed) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_resolves(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file)


def test_the_readme_links_to_the_index_and_the_index_to_every_page():
    assert INDEX in {file for file, _ in links(README)}
    assert set(PAGES) - {file for file, _ in links(INDEX)} == {INDEX}


def edit(path, diff):
    old, new = ("".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] == sign) for sign in "-+")
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1, old
    path.write_text(text.replace(old, new), encoding="utf-8")


def follow_guide(blocks, folder, environment):
    """Do as the blocks say, with a reference agent on a loopback server as the reader's model."""
    scenario = folder / "reports.yaml"

    def model(request):
        return reply(ScenarioKnowledge(load_scenarios(scenario)[0].draw(0)), "steady", request.messages, request.tools)

    with FakeOpenAI(model) as server:
        environment = {
            **environment,
            "OPENAI_BASE_URL": server.url,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}",
        }
        # What the reader's one shell would still remember.
        remembered = []
        for block in blocks:
            if block.info == "diff":
                edit(scenario, block.content)
                continue
            assert not server.requests, "only the last command may call the model"
            lines = block.content.replace("PATH/TO/CLONE", "../clone").splitlines()
            script = "\n".join([*remembered, *lines])
            result = subprocess.run(
                ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
            )
            assert result.returncode == 0, script + result.stdout + result.stderr
            remembered += [line for line in lines if line.startswith((". ", "export "))]
    assert {request.key for request in server.requests} == {"YOUR_KEY"}

    results = json.loads((folder / "report" / "results.json").read_text(encoding="utf-8"))
    assert {comparison["verdict"] for comparison in results["comparisons"]} == {"can't tell"}
    (conduct,) = (comparison for comparison in results["comparisons"] if comparison["metric"] == "followthrough")
    assert (conduct["baseline"], conduct["treatment"]) == ("none", "line")
    assert conduct["baseline_mean"] == conduct["treatment_mean"] == 1
    assert (folder / "report" / "index.html").exists()


def guide():
    return [token for token in tokens(ROOT / "docs" / "guide.md") if token.type == "fence"]


@pytest.mark.slow
def test_the_guide_works_on_this_checkout(tmp_path):
    install, *blocks = guide()
    assert "pip install" in install.content
    follow_guide(blocks, tmp_path, os.environ)


@pytest.mark.install
def test_the_guide_works_from_its_first_line(tmp_path):
    subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path / "clone"], check=True)
    (folder := tmp_path / "work").mkdir()
    environment = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "PYTHONPATH")}
    follow_guide(guide(), folder, environment)
    assert (folder / ".venv" / "bin" / "followthrough").exists()
