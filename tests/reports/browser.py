"""Opens pages in real headless Chromium."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support import need


@contextmanager
def chromium():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    need(executable, "Chromium is absent: install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@contextmanager
def opened(browser, path, width=1280, **options):
    """A page that must log nothing, raise nothing, and ask for nothing but itself."""
    page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
    complaints, requests = [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda complaint: complaints.append(str(complaint)))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    yield page
    page.close()
    assert (complaints, requests) == ([], [path.as_uri()])


def shown_ids(page):
    return page.locator("[data-item]:visible .id").all_inner_texts()


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
