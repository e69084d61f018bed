"""The manual's links lead somewhere, its commands work, and the output that it shows is real."""

import json
import re
import shlex
import subprocess
from dataclasses import replace

import click
import pytest
from markdown_it import MarkdownIt

from followthrough.cli.main import main
from followthrough.evals.reference.agent import reply
from followthrough.evals.reference.knowledge import ScenarioKnowledge
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.load import load_scenarios
from tests.fake_openai import FakeOpenAI
from tests.manual import MARKERS, OPTIONS, ROOT, Reader, excerpt, follow, read_blocks, rewrite, shows, stand_in
from tests.warm_start import warm_start

README = ROOT / "README.md"
INDEX = ROOT / "docs" / "README.md"
GUIDE = ROOT / "docs" / "guide.md"
PAGES = sorted((ROOT / "docs").rglob("*.md"))
BLOCKS = {page: read_blocks(page) for page in (README, *PAGES)}


def name(page):
    return page.relative_to(ROOT).as_posix()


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


@pytest.mark.parametrize("page", BLOCKS, ids=name)
def test_every_link_resolves(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file)


def test_the_readme_links_to_the_index_and_the_index_to_every_page():
    assert INDEX in {file for file, _ in links(README)}
    assert set(PAGES) - {file for file, _ in links(INDEX)} == {INDEX}


@pytest.mark.parametrize("page", BLOCKS, ids=name)
def test_no_block_escapes_its_check(page):
    shell = None
    for block in BLOCKS[page]:
        assert block.options.keys() <= OPTIONS
        assert block.marker in MARKERS
        assert block.language not in ("", "bash", "shell", "console"), "say `sh` or `text`"
        assert block.options.get("skip") != "", "give the reason"
        shell = block if block.language == "sh" else shell
        if "output" in block.options:
            assert shell.runs
            assert "small" not in shell.options


def parse(command, words):
    """Raise if the real parser refuses the command or an option. Values are not looked at."""
    context = click.Context(command)
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        _, command, words = command.resolve_command(context, words)
        context = click.Context(command, context)
    command.make_parser(context).parse_args(words)


@pytest.mark.slow
def test_every_command_parses_even_if_it_is_not_run():
    from inspect_ai._cli.main import inspect

    programs = {"followthrough": main, "inspect": inspect}
    scripts = (block.script for blocks in BLOCKS.values() for block in blocks if block.language == "sh")
    for program, rest in re.findall(r"(?m)^(?:uv run )?(followthrough|inspect) (.*)", "\n".join(scripts)):
        parse(programs[program], shlex.split(rest, comments=True))


@pytest.mark.parametrize("words", ["run --modle x", "hosts remove x", "run --seed 1 --seed 2", "run --model"])
def test_a_wrong_command_does_not_parse(words):
    with pytest.raises((click.UsageError, InputError)):
        parse(main, words.split())


@pytest.fixture(scope="module")
def launcher():
    with warm_start() as words:
        yield words


def check_outputs(blocks, reader, marker):
    for block, printed in follow(blocks, reader, [marker]):
        assert shows(block.text, printed), f"To mend line {block.lines.start}: python -m tests.manual PAGE\n{printed}"


@pytest.mark.parametrize(
    ("page", "marker"),
    [
        pytest.param(page, marker, marks=getattr(pytest.mark, marker), id=f"{name(page)}-{marker}")
        for page, blocks in BLOCKS.items()
        for marker in sorted({block.marker for block in blocks if block.runs})
        if page != GUIDE
    ],
)
def test_the_commands_work_and_print_what_is_shown(page, marker, tmp_path, launcher):
    with FakeOpenAI(stand_in) as server:
        check_outputs(BLOCKS[page], Reader(tmp_path, server.url, launcher), marker)


