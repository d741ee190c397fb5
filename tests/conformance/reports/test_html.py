"""The HTML pages, as a browser shows them."""

import pytest

from pipeprof_conformance.judging.report import Coverage, ExchangeLine, Finding
from pipeprof_conformance.reports.comparison import compare, render_comparison_html
from pipeprof_conformance.reports.html import render_html
from tests.conformance.reports.browser import chromium, fits_its_width, new_page, opened, shown_ids
from tests.conformance.reports.samples import (
    ESCAPED,
    LATE,
    has_no_controls,
    hostile_report,
    report,
    result,
    saved,
)
from tests.support import pipeprof


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    path = tmp_path_factory.mktemp("html") / "report.html"
    assert pipeprof("check", LATE, "--html", path).returncode == 1
    return path


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "page.html").write_text(text, encoding="utf-8")
        return tmp_path / "page.html"

    return write


def test_the_verdict_comes_first_and_violations_lead(browser, checked):
    with opened(browser, checked) as page:
        assert page.inner_text("h1") == "Does not conform"
        assert "Armnn 22.0" in page.inner_text("header")
        assert page.inner_text(".counts .violated b") == "2"
        assert page.locator("h3").first.inner_text() == "Violated"
        assert shown_ids(page)[:2] == ["T-TL-ONE-PARENT", "T-TL-DIRECTORY-LENGTH"]


def test_filters_combine_and_a_link_reaches_what_they_hide(browser, checked):
    with opened(browser, checked) as page:
        page.select_option("[name=verdict]", "violated")
        page.select_option("[name=level]", "SHOULD")
        assert shown_ids(page) == ["T-TL-DIRECTORY-LENGTH"]
        assert page.locator("h3:visible").all_inner_texts() == ["Violated"]
        page.fill("[name=text]", "no such words")
        assert page.inner_text("output").startswith("0 of ")
        page.click("a[href='#T-TL-ONE-PARENT']")
        assert page.locator("#T-TL-ONE-PARENT mark").first.is_visible()


def test_only_the_filter_needs_javascript(browser, checked):
    with opened(browser, checked, java_script_enabled=False) as page:
        assert not page.is_visible("#filter")
        diagram = page.locator("#T-TL-DIRECTORY-LENGTH .sequence")
        assert not diagram.is_visible()
        page.click("#T-TL-DIRECTORY-LENGTH .finding > summary")
        assert "timeline_directory" in diagram.locator(".marked").inner_text()


def test_print_has_each_violations_first_finding(browser, checked):
    with opened(browser, checked, color_scheme="dark") as page:
        page.emulate_media(media="print")
        unfolded = "all => all.filter(each => each.checkVisibility()).length"
        assert page.eval_on_selector_all(".finding > summary", unfolded) == 2
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == (
            "rgb(255, 255, 255)"
        )


def test_a_peers_text_stays_text(browser, written, tmp_path):
    compared = compare([saved(tmp_path / "<i>.json", hostile_report())])
    for text in (render_html(hostile_report()), render_comparison_html(compared)):
        assert has_no_controls(text)
        with opened(browser, written(text), width=360) as page:
            page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
            assert page.locator("img, i").count() == 0
            assert ESCAPED in page.inner_text("body")
            assert fits_its_width(page)


def test_the_policy_runs_no_script_but_the_pages_own(browser, written):
    text = render_html(report()).replace("</body>", "<script>window.ran = true</script></body>")
    page = new_page(browser)
    page.goto(written(text).as_uri())
    assert page.is_visible("#filter")
    assert page.evaluate("window.ran") is None
    page.close()


def test_a_hosts_diagram_has_its_adapter_on_the_hosts_side(browser, written):
    exchange = (
        ExchangeLine("target", "stream_metadata: version 1.0.0", 0, 1.0),
        ExchangeLine("host", "connection_ack", 0, 2.0, marked=True),
        ExchangeLine("adapter", "says: counter 0 x", None, 3.0),
        ExchangeLine("adapter", "died of SIGSEGV", None, 4.0),
    )
    finding = Finding("it died", exchange=exchange)
    made = report(result("H-SURVIVE", "violated", findings=(finding,)), role="host")
    with opened(browser, written(render_html(made))) as page:
        assert page.eval_on_selector_all(".sequence li", "all => all.map(e => e.className)") == [
            "packet from-target",
            "packet from-host marked",
            "line from-host",
            "note from-host",
        ]
        assert page.locator("#coverage, #stream").count() == 0


def test_coverage_is_a_table_of_states_by_commands(browser, written):
    pairs = [("idle", "ack", 1200), ("idle", "stop", 0), ("busy", "ack", 0), ("busy", "stop", 3)]
    made = report(result("T-HANGUP", "held"), coverage=tuple(Coverage(*each) for each in pairs))
    with opened(browser, written(render_html(made))) as page:
        rows = [row.split() for row in page.locator(".coverage tr").all_inner_texts()]
        assert rows == [["State", "ack", "stop"], ["idle", "1,200", "0"], ["busy", "0", "3"]]


def test_a_comparison_filters_to_the_differences(browser, written, tmp_path):
    same = result("T-ACK-WAIT", "held")
    paths = [
        saved(tmp_path / f"{verdict}.json", report(same, result("T-HANGUP", verdict)))
        for verdict in ("held", "violated")
    ]
    with opened(browser, written(render_comparison_html(compare(paths)))) as page:
        page.select_option("[name=outcome]", "different")
        assert shown_ids(page) == ["T-HANGUP"]


@pytest.mark.parametrize(
    ("made", "outcome"),
    [
        (report(result("T-HANGUP", "held")), "The run passed (exit"),
        (report(result("T-HANGUP", "not_exercised")), "The run has no verdict"),
        (report(result("T-HANGUP", "inconclusive")), "The run has no verdict"),
        (report(result("T-SLOW-HOST", "violated")), "The run passed, with 1 tolerated violation"),
        (report(result("T-HANGUP", "held", baseline="stale")), "The run failed"),
    ],
)
def test_the_headline_claims_no_more_than_the_run_showed(made, outcome):
    text = render_html(made)
    assert "<h1>Partial: conformance is not shown</h1>" in text
    assert outcome in text
