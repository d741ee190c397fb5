"""The suite inside your own tests: one test for each requirement, and a case of your own.

Copy this file, put your adapter in COMMAND, and run `pytest`.
"""

import os
import sys

import pytest

import pipeprof_conformance as suite
from pipeprof_conformance.target.steps import Ack, Activate, Await, Barrier, Select, Tell, send

COMMAND = [sys.executable, "-m", "pipeprof_conformance", "target", "--driven"]
OPTIONS = {"driven": True, "address": f"my-target-{os.getpid()}"}


@pytest.fixture(scope="module")
def results():
    report = suite.run_target(COMMAND, examples=0, **OPTIONS)
    assert not report.problems
    return {result.id: result for result in report.requirements}


@pytest.mark.parametrize("requirement", suite.requirement_ids("target"))
def test_requirement(results, requirement):
    result = results[requirement]
    if result.verdict == "not_exercised":
        pytest.skip(result.note or "nothing made it apply")
    assert result.verdict == "held", result.note or [each.message for each in result.findings]


def test_an_unload_while_sampling_and_reporting():
    steps = [
        send(Ack()),
        send(Activate()),
        send(Select(period=20_000, uids=(0, 1))),
        Tell("load 2"),
        Tell("infer 3"),
        Tell("unload"),
        Await("samples", 3),
        Barrier(),
    ]
    case = suite.Case("unload-while-sampling", steps)
    report = suite.run_target(
        COMMAND, cases=[case], strict=True, require="T-TL-COMPLETE", **OPTIONS
    )
    assert report.exit_status == 0, report.conclusion
