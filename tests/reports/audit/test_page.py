import pytest
from playwright.sync_api import expect

from followthrough.evals.audit import audit_files
from followthrough.reports.audit.build import write_audit
from tests.reports.browser import PHONE, opened
from tests.session_files import ABORT, agent, bash, compaction, user, write

pytestmark = pytest.mark.browser

MARKUP = "</script><img src=x onerror=console.error(1)>"


def test_the_worst_opens_first_and_each_has_an_address(tmp_path):
    steps = [user(MARKUP), bash("ls"), compaction(MARKUP), user("where were we?"), agent(MARKUP)]
    found = audit_files([write(tmp_path / "a.jsonl", [*[user("Start."), ABORT] * 120, *steps])])
    index = write_audit(found, tmp_path / "an audit #1")
    with opened(index, viewport=PHONE) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        page.locator("#list a").first.click()
        expect(page.locator("#findings")).to_contain_text("where were we?")
        for part in ("#before", "#summary", "#after"):
            expect(page.locator(part)).to_contain_text(MARKUP)
        page.click("#next")
        expect(page.locator("#title")).to_contain_text("abort")
        page.click("#close")
        expect(page).to_have_url(index.as_uri())
        page.select_option("#show", "flagged")
        expect(page.locator("#list tbody tr")).to_have_count(1)
        last = found.worst_first()[-1]
        page.goto(f"{index.as_uri()}#boundary={last.id}")
        page.reload()
        expect(page.locator("#title")).to_contain_text(f"line {last.line} of")
