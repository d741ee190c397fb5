"""The verdict policy, on made-up observations and on subjects that fail now and then."""

from contextlib import contextmanager
from itertools import count, pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from pipeprof_conformance.harness.memory_host import MemoryHost
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.host.faults import HOST_FAULTS
from pipeprof_conformance.host.suite import SUITE as HOST_SUITE
from pipeprof_conformance.judging.judgement import Judgement, Script, Trial
from pipeprof_conformance.judging.observations import (
    CRASH,
    Breach,
    Held,
    NotApplicable,
    Pending,
    Undecided,
)
from pipeprof_conformance.judging.results import report_of
from pipeprof_conformance.judging.trace import ConnectionTrace
from pipeprof_conformance.judging.transcript import SECOND, Connected, Setting, Stalled, Transcript
from pipeprof_conformance.model.thresholds import FURTHER_TRIES
from pipeprof_conformance.target.faults import TARGET_FAULTS
from pipeprof_conformance.target.reference import build_reference
from pipeprof_conformance.target.steps import Ack, Barrier, Raw, Request, send
from tests.suite import (
    EVERY_CASE,
    HOST_IDS,
    REFERENCE_HOST,
    completed,
    having,
    result,
    target_run,
    violated,
)

IDS = ["T-SEL-ECHO", "T-READ-UNKNOWN", "T-SLOW-HOST", "T-TL-COMPLETE", "T-DIALECT"]
LATE = Breach("late", window=(0, 3 * SECOND), kind="late")
WRONG = Breach("wrong", kind="wrong")


def judgement(*observations, stalled=False, overloads=(), **setting):
    events = (Connected(0), *[Stalled(3 * SECOND, 2 * SECOND)] * stalled)
    transcript = Transcript(Setting(**setting), events)
    made = Judgement(transcript, overloads=list(overloads))
    for id_, observation in observations:
        made.add(id_, [observation], ConnectionTrace(transcript, 0))
    return made


def trial(*tries):
    return Trial(Script("case", (), ()), list(tries))


def report_on(*trials, is_live=True):
    return report_of(trials, "target", IDS, is_live=is_live)


BREACHES = st.builds(
    Breach,
    st.just("broken"),
    kind=st.just("broken"),
    window=st.sampled_from([None, LATE.window]),
    is_missing=st.booleans(),
    is_provoked=st.booleans(),
    symptom=st.sampled_from(["", CRASH, "T-SEL-ECHO"]),
    other_cause=st.sampled_from(["", "", "", "link", "finished"]),
    times=st.integers(1, 3),
)
OTHERS = st.sampled_from([Held(), Held(), Held(), Undecided("?"), Pending("?"), NotApplicable("")])
JUDGEMENTS = st.builds(
    lambda observations, **more: judgement(*observations, **more),
    st.lists(st.tuples(st.sampled_from(IDS), BREACHES | OTHERS), max_size=6),
    stalled=st.booleans(),
    overloads=st.sampled_from([(), ("T-SLOW-HOST",)]),
    bridged=st.booleans(),
    aims=st.lists(st.sampled_from(IDS), max_size=2).map(tuple),
)


@st.composite
def runs(draw):
    trials = [
        trial(*each)
        for each in draw(st.lists(st.lists(JUDGEMENTS, min_size=1, max_size=3), max_size=4))
    ]
    for earlier, later in pairwise(trials):
        if stressor := draw(st.none() | st.sampled_from(IDS)):
            earlier.controls[stressor], later.origin = later, earlier
    return trials


@settings(max_examples=250)
@given(runs(), st.booleans())
def test_every_breach_counts_or_is_listed_as_discounted(trials, is_live):
    charges = [charge for each in trials for tried in each.tries for charge in tried.charges]
    for each in report_on(*trials, is_live=is_live).requirements:
        seen = sum(charge.breach.times for charge in charges if charge.requirement == each.id)
        discounted = sum(discount.count for discount in each.discounted)
        assert each.violations + discounted == seen
        assert all(discount.explanation for discount in each.discounted)
        if each.verdict in ("held", "not_exercised"):
            assert discounted == seen


GOOD = ("T-SEL-ECHO", Held())


