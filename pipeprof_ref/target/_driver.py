"""Runs a service on a thread of its own."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pipeprof_ref.transport import Waiter

from ._errors import WrongState
from ._log import Troubles
from ._service import Service
from ._steps import RETRY_INTERVAL


@contextmanager
def running(service: Service) -> Iterator[Service]:
    """Run `service` on a background thread for the length of a `with` block, and then stop it.

    Entering runs the initialiser, and doesn't wait for a host: `wait_until_active` does that.
    """
    if service.on_work:
        raise WrongState("this service is running already")
    waiter, stopping = Waiter(), threading.Event()
    thread = threading.Thread(
        target=_drive, args=(service, waiter, stopping), name="pipeprof", daemon=True
    )
    service.on_work = waiter.wake
    try:
        service.update()
        if service.options.file_only:
            # There is no host to wait for, so even the block's first inference is recorded.
            service.poll()
        thread.start()
        yield service
    finally:
        stopping.set()
        waiter.wake()
        if thread.is_alive():
            thread.join()
        service.stop()
        service.on_work = None
        waiter.close()


def _drive(service: Service, waiter: Waiter, stopping: threading.Event) -> None:
    troubles = Troubles()
    while not stopping.is_set():
        deadline: int | None = service.clock() + RETRY_INTERVAL
        descriptors: dict[int, bool] = {}
        with troubles.surviving("polling the service"):
            deadline = service.poll()
            descriptors = _descriptors(service)
        waiter.wait(descriptors, None if deadline is None else deadline - service.clock())


def _descriptors(service: Service) -> dict[int, bool]:
    try:
        link = service.link
    except WrongState:
        return {}
    descriptor = link.connection.fileno()
    return {} if descriptor is None else {descriptor: link.is_blocked}
