"""Opens pages in real headless Chromium."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from pipeprof_conformance.model.conformance import SPECIFICATION
from pipeprof_conformance.model.requirements import REQUIREMENTS
from tests.support import need

A4_TEXT_WIDTH, A4_TEXT_HEIGHT = 688, 1001
"""182 by 265 mm, in CSS pixels."""

PATIENCE = 600_000
"""Milliseconds to wait for the browser. Playwright's 30 s are too few on a busy machine."""


@contextmanager
def chromium():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    need(executable, "Chromium is absent: install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, timeout=PATIENCE)


def new_page(browser, width=1280, **options):
    """A tab with no network."""
    page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
    page.set_default_timeout(PATIENCE)
    return page


@contextmanager
def opened(browser, path, width=1280, **options):
    """A page that must log nothing, raise nothing, and ask for nothing but itself."""
    page = new_page(browser, width, **options)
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


def assert_it_stands_alone(path, headline):
    """A report as its reader meets it: on a phone, by keyboard, and on paper. Returns its opening."""
    with chromium() as browser, opened(browser, path, width=360) as page:
        assert page.inner_text("h1") == headline
        assert fits_its_width(page)
        ids = shown_ids(page)
        in_words = page.locator("[data-item] summary > .verdict").all_inner_texts()
        assert len(list(filter(None, in_words))) == len(ids) > 0
        links = (
            "all => all.map(each => each.hash).filter(to => !document.getElementById(to.slice(1)))"
        )
        assert page.eval_on_selector_all("a", links) == []

        page.focus("[name=level]")
        page.keyboard.press("Tab")
        first = page.locator("[data-item] > details").first
        was_open = first.evaluate("each => each.open")
        page.keyboard.press("Enter")
        assert first.evaluate("each => each.open") != was_open
        page.keyboard.press("Enter")

        page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 900})
        page.emulate_media(media="print")
        assert fits_its_width(page)
        printed = page.inner_text("main")
        for each, verdict in zip(map(REQUIREMENTS.get, ids), in_words, strict=True):
            assert each.summary.replace("`", "") in printed
            assert (each.wording.replace("`", "") in printed) == (verdict != "held")
        assert all(map(str.strip, page.locator(".tried").all_text_contents()))
        assert page.locator("header").bounding_box()["height"] < A4_TEXT_HEIGHT
        assert all(each in printed for each in SPECIFICATION.limits)
        return page.inner_text("header")
