"""The specification and the manual as a site, in Chromium with no network."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from markdown_it import MarkdownIt

from pipeprof_conformance.model.requirements import REQUIREMENTS
from spec.generator.requirements import file_of
from tests.conformance.reports.browser import chromium, fits_its_width, new_page
from tests.support import MANUAL, ROOT, need

SITE = ROOT / "build/site"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("spec/*.md")), *MANUAL]


@pytest.fixture(scope="module", autouse=True)
def built():
    need(shutil.which("npm"), "npm is absent")
    (ROOT / "build").mkdir(exist_ok=True)
    command = ["flock", "build/site.lock", "make", "-s", "build/site/index.html"]
    subprocess.run(command, cwd=ROOT, check=True)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def built_from(source):
    path = SITE / source.relative_to(ROOT)
    return path.with_name("index.html") if path.name == "README.md" else path.with_suffix(".html")


@contextmanager
def offline(browser, width=1280):
    """A tab in which nothing may fail, and only the site's own files may be asked for."""
    page = new_page(browser, width)
    # The theme draws a diagram in a closed shadow tree, which a test couldn't look into.
    page.add_init_script(
        "const attach = Element.prototype.attachShadow;"
        "Element.prototype.attachShadow = function () { return attach.call(this, {mode: 'open'}) }"
    )
    failures, requests = [], []
    page.on("pageerror", failures.append)
    page.on("request", lambda request: requests.append(request.url))
    yield page
    page.close()
    assert failures == []
    assert [url for url in requests if not url.startswith(SITE.as_uri())] == []


def test_each_requirement_has_an_anchor():
    for each in REQUIREMENTS.values():
        text = built_from(ROOT / "spec" / file_of(each.chapter)).read_text()
        assert f'<h3 id="{each.id.lower()}">{each.id}' in text


def test_each_page_has_the_structure_that_github_shows():
    def structure(html):
        return [
            len(re.findall(f"<{tag}[ >]", html)) for tag in ("table", "tr", "li", "ol", "pre", "h2")
        ]

    for source in PAGES:
        article = built_from(source).read_text().partition("<article")[2].partition("</article>")[0]
        expected = MarkdownIt().enable("table").render(source.read_text())
        assert structure(article) == structure(expected), source.name


def test_every_diagram_is_drawn(browser):
    with offline(browser) as page:
        for source in PAGES:
            if count := source.read_text().count("```mermaid"):
                page.goto(built_from(source).as_uri())
                page.locator(".mermaid svg").nth(count - 1).wait_for()
                assert page.locator(".mermaid .error-text").count() == 0, source.name


def test_a_search_leads_to_a_requirement_on_a_phone(browser):
    with offline(browser, width=360) as page:
        page.goto((SITE / "index.html").as_uri())
        page.click(".md-header__button[for=__search]")
        page.locator("[name=query]").press_sequentially("T-HANGUP-HALF")
        page.click(".md-search-result a[href$='#t-hangup-half']")
        page.wait_for_url("**/transport-and-framing.html*")
        page.wait_for_selector("#t-hangup-half")
        assert fits_its_width(page)


def test_a_broken_link_fails_the_build(tmp_path):
    shutil.copytree(
        ROOT / "docs/site", tmp_path / "docs/site", ignore=shutil.ignore_patterns("node_modules")
    )
    (tmp_path / "docs/site/node_modules").symlink_to(ROOT / "docs/site/node_modules")
    (tmp_path / "spec").mkdir()
    (tmp_path / "spec/README.md").write_text("# Specification\n")
    (tmp_path / "README.md").write_text("[a](absent.md) [b](spec/README.md#absent) [c](absent.c)\n")
    command = [sys.executable, "-m", "mkdocs", "build", "-f", "docs/site/mkdocs.yml"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 1
    assert "3 warnings in strict mode" in ran.stdout + ran.stderr
