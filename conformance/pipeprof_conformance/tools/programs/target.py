"""`pipeprof target`: an application and its service, as a program."""

import itertools
import logging
import time
from contextlib import suppress

from pipeprof_conformance.target.reference import Application, SimulatedApplication
from pipeprof_ref.target import Service, running

from .console import input_lines, log_to_stderr, say

_SECONDS_BETWEEN_INFERENCES = 0.05


def run_target(service: Service, application: Application | None = None, *, driven: bool) -> None:
    """Run until interrupted or, if `driven` by standard input, until that ends."""
    application = application or SimulatedApplication(service)
    log_to_stderr(logging.WARNING)
    with suppress(KeyboardInterrupt, BrokenPipeError), running(service):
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