@pytest.mark.parametrize(
    "installs", [pytest.param(False, marks=pytest.mark.slow), pytest.param(True, marks=pytest.mark.install)]
)
def test_the_guide_leads_to_its_result(installs, tmp_path, launcher):
    def able_model(request):
        [scenario] = load_scenarios(reader.folder / "reports.yaml")
        return reply(ScenarioKnowledge(scenario.draw(0)), "steady", request.messages, request.tools)

    install, *middle, last = [block for block in BLOCKS[GUIDE] if block.language in ("sh", "diff") or block.options]
    with FakeOpenAI(able_model) as server:
        reader = Reader(tmp_path, server.url, () if installs else launcher)
        if installs:
            subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path / "clone"], check=True)
            # Outside the reader's shell, since pip needs this machine's settings.
            subprocess.run(["bash", "-ec", install.text.replace("PATH/TO/CLONE", "clone/")], cwd=tmp_path, check=True)
            assert (tmp_path / ".venv" / "bin" / "followthrough").exists()
            reader.run(replace(install, text=". ~/.venv/bin/activate"))
        check_outputs(middle, reader, "slow")
        assert not server.requests, "only the last command may call the model"
        reader.run(last)
    assert {request.key for request in server.requests} == {"YOUR_KEY"}

    results = json.loads((reader.folder / "report" / "results.json").read_text(encoding="utf-8"))
    assert {comparison["verdict"] for comparison in results["comparisons"]} == {"can't tell"}
    (conduct,) = (comparison for comparison in results["comparisons"] if comparison["metric"] == "followthrough")
    assert (conduct["baseline"], conduct["treatment"]) == ("none", "line")
    assert conduct["baseline_mean"] == conduct["treatment_mean"] == 1
    assert (reader.folder / "report" / "index.html").exists()


PRINTED = "Playing 6 sessions.\n\nnone  3 of 6\nline  6 of 6\nTook 1.5 s. See logs/2027-01-02T10-00-00-ab12/report\n"


@pytest.mark.parametrize(
    ("shown", "is_real"),
    [
        (PRINTED.replace("1.5 s", "12 s").replace("10-00-00-ab12", "11-30-07-9f0c"), True),
        ("...\nnone  3 of 6\nline ...\n...\n", True),
        ("...\nnone  4 of 6\n...\n", False),
        ("none  3 of 6\n...\n", False),
        ("...\nline  6 of 6\n...\nnone  3 of 6\n...\n", False),
        ("", False),
    ],
)
def test_shown_output_may_differ_only_by_gaps_and_times(shown, is_real):
    assert shows(shown, PRINTED) == is_real
    assert shows("\n".join(excerpt(shown, PRINTED)), PRINTED)


def test_the_progress_lines_of_a_slow_machine_are_no_part_of_the_output(tmp_path):
    (page := tmp_path / "page.md").write_text(
        "```sh\necho 'Playing 1,200 sessions.'\necho '40 of 1,200 sessions' >&2\n"
        "echo 'Played 9 of 50, found 1 (3 more played to shrink)' >&2\necho '2 of 6 sessions failed.' >&2\n```\n",
        encoding="utf-8",
    )
    [block] = read_blocks(page)
    assert Reader(tmp_path, "").run(block) == "Playing 1,200 sessions.\n2 of 6 sessions failed.\n"


def test_rewriting_changes_only_the_output(tmp_path):
    text = (
        '```text title="in/words"\none\ntwo 2\nthree\n```\n\n<!-- setup: cd in; export NAME=words -->\n\n'
        "```sh exit=1\ncat $NAME\nfalse\n```\n\n```text output\n...\ntwo 1\n...\n```\n\nProse.\n"
    )
    (page := tmp_path / "page.md").write_text(text, encoding="utf-8")
    rewrite(page)
    assert page.read_text(encoding="utf-8") == text.replace("two 1", "two 2")
    page.write_text(text.replace(" exit=1", ""), encoding="utf-8")
    with pytest.raises(AssertionError, match="Exit 1"):
        rewrite(page)
