"""Any bytes into the reference target, among time and adapter actions, and into the reference host.

An input is a byte of options and then steps. A step is a kind, an argument, a length and bytes.
"""

import logging
import struct
from contextlib import contextmanager

from pipeprof_conformance.host.reference.printing import driven_lines, echo_lines, progress_lines
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.library.checking import judge
from pipeprof_ref import wire
from pipeprof_ref.host import Conversation, Profiler
from pipeprof_ref.stream import likely_byte_order
from pipeprof_ref.target import Options
from pipeprof_ref.testing import FakeConnection
from tests.reference.target.rig import Rig

from .parsers import assert_printable
from .streams import mutate_stream, packets, rearrange, streams

KINDS = SEND, WAIT, ACT, ROOM, HANG_UP = range(5)
BIG_ENDIAN, TIMELINE_ON, NO_TIMELINE, WIDE_THREAD_IDS, SMALL_BUFFER, TO_THE_HOST = (
    1 << bit for bit in range(6)
)
LINES = (
    *("load 0", "load 2", "infer 1", "infer 3", "unload"),
    *("add 5 1", "add 5 4294967295", "set 5 0", "set 6 7", "add 6 4294967295", "set 7 1"),
)
MAX_STEPS = 60
_STEP = struct.Struct("<BBH")


def pack(options, steps):
    return bytes([options]) + b"".join(
        _STEP.pack(kind, argument, len(data[:0xFFFF])) + data[:0xFFFF]
        for kind, argument, data in steps
    )


def unpack(data):
    steps, offset = [], 1
    while offset + _STEP.size <= len(data) and len(steps) < MAX_STEPS:
        kind, argument, length = _STEP.unpack_from(data, offset)
        offset += _STEP.size + length
        steps.append((kind % len(KINDS), argument, data[offset - length : offset]))
    return data[0] if data else 0, steps


def seeds():
    work = [(ACT, 1, b""), (ACT, 2, b""), (ACT, 5, b""), (WAIT, 6, b"")]
    found = [pack(TO_THE_HOST, [(SEND, 0, each)]) for each in streams("target")[::8]]
    for stream in streams("host"):
        order = likely_byte_order(stream)
        start = [wire.ConnectionAck(), wire.PeriodicCounterSelection(10_000, tuple(range(12)))]
        opening = [(SEND, 0, wire.encode(each, order)) for each in start]
        options = BIG_ENDIAN * (order == "big")
        found.append(pack(options, [(SEND, 3, stream), *work]))
        found.append(pack(options | TIMELINE_ON, [*opening, *work, (SEND, 0, stream), *work]))
    return found


def mutate(data, random, mutate_bytes):
    options, steps = unpack(data)
    sender = "target" if options & TO_THE_HOST else "host"
    order = "big" if options & BIG_ENDIAN else "little"
    sends = [index for index, step in enumerate(steps) if step[0] == SEND]
    way, place = random.random(), random.randint(0, len(steps))
    if way < 0.05:
        options ^= 1 << random.randrange(5)
    elif way < 0.2:
        rearrange(steps, random)
    elif way < 0.5:
        steps.insert(place, (random.choice([WAIT, ACT, *KINDS[1:]]), random.randrange(256), b""))
    elif way < 0.7 or not sends:
        steps.insert(place, (SEND, 0, random.choice(packets(sender, order))))
    else:
        index = random.choice(sends)
        known_order = order if sender == "host" else None
        changed = mutate_stream(steps[index][2], sender, random, mutate_bytes, known_order)
        steps[index] = (SEND, random.choice([0, 1, random.randrange(256)]), changed)
    return pack(options, steps)


def run(data):
    options, steps = unpack(data)
    with logged() as messages:
        (feed_the_host if options & TO_THE_HOST else feed_the_target)(options, steps)
    for message in messages:
        assert_printable(message)
        # The service outlives any exception in a handler, so a fault there shows only in its log.
        if " failed: " in message:
            assert message.split(": ")[1] in ("MalformedPacket", "WrongState"), message


def feed_the_target(options, steps):
    rig = Rig(
        Options(
            byte_order="big" if options & BIG_ENDIAN else "little",
            timeline_enabled=options & (TIMELINE_ON | NO_TIMELINE) == TIMELINE_ON,
            offer_timeline=not options & NO_TIMELINE,
            thread_id_size=8 if options & WIDE_THREAD_IDS else 4,
            buffer_limit=500 if options & SMALL_BUFFER else Options.buffer_limit,
        )
    ).connected()
    for kind, argument, data in steps:
        if kind == ACT:
            answer = rig.application.obey(data.decode("latin-1") or LINES[argument % len(LINES)])
            assert answer.partition(" ")[0] in ("ok", "unsupported", "error")
        elif kind == WAIT:
            rig.wait(argument if argument < 250 else 1100)
        perform(kind, argument, data, rig.connection, lambda: rig.wait(0))
    if not rig.connection.is_closed:
        rig.connection.room = None
    rig.wait(20)
    rig.service.stop()
    for connection in rig.connector.connections:
        sent, received = bytes(connection.sent), bytes(connection.received)
        found = {
            e.requirement: e.breach for e in judge(Transcript.of_capture(sent, received)).charges
        }
        if connection.room == 0:  # It ended while we were stalled, so the cut is our doing.
            found.pop("T-FRAME-WHOLE", None)
        assert not found, found


def feed_the_host(_, steps):
    def show(_, packet):
        for lines in (driven_lines, echo_lines, progress_lines):
            assert all(line.isprintable() for line in lines(packet))

    connection = FakeConnection()
    conversation = Conversation(connection, Profiler(show))
    for step in steps:
        perform(*step, connection, lambda: conversation.poll(0))
    framer = wire.Framer(likely_byte_order(bytes(connection.received)))
    for frame in framer.feed(bytes(connection.sent)):
        assert frame.header.packet_type in wire.HOST_PACKET_TYPES
        wire.decode(frame)


def perform(kind, argument, data, connection, poll):
    """Take a step that is the same for both ends."""
    if kind == SEND:
        size = max(argument or len(data), len(data) // 100 + 1)
        for start in range(0, len(data), size):
            connection.inject(data[start : start + size])
            poll()
    elif kind == ROOM and not connection.is_closed:
        connection.room = argument if argument < 128 else None
    elif kind == HANG_UP:
        connection.hang_up()
    poll()


@contextmanager
def logged():
    messages, logger, handler = [], logging.getLogger("pipeprof_ref"), logging.Handler()
    handler.emit = lambda record: messages.append(record.getMessage())
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
    try:
        yield messages
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
