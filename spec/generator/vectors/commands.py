"""All that a host sends."""

from collections.abc import Iterator

from .values import U32_MAX, U64_MAX
from .vector import Scene, Vector
from .writer import Built, Writer


def vectors(write: Writer) -> Iterator[Vector]:
    first, ack = Scene(sender="host"), write.command(1)
    host = first.after(ack)
    select, job = write.selection(10_000, 1), write.job_selection(7, 1)

    yield first.valid("ack", "The host's first packet.", ack)
    for name, description, packet in (
        ("request", "Asks for the counter directory.", write.command(3)),
        ("activate", "Turns the timeline on.", write.command(6)),
        ("deactivate", "Turns the timeline off.", write.command(7)),
        ("select-empty", "An empty body counts as period 0.", write.selection(None)),
        ("select-period-only", "A period and no uids.", write.selection(10_000)),
        ("select-one", "One uid, and no padding after it.", select),
        ("select-unsorted", "Uids come in any order.", write.selection(1_000, 4, 0, 258, 2)),
        ("select-repeated", "A uid is named twice.", write.selection(1_000, 1, 1)),
        ("select-period-0", "Period 0 stops capture, uids or not.", write.selection(0, 1)),
        ("select-highest", "The highest period and uid.", write.selection(U32_MAX, 0xFFFF)),
        ("job-empty", "gatord sends this while it is idle.", write.job_selection(None)),
        ("job-only", "A job and no uids.", write.job_selection(0)),
        ("job-uids", "The highest job, and three uids.", write.job_selection(U64_MAX, 1, 2, 3)),
    ):
        yield host.valid(name, description, packet)

    for name, description, packet in (
        ("ack-with-body", "An ack has no body.", write.with_body(ack, bytes(4))),
        ("request-with-body", "A request has no body.", write.with_body(write.command(3), b"\1")),
        (
            "activate-with-body",
            "Activation has no body.",
            write.with_body(write.command(6), bytes(8)),
        ),
        (
            "deactivate-with-body",
            "Nor has deactivation.",
            write.with_body(write.command(7), bytes(2)),
        ),
        ("select-half-period", "The body has 2 bytes.", write.with_body(select, select.body[:2])),
        ("select-half-uid", "The body has 5 bytes.", write.with_body(select, select.body[:5])),
        ("job-half-id", "The body has 4 bytes.", write.with_body(job, job.body[:4])),
        ("job-half-uid", "The body has 9 bytes.", write.with_body(job, job.body[:9])),
        ("unknown-command", "A target skips it by its length.", write.unknown(0, 99, b"abcde")),
        ("capture-from-host", "Only a target sends captures.", write.capture(1, (0, 1))),
        (
            "reserved-bit",
            "Bit 0 is set.",
            Built(write.pack("II", 0x30001, 0), write.command(3).decoded),
        ),
    ):
        yield host.invalid("H-COMMANDS", name, description, packet)
