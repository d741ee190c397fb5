"""Hypothesis strategies for all that the wire format can hold, legal or not."""

from hypothesis import strategies as st

from pipeprof_ref import wire


def unsigned(bits):
    """Numbers of this width. Those at its edges, and those that look like ids, come often."""
    edges = st.sampled_from([0, 1, 4, 12, (1 << bits - 1) - 1, 1 << bits - 1, (1 << bits) - 1])
    return edges | st.integers(0, (1 << bits) - 1)


def tuples_of(element, max_size=4):
    return st.lists(element, max_size=max_size).map(tuple)


u8, u16, u32, u64 = unsigned(8), unsigned(16), unsigned(32), unsigned(64)
byte_orders = st.sampled_from(["little", "big"])
thread_id_sizes = st.sampled_from([4, 8])
texts = st.text(st.characters(min_codepoint=1, max_codepoint=255), max_size=12)

versions = st.builds(wire.Version, unsigned(10), unsigned(10), unsigned(12))
metadata = st.builds(
    wire.StreamMetadata,
    pid=u32,
    info=st.none() | texts,
    hardware_version=st.none() | texts,
    software_version=st.none() | texts,
    process_name=st.none() | texts,
    packet_versions=tuples_of(st.builds(wire.PacketVersion, u32, versions)),
    max_body_length=u32,
    version=versions,
)
counters = st.builds(
    wire.Counter,
    uid=u16,
    max_uid=u16,
    name=texts,
    description=texts,
    units=st.none() | texts,
    counter_class=u16,
    interpolation=u16,
    multiplier=st.floats(allow_nan=False),
    device_uid=u16,
    counter_set_uid=u16,
)
counter_directories = st.builds(
    wire.CounterDirectory,
    tuples_of(st.builds(wire.Category, texts, tuples_of(counters, 3)), 3),
    tuples_of(st.builds(wire.Device, u16, texts, u16), 3),
    tuples_of(st.builds(wire.CounterSet, u16, texts, u16), 3),
)
timeline_directories = st.builds(
    wire.TimelineDirectory,
    u8,
    tuples_of(st.builds(wire.Declaration, u32, texts, texts, texts, texts)),
    u8,
    u8,
)
samples = tuples_of(st.builds(wire.Sample, u16, u32), 6)
periodic_captures = st.builds(wire.PeriodicCounterCapture, u64, samples)
per_job_captures = st.builds(wire.PerJobCounterCapture, u64, u64, samples, st.booleans())
periodic_selections = st.just(wire.PeriodicCounterSelection()) | st.builds(
    wire.PeriodicCounterSelection, u32, tuples_of(u16)
)
per_job_selections = st.just(wire.PerJobCounterSelection()) | st.builds(
    wire.PerJobCounterSelection, u64, tuples_of(u16)
)
unknown_packets = st.builds(
    wire.RawPacket, st.integers(0, 63), st.integers(10, 1023), st.binary(max_size=20)
)


def messages(thread_id_size=4):
    return st.one_of(
        st.builds(wire.Label, u64, texts | st.sampled_from(["CpuRef", "a\0b"])),
        st.builds(wire.Entity, u64),
        st.builds(wire.EventClass, u64, u64),
        st.builds(wire.Relationship, u32, u64, u64, u64, u64),
        st.builds(wire.Event, u64, unsigned(8 * thread_id_size), u64),
    )


def message_packets(thread_id_size=4):
    return st.builds(wire.TimelineMessages, tuples_of(messages(thread_id_size), 8))


def packets_by_kind(thread_id_size=4):
    """A strategy for each class of packet."""
    return {
        wire.StreamMetadata: metadata,
        wire.ConnectionAck: st.just(wire.ConnectionAck()),
        wire.CounterDirectory: counter_directories,
        wire.RequestCounterDirectory: st.just(wire.RequestCounterDirectory()),
        wire.PeriodicCounterSelection: periodic_selections,
        wire.PerJobCounterSelection: per_job_selections,
        wire.ActivateTimeline: st.just(wire.ActivateTimeline()),
        wire.DeactivateTimeline: st.just(wire.DeactivateTimeline()),
        wire.TimelineDirectory: timeline_directories,
        wire.TimelineMessages: message_packets(thread_id_size),
        wire.PeriodicCounterCapture: periodic_captures,
        wire.PerJobCounterCapture: per_job_captures,
        wire.RawPacket: unknown_packets,
    }


@st.composite
def target_streams(draw):
    """The bytes of well-formed packets in either byte order, mostly messages and captures."""
    order, size = draw(byte_orders), draw(thread_id_sizes)
    directories = st.builds(wire.TimelineDirectory, st.just(size))
    rare = st.one_of(directories, periodic_selections, per_job_captures, unknown_packets)
    kinds = st.sampled_from([message_packets(size)] * 3 + [periodic_captures] * 2 + [rare])
    packets = draw(st.lists(kinds.flatmap(lambda kind: kind), min_size=2, max_size=10))
    packets.insert(draw(st.sampled_from([0, 0, 0, 2])), draw(directories))
    return b"".join(
        wire.encode(each, order, thread_id_size=size) for each in [wire.StreamMetadata(), *packets]
    )


@st.composite
def damaged(draw, streams):
    """One of `streams` with a few bytes changed, lost or added, and perhaps its end cut off."""
    data, random = bytearray(draw(streams)), draw(st.randoms(use_true_random=True))
    for _ in range(random.randint(1, 4)):
        place = random.randrange(len(data) + 1)
        match random.choice(["change"] * 6 + ["lose", "add", "cut"]):
            case "change":
                data[place : place + 1] = [random.choice([0, 1, 4, 12, random.randrange(256)])]
            case "lose":
                del data[place : place + random.randint(1, 40)]
            case "add":
                data[place:place] = random.randbytes(random.randint(1, 9))
            case "cut":
                del data[max(place, len(data) - 60) :]
    return bytes(data)


@st.composite
def chunkings(draw, data):
    """`data` in pieces: whole, byte by byte, or cut anywhere."""
    places = st.lists(st.integers(0, len(data)), max_size=8) | st.just(range(len(data)))
    cuts = [0, *sorted(draw(places)), len(data)]
    return [data[cuts[index] : cuts[index + 1]] for index in range(len(cuts) - 1)]
