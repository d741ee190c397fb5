"""An application that uses `Adapter`, and times its layers afterwards, conforms."""

import subprocess
import sys

from msgspec.structs import replace

from pipeprof_conformance.judging.statement import with_statement
from pipeprof_conformance.model.thresholds import EXAMPLES
from pipeprof_ref.target import Adapter, GuidGenerator, Service
from tests.reference.target.rig import DEADLINE
from tests.suite import completed, having, target_run


class ReportsAfterwards(Adapter):
    def run_layers(self, network, inference):
        times = [(self.service.clock(), self.service.clock()) for _ in network.layers]
        for position, (start, end) in enumerate(times):
            inference.add_span(position, start, end)


def build(connect, clock):
    service = Service(connect=connect, clock=clock, guids=GuidGenerator())
    service.counters.publish("Frames")
    return service, ReportsAfterwards(service)


def test_it_conforms():
    report = completed(target_run(build))
    assert having(report, "violated", "inconclusive") == {}
    assert set(with_statement(replace(report, examples=EXAMPLES)).statement.values()) == {
        "conforms"
    }


def test_it_answers_standard_input_and_changes_only_its_own_counters(address):
    program = "from pipeprof_ref.target import *; s = Service(); s.counters.publish('Own'); Adapter(s).run()"
    answers = {
        "add 0 1": "unsupported",
        "add 1 1": "ok",
        "set 2 1": "ok",
        "build in a:0 out:0,1": "ok built in a:0:Python out:0,1",
        "build a:1": "error 1 is no layer before 'a'",
        "build a:b": "error expected NAME:INPUTS, and got 'a:b'",
    }
    output = subprocess.check_output(
        [sys.executable, "-c", program],
        input="\n".join(answers),
        env={"PIPEPROF_ADDRESS": address},
        text=True,
        timeout=DEADLINE,
    )
    assert output.splitlines() == list(answers.values())
