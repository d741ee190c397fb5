"""The model can do all that the reference ends do. tests/interop asks the same of Arm NN."""

import pytest

from pipeprof_conformance.host.faults import HOST_FAULTS
from pipeprof_conformance.target.faults import TARGET_FAULTS, TARGET_VARIANTS
from tests.reference.target.rig import with_both_options
from tests.spec.model.recordings import refusal
from tests.suite import completed, host_run, target_run


def refusals(run, uids, examples=0):
    """By case, the first output that the model can't make, and the number of transcripts."""
    transcripts = []
    run.keep = transcripts.append
    completed(run, examples)
    found = {each.setting.case: refusal(each, uids) for each in transcripts}
    return {case: item.name for case, item in found.items() if item}, len(transcripts)


@pytest.mark.parametrize("uids", [(0, 4), (5, 11)], ids=["Arm NN's counters", "with a backend's"])
def test_the_reference_target_is_accepted(uids):
    refused, count = refusals(target_run(), uids, examples=10)
    assert refused == {}
    assert count > 40


def test_the_reference_target_is_accepted_with_its_options_on():
    """The uid 7 is the lowest of its set, so no limit crowds it out."""
    run = target_run(with_both_options, only={"T-SEL-PER-JOB", "T-SEL-FILTER", "T-SEL-STOP"})
    refused, count = refusals(run, (5, 7))
    assert refused == {}
    assert count > 5


def test_the_reference_host_is_accepted():
    refused, count = refusals(host_run(), (0, 1), examples=10)
    assert refused == {}
    assert count > 30


@pytest.mark.parametrize("name", ["stale-round", "early-round", "metadata-crosses-ack"])
def test_a_target_with_a_legal_race_is_accepted(name):
    run = target_run(TARGET_VARIANTS[name].build, only={"T-CAP-SELECTED", "T-SEL-STOP"})
    assert refusals(run, (0, 4))[0] == {}


@pytest.mark.parametrize(
    ("name", "first_wrong"),
    [
        ("echoes-twice", "PERIODIC_COUNTER_SELECTION"),
        ("never-stops", "CAPTURE"),
        ("answers-every-ack", "COUNTER_DIRECTORY"),
        ("metadata-for-ever", "STREAM_METADATA"),
    ],
)
def test_a_faulty_target_is_refused(name, first_wrong):
    fault = TARGET_FAULTS[name]
    refused, _ = refusals(target_run(fault.build, only=fault.violates), (0, 4))
    assert set(refused.values()) == {first_wrong}


@pytest.mark.parametrize("id_", ["H-ACK-WAIT", "H-META-REJECT", "H-READ-UNKNOWN"])
def test_a_faulty_host_is_refused(id_):
    fault = next(each for each in HOST_FAULTS.values() if each.violates == {id_})
    assert refusals(host_run(fault, only={id_}), (0, 1))[0]
