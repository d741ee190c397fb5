"""How connections end: at any stage, in any way, and by either end."""

from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import (
    EXIT,
    HALF_A_SELECTION,
    Ack,
    Activate,
    Await,
    Do,
    Select,
    Step,
    Tell,
    Wait,
    send,
)

from .registry import case


def _see_it_alive(target: TargetCapabilities) -> list[Step]:
    """Steps that show that the target is alive. If we can't watch its process, it must connect again."""
    again = [] if target.setting.watched else [Do("hang up"), Do("accept a new connection")]
    return [Wait(1000 + 2 * target.period // 1000, scaled=True), *again]


def _capturing(target: TargetCapabilities) -> list[Step]:
    """Start a capture, so that the target both reads and writes afterwards."""
    return [send(Ack()), send(target.everything), Await("samples")]


def _survive(target: TargetCapabilities, *ending: Step) -> list[Step]:
    return [*_capturing(target), *ending, *_see_it_alive(target)]


def _on_the_next_connection(target: TargetCapabilities) -> list[Step]:
    """Steps for the next connection, if one comes: it must keep no state from the old connection."""
    accept = [Do("accept a new connection if one comes")] * target.setting.watched
    return [*accept, Wait(50), send(Ack()), Wait(3 * target.period // 1000), target.barrier]


@case("T-READ-OVERSIZE T-SURVIVE")
def oversize_header(target: TargetCapabilities) -> list[Step]:
    """Announce a body of 64 MiB: the target may hang up, and must stay alive."""
    return _survive(target, Do("announce 64 MiB"))


@case("T-READ-OVERSIZE T-SURVIVE")
def length_with_bit_31(target: TargetCapabilities) -> list[Step]:
    """Announce 2 GiB and 4 bytes: the target must stay alive, and not take it for 4 bytes."""
    return _survive(target, Do("announce 2 GiB"))


@case("T-READ-OVERSIZE T-SURVIVE")
def length_that_wraps(target: TargetCapabilities) -> list[Step]:
    """Announce a length that overflows when the header's is added: the target must stay alive."""
    return _survive(target, Do("announce 4 GiB"))


@case("T-HANGUP")
def hang_up(target: TargetCapabilities) -> list[Step]:
    """Close the connection: the target must stay alive."""
    return _survive(target, Do("hang up"))


@case("T-HANGUP")
def hang_up_before_the_ack(target: TargetCapabilities) -> list[Step]:
    """Close while the target waits, and let it repeat its metadata: it must stay alive."""
    return [Do("hang up"), Wait(200, scaled=True), *_see_it_alive(target)]


@case("T-HANGUP")
def hang_up_with_bytes_unread(target: TargetCapabilities) -> list[Step]:
    """Close with samples unread, which resets the connection: the target must stay alive."""
    unread = (Do("stop reading"), Wait(3 * target.period // 1000))
    return _survive(target, *unread, Do("hang up"))


@case("T-HANGUP")
def hang_up_inside_a_command(target: TargetCapabilities) -> list[Step]:
    """Close in the middle of a command: the target must stay alive, and forget the piece."""
    ending = (HALF_A_SELECTION, Wait(50), Do("hang up"))
    return [*_survive(target, *ending), *_on_the_next_connection(target)]


@case("T-HANGUP")
def shut_the_writing_side(target: TargetCapabilities) -> list[Step]:
    """End our stream while the target is idle, and go on reading: it must stay alive."""
    return [send(Ack()), target.barrier, Do("shut the writing side"), *_see_it_alive(target)]


@case("T-HANGUP", "timeline", "adapter")
def hang_up_and_work_on(target: TargetCapabilities) -> list[Step]:
    """Close with the timeline on: the application must run on, and later report it all anew."""
    before = [*_capturing(target), *target.one_by_one(Activate()), Tell("load 2"), Tell("infer 1")]
    after: list[Step] = [Wait(100), Do("hang up"), Tell("infer 2"), Tell("load 1")]
    anew: list[Step] = [Tell("infer 1"), send(Activate()), target.barrier, Tell("infer 1")]
    return [*before, *after, *_see_it_alive(target), *_on_the_next_connection(target), *anew]


@case("T-HANGUP", "timeline", "adapter")
def hang_up_on_a_waiting_target(target: TargetCapabilities) -> list[Step]:
    """Close while the target may be waiting to write: it must run on, and exit when told to."""
    start: list[Step] = [send(Ack()), send(Activate()), target.barrier, Tell("load 8")]
    blocked: list[Step] = [Do("stop reading"), Tell("infer 100", "go_on"), Wait(300, scaled=True)]
    return [*start, *blocked, Do("hang up"), Await("answers"), *_see_it_alive(target), EXIT]


@case("T-HANGUP-HALF T-SURVIVE")
def half_close(target: TargetCapabilities) -> list[Step]:
    """Shut our reading side: the target's next write fails, and it must stay alive."""
    return _survive(target, Do("shut the reading side"))


@case("T-EXIT-PROMPT T-SURVIVE", "adapter")
def exit_in_a_long_period(target: TargetCapabilities) -> list[Step]:
    """Tell the adapter to exit early in a period of 2.8 s: it must not wait that out."""
    long = send(Select(int(2_800_000 * max(target.setting.time_scale, 1)), target.uids))
    return [send(Ack()), long, Wait(200, scaled=True), EXIT]


@case("T-SURVIVE", "adapter")
def exit_before_the_ack(target: TargetCapabilities) -> list[Step]:
    """Tell the adapter to exit before it is acknowledged: it may wait for the ack, and must not crash."""
    return [Wait(100), EXIT]


@case("T-TL-COMPLETE T-FRAME-WHOLE", "timeline", "adapter")
def exit_right_after_the_work(target: TargetCapabilities) -> list[Step]:
    """Tell the adapter to exit at once: all that it has run must still come, in whole packets."""
    start: list[Step] = [*_capturing(target), send(Activate()), target.barrier]
    return [*start, Tell("load 2"), Wait(100), Tell("infer 3"), EXIT]
