"""Applications that embed the service, for test_processes.py. The argument names the one to run."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from os import _exit

from pipeprof_ref.target import Options, Service, State, running
from pipeprof_ref.testing import FakeConnection
from pipeprof_ref.wire import ActivateTimeline, ConnectionAck, PeriodicCounterSelection

DEADLINE = 60

service = Service()
items = service.counters.publish("Items")
network = service.timeline.load(["work"])
forking = multiprocessing.get_context("fork")


def infer(count):
    for _ in range(count):
        with network.inference() as inference, inference.span("work"):
            items.add(1)


def wait_for(condition):
    """For what has no event of its own."""
    while not condition():
        time.sleep(0.005)


def wait_for_the_host():
    assert service.wait_until_active(DEADLINE)
    wait_for(lambda: service.timeline.is_on and service.selection.is_running)


def succeeds(child):
    return os.waitpid(child, 0)[1] == 0


def last_counts():
    for _ in range(100):
        items.add(1)


def fork_and_count():
    """Other threads are counting, recording, registering and polling when each child is forked.

    The children stop the service before their first count, so that none starts it.
    """

    def keep_busy(work):
        threading.Thread(
            target=lambda: all(work() or True for _ in iter(int, 1)), daemon=True
        ).start()

    sys.setswitchinterval(1e-4)
    keep_busy(lambda: items.add(1))
    keep_busy(lambda: (infer(1), service.send_counter_directory(), time.sleep(0.005)))
    for _ in range(40):
        if (child := os.fork()) == 0:
            signal.alarm(DEADLINE)
            service.counters.publish("In the child")
            is_inert = service.state is State.NOT_CONNECTED and not service.wait_until_active()
            service.stop()
            infer(1)
            os._exit(0 if is_inert and items.read() == 1 and threading.active_count() == 1 else 1)
        assert succeeds(child)


def fork_and_exit():
    """A child leaves the `running` block."""
    infer(10)
    if (child := os.fork()) == 0:
        infer(5)
        sys.exit()
    assert succeeds(child)
    infer(10)


def child_that_does_no_work():
    if (child := os.fork()) == 0:
        sys.exit(threading.active_count() - 1)
    assert succeeds(child)


def child_with_threads_and_a_grandchild():
    if (child := os.fork()) == 0:
        if (grandchild := os.fork()) == 0:
            items.add(7)
            sys.exit()
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(infer, [5] * 4))
        sys.exit(not succeeds(grandchild))
    assert succeeds(child)


def child_that_works_around_a_block_of_its_own():
    if (child := os.fork()) == 0:
        infer(1)
        work_in_a_block(2)
        infer(4)
        sys.exit()
    assert succeeds(child)


def fork_within_each_call():
    """As a signal handler might, at each place. The child stops, and then finishes the call."""
    parent, places = os.getpid(), set()

    def fork(frame, event, argument):
        place = frame.f_code, frame.f_lasti
        is_ours = frame.f_globals["__name__"].startswith(
            ("pipeprof_ref.target", "pipeprof_ref.transport")
        )
        if (
            is_ours
            and event in ("call", "c_return")
            and place not in places
            and os.getpid() == parent
        ):
            places.add(place)
            if child := os.fork():
                assert succeeds(child), frame
            else:
                service.stop()

    for call in (lambda: infer(1), service.send_counter_directory, service.poll, service.stop):
        infer(1)
        sys.setprofile(fork)
        call()
        sys.setprofile(None)
        if os.getpid() != parent:
            os._exit(service.poll() is not None or service.state is not State.NOT_CONNECTED)


def count_in_a_signal_handler():
    """It prints how much it counted."""
    signals = []
    signal.signal(signal.SIGALRM, lambda *_: signals.append(items.add(1)))
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    counted = 0
    while len(signals) < 100:
        items.add(1)
        counted += 1
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    print(counted + len(signals))


def record_in_finalisers():
    """The collector runs them at almost every allocation, on both threads."""

    class Cycle:
        def __init__(self):
            self.itself = self

        def __del__(self):
            infer(1)
            service.send_counter_directory()

    gc.set_threshold(1)
    for _ in range(50):
        Cycle()
        infer(1)
    gc.collect()


def work_in_a_block(count):
    with running(service):
        wait_for_the_host()
        infer(count)


def start_for_good(barrier):
    global all_have_a_task
    all_have_a_task = barrier
    running(service).__enter__()
    wait_for_the_host()


def work_in_a_started_worker(count):
    all_have_a_task.wait(DEADLINE)
    infer(count)


def pool_with_a_block_for_each_task():
    with forking.Pool(4) as pool:
        pool.map(work_in_a_block, [25] * 4)


def pool_that_is_terminated():
    with forking.Pool(4, start_for_good, [forking.Barrier(4)]) as pool:
        pool.map(work_in_a_started_worker, [25] * 4, chunksize=1)


def pool_that_is_joined():
    items.add(1000)  # The workers inherit this count, and must leave it to their parent.
    pool = forking.Pool(4, start_for_good, [forking.Barrier(4)])
    pool.map(work_in_a_started_worker, [25] * 4, chunksize=1)
    pool.close()
    pool.join()


def in_a_child(work):
    child = forking.Process(target=work)
    child.start()
    child.join()
    assert child.exitcode == 0


def add(amount):
    items.add(amount)


def pool_that_only_counts():
    with forking.Pool(2) as pool:
        pool.map(add, [25] * 4)


def child_that_exits_at_once():
    if (child := os.fork()) == 0:
        infer(5)
        os._exit(0)
    assert succeeds(child)


def child_whose_thread_outlives_its_work():
    def infer_last():
        threading.main_thread().join()
        infer(4)

    in_a_child(lambda: (infer(1), threading.Thread(target=infer_last).start()))


def child_that_is_terminated_while_blocked():
    """Its main thread is stuck in native code, where no Python signal handler runs."""
    has_counted = forking.Event()

    def work():
        threading.Thread(target=lambda: (items.add(5), has_counted.set())).start()
        mutex = ctypes.create_string_buffer(64)
        for _ in range(2):
            ctypes.CDLL(None).pthread_mutex_lock(mutex)

    child = forking.Process(target=work, daemon=True)
    child.start()
    assert has_counted.wait(DEADLINE)
    child.terminate()
    child.join(DEADLINE)
    assert child.exitcode == -signal.SIGTERM


def child_with_a_sigterm_handler():
    def work():
        signal.signal(signal.SIGTERM, lambda *_: infer(4))
        infer(1)
        signal.raise_signal(signal.SIGTERM)

    in_a_child(work)


def child_that_reports_afterwards():
    def work(start):
        end = service.clock()
        with network.inference(times=(start, end)) as inference:
            inference.add_span("work", start, end)

    in_a_child(lambda: work(service.clock()))


def child_that_restarts():
    in_a_child(lambda: (service.stop(), service.update(), infer(5)))


def child_that_counts_and_restarts():
    in_a_child(lambda: (items.add(3), service.stop(), service.update(), infer(5)))


def child_that_disconnects():
    in_a_child(lambda: (service.disconnect(), infer(5)))


def child_that_only_sends():
    in_a_child(lambda: sys.exit(not service.timeline.send(service.timeline.writer())))


def late_counter():
    service.counters.publish("Late").add(100)


def file_only_child_with_threads():
    own = Service(Options(file_only=True, timeline_enabled=True, outgoing_capture_file="own.bin"))
    its_network, all_are_ready = own.timeline.load(["work"]), threading.Barrier(4)

    def infer_once(_):
        all_are_ready.wait(DEADLINE)
        with its_network.inference():
            pass

    sys.setswitchinterval(1e-5)
    with running(own, wait=0):
        in_a_child(lambda: list(ThreadPoolExecutor(4).map(infer_once, range(4))))


def count_with_a_stalled_host():
    """The count would outlast the test if it waited for the host."""
    connection = FakeConnection()
    own = Service(connect=lambda: connection)
    count = own.counters.publish("Items")
    connection.inject(ConnectionAck(), ActivateTimeline(), PeriodicCounterSelection(10_000, (0,)))
    with running(own, wait=10 * DEADLINE):
        if (child := os.fork()) == 0:
            signal.alarm(DEADLINE)
            count.increment()
            _exit(0)
        assert succeeds(child)


def children_with_capture_files():
    """One starts the service that it inherited, and the other makes a new one. It prints their pids."""
    options = Options(file_only=True, timeline_enabled=True, outgoing_capture_file="own.bin")
    inherited = Service(options)

    def run(its_service, count):
        its_network = its_service.timeline.load(["work"])
        for _ in range(count):
            with its_network.inference():
                pass

    with running(inherited):
        run(inherited, 1)
        for count in (2, 3):
            if (child := os.fork()) == 0:
                with running(inherited if count == 2 else Service(options)) as its_service:
                    run(its_service, count)
                sys.exit()
            assert succeeds(child)
            print(child, flush=True)
        run(inherited, 4)


if __name__ == "__main__":
    name = sys.argv[1]
    if name.endswith(("capture_files", "stalled_host")) or name.startswith("file_only"):
        globals()[name]()
    elif name == "block_that_is_never_left":
        running(service).__enter__()
        wait_for_the_host()
        infer(100)
    else:
        with running(service):
            wait_for_the_host()
            globals()[name]()
