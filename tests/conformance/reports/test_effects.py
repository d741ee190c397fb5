"""Every format lists violations by what they do to a user, and the terminal is short by default."""

import re
from xml.etree.ElementTree import fromstring

import pytest

from pipeprof_conformance.judging.results import worst_first
from pipeprof_conformance.model.requirements import REQUIREMENTS
from pipeprof_conformance.reports import terminal
from pipeprof_conformance.reports.html import render_html
from pipeprof_conformance.reports.junit import render_junit
from pipeprof_conformance.target.faults import TARGET_FAULTS
from tests.conformance.reports.samples import LATE, report, result
from tests.suite import completed, target_run
from tests.suite import result as result_in
from tests.support import pipeprof

WORST_FIRST = [
    "T-HANGUP",
    "T-READ-SPLIT",
    "T-TL-ONE-PARENT",
    "T-SLOW-HOST",
    "T-META-MAGIC",
    "T-EXIT-PROMPT",
    "T-TL-DIRECTORY-LENGTH",
]


def with_violations(ids):
    def violation(id_):
        it = REQUIREMENTS[id_]
        return result(id_, "violated", effect=it.effect, provoked_by_gatord=it.provoked_by_gatord)

    return report(*worst_first([result("T-DIALECT", "held"), *map(violation, sorted(ids))]))


def ids_in(text):
    return [*dict.fromkeys(re.findall(r"\bT(?:-[A-Z]+)+\b", text))]


def test_every_format_has_the_worst_first(capsys):
    made = with_violations(WORST_FIRST)
    terminal.show(made)
    assert list(made.verdicts) == [*WORST_FIRST, "T-DIALECT"]
    assert ids_in(capsys.readouterr().out.partition("Violated (")[2]) == WORST_FIRST
    assert ids_in(render_html(made).partition('<dl id="effects">')[2])[:7] == WORST_FIRST
    cases = fromstring(render_junit(made)).iter("testcase")
    assert [each.get("name") for each in cases][:7] == WORST_FIRST


@pytest.mark.parametrize(
    ("count", "verbose", "has_all"), [(7, False, False), (7, True, True), (3, False, True)]
)
def test_many_violations_get_three_lines_each(count, verbose, has_all, capsys):
    terminal.show(with_violations(WORST_FIRST[:count]), verbose=verbose)
    output = capsys.readouterr().out
    assert ("Held (1)" in output) == has_all
    listed = output.partition(f"Violated ({count})\n")[2].partition("\n\n")[0]
    assert has_all or len(listed.splitlines()) == 3 * count
    assert "the application or the profiler dies or hangs. gatord can provoke it." in output


def test_a_report_ends_with_a_command_that_works():
    last = pipeprof("check", LATE).stdout.splitlines()[-1]
    assert last.endswith(": pipeprof explain T-TL-ONE-PARENT")


def test_a_crash_that_was_seen_is_the_effect():
    run = target_run(TARGET_FAULTS["aborts-when-rushed"].build, {"T-TL-BUSY", "T-SLOW-HOST"})
    made = completed(run)
    assert [result_in(made, each).effect for each in ("T-TL-BUSY", "T-SLOW-HOST")] == [
        "crash",
        "lost_data",
    ]


def test_the_first_page_names_no_option_and_has_no_red_for_a_should():
    page = render_html(with_violations(["T-SLOW-HOST"]))
    cover = page[page.index("<header") : page.index("</header>")]
    assert "--" not in cover
    assert "Recommendations that it doesn" in cover
    assert '<li class="violated">' not in page
