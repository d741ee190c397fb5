"""Kinds of breach: a baseline covers those that it lists, and no other."""

import tomllib

import pytest

from pipeprof_conformance.judging.conclusion import conclude
from pipeprof_conformance.judging.observations import Breach
from pipeprof_conformance.judging.policy import Policy
from pipeprof_conformance.judging.report import Tried
from pipeprof_conformance.reports.baseline import (
    Baseline,
    BaselineEntry,
    load_baseline,
    render_baseline,
)
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.target.faults import TARGET_FAULTS
from tests.conformance.judging.test_policy import LATE, WRONG, judgement, report_on, trial
from tests.suite import completed, result, target_run

ID = "T-SEL-ECHO"


def held_to(made, *kinds):
    return conclude(
        Baseline({ID: BaselineEntry("Known.", kinds=kinds)}).applied_to(made), strict=True
    )


def tries(*breaches):
    return trial(*(judgement((ID, each)) for each in breaches))


@pytest.mark.parametrize(
    "faults", [("keeps-duplicates", "samples-duplicates"), ("echoes-twice", "padded-echo")]
)
def test_another_bug_under_a_known_id_fails_the_run(faults, tmp_path):
    known, other = (
        completed(target_run(TARGET_FAULTS[name].build, TARGET_FAULTS[name].violates))
        for name in faults
    )
    (path := tmp_path / "known.toml").write_text(render_baseline(known))
    baseline = load_baseline(path)
    assert conclude(baseline.applied_to(known), strict=True).exit_status == 0
    failed = conclude(baseline.applied_to(other), strict=True)
    assert (failed.exit_status, "in a new way" in failed.conclusion) == (1, True)
    path.write_text(render_baseline(other, baseline))
    for made in (known, other):
        assert conclude(load_baseline(path).applied_to(made), strict=True).exit_status == 0


def test_a_new_kind_behind_many_known_breaches_is_shown_first():
    many = [(ID, Breach(f"wrong {number}", kind="wrong")) for number in range(20)]
    made = report_on(trial(judgement(*many, (ID, Breach("rare", kind="rare")))))
    findings = result(held_to(made, "wrong"), ID).findings
    assert [each.kind for each in findings] == ["rare", *["wrong"] * 4]
    assert held_to(made, "wrong").exit_status == 1
    assert held_to(made).exit_status == 0  # An entry without kinds covers them all.


def test_a_new_kind_of_lateness_is_tried_again_and_counts_if_it_comes_again():
    known, once = tries(WRONG, WRONG), tries(LATE)
    assert Policy([known, once], is_live=True).next_try().trial is once
    once.tries.append(judgement())
    shown = held_to(report_on(known, once), "wrong")
    assert (shown.exit_status, result(shown, ID).new_kinds) == (0, ("late",))
    assert held_to(report_on(known, tries(LATE, LATE)), "wrong").exit_status == 1


def test_bringing_an_old_entry_up_to_date_gives_it_kinds():
    text = render_baseline(report_on(tries(WRONG)), Baseline({ID: BaselineEntry("Mine.")}))
    assert tomllib.loads(text)["violations"] == {ID: {"reason": "Mine.", "kinds": ["wrong"]}}


@pytest.mark.parametrize(
    "kinds", ['["crash", "no-reply"]', '[" Crash", "NO-REPLY"]', '"crash, no-reply"']
)
def test_kinds_as_people_type_them(kinds, tmp_path):
    (path := tmp_path / "known.toml").write_text(
        f'[violations.{ID}]\nreason = "x"\nKinds = {kinds}'
    )
    assert load_baseline(path).entries[ID].kinds == ("crash", "no-reply")


@pytest.mark.parametrize("kinds", ["[]", '""', "[1]"])
def test_kinds_that_name_nothing_are_refused(kinds, tmp_path):
    (path := tmp_path / "known.toml").write_text(
        f'[violations.{ID}]\nreason = "x"\nkinds = {kinds}'
    )
    with pytest.raises(UsageError, match=f"{ID}.*kinds"):
        load_baseline(path)


def test_a_result_names_the_cases_that_were_tried_for_it():
    made = completed(target_run(TARGET_FAULTS["keeps-duplicates"].build, ["T-SEL-DISTINCT"]))
    assert result(made, "T-SEL-DISTINCT").tried == (Tried("repeated-uid", 2, 2),)
    assert [(each.case, each.steps[0]) for each in made.performed] == [("repeated-uid", "send ack")]
