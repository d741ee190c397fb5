"""The judge reaches each target vector's stated verdict."""

import pytest

from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.library.checking import judge
from tests.spec.vectors import VECTORS

FROM_TARGET = {name: each for name, each in VECTORS.items() if each["sender"] == "target"}


def violated(stream):
    return set(judge(Transcript.of_capture(stream, None)).broken)


@pytest.mark.parametrize("name", FROM_TARGET)
def test_a_vector_violates_exactly_its_requirement(name):
    vector = FROM_TARGET[name]
    expected = {vector["requirement"]} - {None}
    assert violated(vector["before"] + bytes.fromhex(vector["bytes"])) == expected


def test_no_context_violates_anything():
    contexts = {each["before"]: name for name, each in FROM_TARGET.items() if each["before"]}
    assert [name for context, name in contexts.items() if violated(context)] == []
