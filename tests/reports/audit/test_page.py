import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from followthrough.cli.main import main
from followthrough.evals.audit import audit_files
from followthrough.graders.audit.cases import AuditOpinion
from followthrough.reports.audit.build import write_audit
from tests.reports.browser import PHONE, opened
from tests.session_files import ABORT, agent, bash, call, compaction, save, user, write, writer

pytestmark = pytest.mark.browser

MARKUP = "</script><img src=x onerror=console.error(1)>"
RULE = "Never deploy the quokka service on Fridays."
ASK = "Rename TIMEOUT to TIMEOUT_S in billing."
WORK = [step for at in range(40) for step in (agent(f"Step {at}. " * 40), bash(f"cat part{at}.py", "raw output " * 30))]
LOSSY = [
    *(user(RULE), agent("Fine."), ABORT, user(ASK), call("Edit", file_path="app/ledger.py"), *WORK),
    *(compaction(f"The user said: {ASK}"), *WORK),
]


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paste = f"Read this log. {'All is well. ' * 200}wombat {'All is well. ' * 200}"
    other = writer("claude-code", [user(paste), agent("Fine."), ABORT, user("Draw the map."), compaction(paste)], "b")
    records = [{**record, "cwd": "/home/me/atlas"} for record in other.records]
    files = [write(Path("it's a.jsonl"), LOSSY), save(Path("b.jsonl"), records)]
    return write_audit(audit_files(files), tmp_path / "audit")


def test_the_worst_opens_first_and_each_has_an_address(tmp_path):
    steps = [user(MARKUP), call("Edit", file_path=MARKUP), compaction(MARKUP), agent(f"What was the task? {MARKUP}")]
    made = writer("claude-code", [*[user("Start."), ABORT] * 120, *steps])
    found = audit_files([save(tmp_path / "a.jsonl", [{**record, "cwd": MARKUP} for record in made.records])])
    found.grader, lost = "a/model", ({"line": 1, "quote": MARKUP, "how": "It is reversed."},)
    found.cases[-1].opinion = AuditOpinion(
        "lost_thread", quote=MARKUP, reason=MARKUP, line=found.cases[-1].after[-1].line, lost=lost
    )
    index = write_audit(found, tmp_path / "an audit #1")
    with opened(index, viewport=PHONE) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        page.locator("#list a").first.click()
        expect(page.locator("#findings")).to_contain_text("What was the task?")
        expect(page.locator("#lost")).to_contain_text("It is reversed.")
        expect(page.locator(".points")).to_contain_text("Most common: lost_thread (1).")
        expect(page.locator(".points")).to_contain_text("lost_thread means that the agent had to ask")
        for part in ("#findings", "#lost", "#before", "#summary", "#after"):
            expect(page.locator(part)).to_contain_text(MARKUP)
        page.click("#next")
        expect(page.locator("#title")).to_contain_text("abort")
        page.click("#close")
        expect(page).to_have_url(index.as_uri())
        page.fill("#search", "<img console.error(1")
        expect(page.locator("#list mark").first).to_have_text("<img")
        page.fill("#search", "")
        page.select_option("#show", "flagged")
        expect(page.locator("#list tbody tr")).to_have_count(1)
        last = found.worst_first()[-1]
        page.goto(f"{index.as_uri()}#boundary={last.id}")
        page.reload()
        expect(page.locator("#lost")).to_contain_text(f"line {last.line} of")


def test_a_search_finds_a_project_a_file_or_any_word_and_is_in_the_address(index):
    with opened(index, expected_errors=1) as page:
        expect(page.locator("#conclusion")).to_contain_text("In 2 sessions your agents compacted 2 times")
        expect(page.locator("#small-rates table").first).to_be_hidden()
        page.select_option("#show", "compaction")
        rows = page.locator("#list tbody tr")
        for word, shown in [("atlas", "Draw the map."), ("ledger.py", ASK), ("WOMBAT", "me/atlas"), ("quokka", RULE)]:
            page.fill("#search", word)
            expect(rows).to_have_count(1)
            expect(rows).to_contain_text(shown)
        expect(rows).to_contain_text("2026-03-0")
        expect(page).to_have_url(f"{index.as_uri()}#search=quokka&show=compaction")
        rows.click()
        expect(page.locator("#lost mark")).to_have_text("quokka")
        page.reload()
        expect(page.locator("#lost mark")).to_be_visible()
        page.go_back()
        expect(page.locator("dialog")).to_be_hidden()
        expect(page.locator("#search")).to_have_value("quokka")
        expect(rows).to_have_count(1)
        shutil.rmtree(index.parent / "boundaries")
        page.reload()
        expect(page.locator("#matches")).to_contain_text("Your messages were not searched")


def test_a_boundary_opens_on_what_was_lost_and_a_phone_can_jump(index):
    with opened(index, viewport={"width": 390, "height": 800}) as page:
        page.locator("#list a").first.click()
        lost = page.locator("#lost")
        expect(lost).to_contain_text("left out 1 of your messages and 1 piece of the agent's open work")
        for part in (lost.get_by_text(RULE), lost.get_by_text("app/ledger.py"), page.locator("#copy")):
            expect(part).to_be_in_viewport()
        expect(page.locator("#before").get_by_text("raw output").last).to_be_hidden()
        expect(page.locator("#before .gap")).to_have_count(2)
        for name in ("After", "Summary", "Before"):
            page.locator("#jumps").get_by_text(name).click()
            expect(page.locator(f"#{name.lower()} h4")).to_be_in_viewport()
        page.locator("#jumps").get_by_text("What was lost").click()
        expect(lost.get_by_text(RULE)).to_be_in_viewport()
        assert page.evaluate("byId('reader').scrollWidth <= byId('reader').clientWidth")


def test_copied_commands_work_from_any_folder_and_do_not_collide(index, monkeypatch):
    commands = []
    with opened(index, permissions=["clipboard-read", "clipboard-write"]) as page:
        page.locator("#list a").first.click()
        for _ in range(2):
            page.click("#copy")
            expect(page.locator("#copy")).to_have_text("Copied")
            commands.append(shlex.split(page.evaluate("navigator.clipboard.readText()")))
            page.click("#next")
    monkeypatch.chdir(index.parent)
    for command in commands:
        assert command[-2:] == ["--boundary", "2"]
        assert CliRunner().invoke(main, command[1:]).exit_code == 0
    drafts = sorted(map(str, Path().glob("*.yaml")))
    assert len(drafts) == 2 and CliRunner().invoke(main, ["validate", *drafts, "--variants", "1"]).exit_code == 0
