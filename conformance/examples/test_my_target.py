"""The suite inside your own tests: one test for each requirement, and a case of your own.

Copy this file, and run `ADAPTER=./my-adapter pytest`. BASELINE can name a file of known violations.
"""

import os
import shlex

from pipeprof_conformance import Case
from pipeprof_conformance.pytest_plugin import requirement_tests
from pipeprof_conformance.target.steps import Ack, Await, Barrier, Select, Tell, send

# Without ADAPTER, this tests the suite's own reference.
COMMAND = shlex.split(os.environ.get("ADAPTER", "")) or None

test_requirement = requirement_tests(
    "target", COMMAND, driven=True, jobs=8, baseline=os.environ.get("BASELINE")
)


def test_three_inferences_are_counted(pipeprof):
    steps = [
        send(Ack()),
        send(Select(period=20_000, uids=(4,))),
        Tell("load 2"),
        Tell("infer 3"),
        Barrier(),
        Await("samples", 3),
    ]
    received = pipeprof.run_case(Case("three-inferences", steps), COMMAND, driven=True)
    assert received.total("Inferences run") == 3
