"""The judge says the same of a stream whichever decoder read it."""

import pytest
from hypothesis import given, settings

from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_ref.stream import _read
from tests import strategies
from tests.reference.stream.test_bulk import REALISTIC
from tests.suite import checked


def judged(data, bulk_from):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_read, "_BULK_FROM", bulk_from)
        return checked(Transcript.of_capture(data, None))


@settings(max_examples=40)
@given(strategies.target_streams() | strategies.damaged(REALISTIC))
def test_verdicts_counts_and_findings(data):
    assert judged(data, bulk_from=0) == judged(data, bulk_from=len(data) + 1)
