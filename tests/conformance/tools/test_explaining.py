"""`explain` knows requirements, packets, cases and terms."""

import pytest

from pipeprof_conformance import UsageError
from pipeprof_conformance.library.live import SUITES
from pipeprof_conformance.model.vocabulary import ARM_NN_CAUSES
from pipeprof_conformance.tools.explaining import explanation
from pipeprof_ref.wire import PacketType
from tests.support import ROOT, built_on_armnn, pipeprof


@pytest.mark.parametrize(
    ("word", "says"),
    [
        ("0/4", "period (u32, at 0)"),
        ("Connection ack", "Its body is empty."),
        ("hang-up", "It aims at T-HANGUP."),
        ("burst-without-T-READ-BURST", "It is a control"),
        ("GUIDs", "names one thing in the timeline"),
        ("echo", "The target's answer"),
        ("not_exercised", "nothing made it apply"),
        ("t-hangup", "Where to look in Arm NN 20.08"),
    ],
)
def test_a_word_is_explained(word, says):
    assert says in " ".join(explanation(word).split())


@pytest.mark.parametrize("packet", PacketType)
def test_each_packet_goes_by_the_name_that_decode_prints(packet):
    assert f"(the packet {packet >> 10}/{packet & 1023}," in explanation(packet.label)


def test_a_typo_gets_the_nearest_word():
    with pytest.raises(UsageError, match="The nearest is stressor"):
        explanation("stresor")


@pytest.mark.parametrize("role", SUITES)
def test_the_list_has_a_sentence_on_each_case(role):
    lines = pipeprof("test", role, "--cases", "list").stdout.splitlines()
    assert [line.split()[0] for line in lines] == [case.name for case in SUITES[role].cases]
    assert all(line.endswith(".") for line in lines)


@pytest.mark.interop
def test_each_place_is_in_arm_nns_source():
    source = built_on_armnn("build/armnn-source")
    places = [place for cause in ARM_NN_CAUSES for place in cause.places]
    assert places
    for place in places:
        assert place.function.rpartition("::")[2] in (ROOT / source / place.file).read_text(), place
