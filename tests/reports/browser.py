"""Open a generated page in headless Chromium: the system's, or else the one from `playwright install chromium`."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

PHONE = {"width": 360, "height": 740}
expect.set_options(timeout=30_000)


@contextmanager
def opened(path, expected_errors=0, **options):
    """It fails if the page logs an error or reaches outside its folder. Build pages first: this runs an event loop."""
    faults = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True, **options)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(path.parent.as_uri()) or faults.append(request.url))
        page.goto(path.as_uri())
        yield page
    assert len(faults) == expected_errors, faults


def middle(mark):
    """Where to point at a chart's mark, which lies under the layer that takes the events."""
    box = mark.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
