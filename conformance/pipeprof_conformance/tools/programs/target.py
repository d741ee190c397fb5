"""`pipeprof target`: an application and its service, as a program."""

import itertools
import logging
import os
import time
from contextlib import suppress

from pipeprof_conformance.harness.address import parse_address
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.target.reference import (
    Application,
    SimulatedApplication,
    reference_service,
)
from pipeprof_ref.target import Options, Service, running
from pipeprof_ref.transport import monotonic_raw, socket_connector
from pipeprof_ref.wire import ByteOrder

from .console import input_lines, log_to_stderr, say

_SECONDS_BETWEEN_INFERENCES = 0.05


def main(
    address: str | None,
    fault: str | None,
    order: ByteOrder | None,
    *,
    driven: bool,
    per_job: bool = False,
    set_limits: bool = False,
) -> None:
    """Run the reference target, as it is or with a planted `fault`."""
    options = Options(
        byte_order=order or "little",
        process_name="pipeprof",
        per_job_capture=per_job,
        enforce_set_limits=set_limits,
    )
    connect = socket_connector(parse_address(address))
    if fault is None:
        service = reference_service(options, connect=connect)
        _run(service, SimulatedApplication(service), driven=driven)
        return

    from pipeprof_conformance.harness.faults import find, listing
    from pipeprof_conformance.target import faults
    from pipeprof_conformance.target.faults.parts import Parts

    choices = faults.TARGET_FAULTS | faults.SEQUENCE_FAULTS | faults.TARGET_VARIANTS
    if fault == "list":
        print("\n".join(listing(choices)))
        return
    parts = Parts(options, connect, monotonic_raw, exit=os._exit, sleep=time.sleep)
    find(fault, choices, "target").change(parts)
    if order and order != parts.options.byte_order:
        raise UsageError(f"--fault {fault} contradicts --byte-order {order}")
    _run(*parts.assemble(), driven=driven)


def _run(service: Service, application: Application, *, driven: bool) -> None:
    """Run until interrupted or, if `driven` by standard input, until that ends."""
    log_to_stderr(logging.WARNING)
    with suppress(KeyboardInterrupt, BrokenPipeError), running(service, wait=0):
        if driven:
            for line in input_lines():
                say(application.obey(line))
        else:
            _work_steadily(service, application)


def _work_steadily(service: Service, application: Application) -> None:
    uids = {counter.name: counter.uid for counter in service.counters.directory().counters}
    application.obey("load 3")
    for step in itertools.count():
        application.obey("infer 1")
        if "Requests" in uids:
            application.obey(f"add {uids['Requests']} 1")
        if "Memory in use" in uids:
            application.obey(f"set {uids['Memory in use']} {(16 + step % 16) * 65536}")
        time.sleep(_SECONDS_BETWEEN_INFERENCES)
