"""An application that waits for its host, as Arm NN's do, and then obeys adapter lines."""

import sys
from contextlib import suppress

from pipeprof_conformance.target.reference import SimulatedApplication, reference_service
from pipeprof_ref.target import Options, running

with (
    suppress(KeyboardInterrupt),
    running(reference_service(Options(timeline_enabled=True))) as service,
):
    service.wait_until_active(60)
    application = SimulatedApplication(service)
    for line in sys.stdin:
        print(application.obey(line))
