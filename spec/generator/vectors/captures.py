"""Echoes and captures."""

from collections.abc import Iterator

from .values import U32_MAX, U64_MAX, category, counter
from .vector import Scene, Vector
from .writer import Built, Writer

_PERIOD = 10_000


def vectors(write: Writer) -> Iterator[Vector]:
    counters = category("Main", counter(0, max_uid=2), counter(0xFFFF))
    active = Scene().after(write.metadata(), write.directory(counters))
    echo, stopped = write.selection(_PERIOD, 0, 1, 0xFFFF), write.selection(0)
    running = active.after(echo)

    def round_of(number: int, *uids: int) -> Built:
        return write.capture(number * _PERIOD * 1000, *((uid, number) for uid in uids))

    yield active.valid("echo", "Three uids, and no padding.", echo)
    yield active.valid("echo-stopped", "The echo of an empty selection.", stopped)
    yield active.valid("echo-no-uids", "No requested uid was known.", write.selection(_PERIOD))
    yield active.valid(
        "job-echo", "A target may echo a per-job selection.", write.job_selection(7, 1)
    )

    whole = write.capture(0x0102030405060708, (0, 0x0A0B0C0D), (1, 0), (0xFFFF, 5))
    for name, description, packet in (
        ("capture", "Each byte of the time and of the first value differs.", whole),
        ("capture-subset", "A capture may hold part of the selection.", round_of(1, 1)),
        ("capture-no-samples", "A timestamp alone.", round_of(1)),
        (
            "capture-highest",
            "The highest time, uid and value.",
            write.capture(U64_MAX, (0xFFFF, U32_MAX)),
        ),
    ):
        yield running.valid(name, description, packet)

    sampled = running.after(round_of(2, 0))
    yield sampled.valid(
        "other-counter-earlier", "Time is ordered only per counter.", round_of(1, 1)
    )
    yield sampled.invalid("T-CAP-ORDER", "back-in-time", "Uid 0 goes back.", round_of(1, 0))

    frozen = active.after(write.selection(100_000, 0), *[round_of(1, 0)] * 3)
    yield frozen.invalid(
        "T-CAP-TIME", "one-time", "Four rounds have one timestamp.", round_of(1, 0)
    )

    before = write.job_capture(5_000, 7, (1, 100), after=False)
    job = active.after(write.job_selection(7, 1))
    yield job.valid("job-before", "3/8.", before)
    yield job.valid("job-after", "3/9.", write.job_capture((1 << 53) + 1, 7, (1, 120), after=True))
    yield job.valid(
        "job-no-samples", "A time and a job alone.", write.job_capture(1, 7, after=False)
    )

    one = round_of(1, 0)
    for scene, name, description, packet, body in (
        (running, "capture-empty", "The body has no timestamp.", one, b""),
        (running, "capture-half-time", "The body has 4 bytes.", one, one.body[:4]),
        (running, "capture-padded", "The body is padded to 16 bytes.", one, one.body + bytes(2)),
        (running, "capture-half-value", "The value has 2 bytes.", one, one.body[:-2]),
        (job, "job-no-id", "The body has 8 bytes.", before, before.body[:8]),
        (job, "job-padded", "The body is padded to 24 bytes.", before, before.body + bytes(2)),
    ):
        yield scene.invalid("T-CAP-LAYOUT", name, description, write.with_body(packet, body))

    half_uid = write.with_body(echo, echo.body[:-1])
    yield active.invalid("T-SEL-ECHO", "echo-half-uid", "The body has 9 bytes.", half_uid)

    yield sampled.invalid("T-CAP-SELECTED", "unselected", "No echo had uid 2.", round_of(3, 0, 2))
    changed, ended = sampled.after(write.selection(_PERIOD, 2)), sampled.after(stopped)
    stale, next_round = round_of(3, 0), round_of(4, 0)
    yield changed.tolerated(None, "stale-round", "One round for the old selection.", stale)
    yield ended.tolerated(None, "round-after-stop", "One round may follow the stop.", stale)
    yield changed.after(stale).invalid(
        "T-CAP-SELECTED", "second-stale-round", "A second round for the old selection.", next_round
    )
    yield ended.after(stale).invalid(
        "T-SEL-STOP", "second-round-after-stop", "A second round follows the stop.", next_round
    )