@pytest.mark.parametrize(
    ("trials", "verdict", "reasons"),
    [
        ([[[WRONG], [], []]], "violated", []),
        ([[[LATE], [LATE]]], "violated", []),
        ([[[LATE], []], [[LATE], []]], "violated", []),
        ([[[LATE], [], []], [[]]], "inconclusive", []),
        ([[[Breach("died", symptom=CRASH, kind="crash")], []]], "inconclusive", []),
        ([[[LATE, "stalled"], []]], "held", ["stall"]),
        ([[[LATE, "stalled"], [LATE, "stalled"]], [[]]], "inconclusive", ["stall"]),
        ([[[WRONG, "stalled"]]], "violated", []),
    ],
)
def test_the_verdict_goes_by_what_was_seen_and_how_often(trials, verdict, reasons):
    def tried(seen):
        breaches = [("T-SEL-ECHO", each) for each in seen if each != "stalled"]
        return judgement(GOOD, *breaches, stalled="stalled" in seen)

    found = result(report_on(*(trial(*map(tried, each)) for each in trials)), "T-SEL-ECHO")
    assert (found.verdict, [each.reason for each in found.discounted]) == (verdict, reasons)


@pytest.mark.parametrize(
    ("overload", "other", "verdict"),
    [
        (WRONG, Breach("lost", is_missing=True, kind="lost"), "held"),
        (WRONG, WRONG, "violated"),
        (Held(), Breach("lost", is_missing=True, kind="lost"), "violated"),
    ],
)
def test_only_a_violated_overload_takes_the_blame_and_only_for_a_loss(overload, other, verdict):
    loaded = judgement(("T-SLOW-HOST", overload), ("T-SEL-ECHO", other), overloads=["T-SLOW-HOST"])
    assert report_on(trial(loaded), trial(judgement(GOOD))).verdicts["T-SEL-ECHO"] == verdict


def faulty_at(name, is_faulty):
    """A run on a target that has a planted fault only at some of its starts, counted from 1."""
    starts = count(1)
    return target_run(
        lambda *parts: (TARGET_FAULTS[name].build if is_faulty(next(starts)) else build_reference)(
            *parts
        )
    )


def test_a_silence_that_never_comes_again_is_inconclusive_after_further_tries():
    run = faulty_at("ignores-requests", lambda start: start == 1)
    tried = run.perform(Script("request", (), (send(Ack()), send(Request()))))
    found = result(run.report(), "T-DIR-REQUEST")
    assert (found.verdict, found.failed_tries) == ("inconclusive", 1)
    assert found.tries == len(tried.tries) > FURTHER_TRIES
    assert found.findings


def test_a_stressor_is_not_blamed_for_what_happens_without_it():
    run = faulty_at("no-echo", lambda start: True)
    run.perform(Script("unknown", (), (send(Ack()), send(Raw(0, 99)), Barrier())))
    assert violated(run.report()) == {"T-SEL-ECHO"}
    assert [each.reason for each in result(run.report(), "T-READ-UNKNOWN").discounted] == [
        "control"
    ]


@pytest.mark.parametrize(
    ("name", "period"),
    list(
        (product if EVERY_CASE else zip)(
            ["directory-only-on-request", "no-echo", "wrong-magic"], [3, 5, 10]
        )
    ),
)
def test_a_fault_at_every_nth_start_is_charged_to_its_requirement_alone(name, period):
    report = completed(faulty_at(name, lambda start: start % period == 0), examples=5)
    (requirement,) = TARGET_FAULTS[name].violates
    assert having(report, "violated", "inconclusive").keys() == {requirement}
    found = result(report, requirement)
    assert (found.verdict, found.intermittent) == ("violated", True)
    assert 1 < found.failed_tries <= found.tries / period + 2


class SometimesFaultyHost(MemoryHost):
    """It has a planted fault on every nth connection since it was started."""

    def __init__(self, name, period):
        super().__init__(self._build)
        self._fault, self._period = HOST_FAULTS[name], period
        self.stop()

    def stop(self):
        self._connections, self._cases = count(1), count()

    def _build(self, *parts):
        good, bad = REFERENCE_HOST.build(*parts), self._fault.build(*parts)
        return lambda end: (good if next(self._connections) % self._period else bad)(end)

    @contextmanager
    def start(self):
        self.setting = replace(self.setting, earlier_cases=next(self._cases))
        with super().start() as link:
            yield link


@pytest.mark.parametrize(
    ("name", "period"),
    list(product(["never-acks", "acks-twice"], [3, 5, 10]))[:: 1 if EVERY_CASE else 2],
)
def test_a_fault_at_every_nth_connection_is_charged_to_its_requirement_alone(name, period):
    run = Run(HOST_SUITE, SometimesFaultyHost(name, period), HOST_IDS)
    report = completed(run, examples=3)
    assert violated(report) == {"H-ACK"}
    # Some cases have three connections or more, so a missing ack on every third spoils each try.
    is_spoilt = (name, period) == ("never-acks", 3)
    spoilt = {"H-CONCURRENT", "H-SEPARATE", "H-SURVIVE", "H-CAPTURE"} if is_spoilt else set()
    spoilt |= {"H-CONCURRENT"} if name == "never-acks" else set()  # It takes 16 acks in a row.
    assert having(report, "inconclusive").keys() <= spoilt
