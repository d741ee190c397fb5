"""A violation that rests on timing must happen twice."""

from itertools import count

from pipeprof_conformance.harness.memory_target import MemoryTarget
from pipeprof_conformance.harness.performer import Bench, Script
from pipeprof_conformance.target.faults import TARGET_FAULTS
from pipeprof_conformance.target.performer import TargetPerformer
from pipeprof_conformance.target.reference import build_reference
from pipeprof_conformance.target.steps import Ack, Request, send

SCRIPT = Script("request", ("T-DIR-REQUEST",), (send(Ack()), send(Request())))
DEAF = next(each for each in TARGET_FAULTS.values() if each.violates == {"T-DIR-REQUEST"})


def verdict_when_deaf_in(*runs):
    numbers = count(1)

    def build(*parts):
        return (DEAF.build if next(numbers) in runs else build_reference)(*parts)

    attempt = Bench(MemoryTarget(build), TargetPerformer).confirmed(SCRIPT)
    return attempt.judgement.tallies["T-DIR-REQUEST"].verdict, next(numbers) - 1


def test_it_is_repeated_before_it_counts():
    assert verdict_when_deaf_in() == ("held", 1)
    assert verdict_when_deaf_in(1) == ("held", 2)
    assert verdict_when_deaf_in(1, 2) == ("violated", 2)
