"""Streams to start from, and changes to them that mostly keep the framing whole."""

from functools import cache

from pipeprof_ref import wire
from pipeprof_ref.stream import likely_byte_order, read_stream
from tests.benchmarks.captures import capture
from tests.fixtures import FIXTURES
from tests.spec.vectors import VECTORS


@cache
def streams(sender):
    found = [path.read_bytes() for path in sorted(FIXTURES.glob(f"*.{sender}.bin"))]
    found += [
        vector["before"] + bytes.fromhex(vector["bytes"])
        for vector in VECTORS.values()
        if vector["sender"] == sender
    ]
    if sender == "target":
        found += [b"".join(capture("small", 3000, order)) for order in ("little", "big")]
    return [each for each in dict.fromkeys(found) if len(each) < 20_000]


def pieces_of(data, byte_order):
    """The whole packets at the start, and then the rest."""
    pieces, offset = [], 0
    while offset + wire.HEADER_SIZE <= len(data):
        header = wire.Header.read(data, byte_order, offset)
        pieces.append(data[offset : offset + header.size + header.body_length])
        offset += len(pieces[-1])
    return [*pieces, data[offset:]] if data[offset:] or not pieces else pieces


@cache
def packets(sender, byte_order):
    alike = [each for each in streams(sender) if likely_byte_order(each) == byte_order]
    return sorted({piece for each in alike for piece in pieces_of(each, byte_order)})


def rearrange(items, random):
    """Drop, repeat or move some of a list's items, or cut it short."""
    if not items:
        return
    start = random.randrange(len(items))
    some = slice(start, start + random.choice([1, 1, 1, 2, 5]))
    taken, way = items[some], random.choice(["drop", "repeat", "move"] * 3 + ["cut"])
    if way != "repeat":
        del items[slice(start, None) if way == "cut" else some]
    if way in ("repeat", "move"):
        place = random.choice([start + 1, max(start - 1, 0), random.randint(0, len(items))])
        items[place:place] = taken


def mutate_stream(data, sender, random, mutate_bytes, byte_order=None):
    if random.random() < 0.1:
        return mutate_bytes(data)
    byte_order = byte_order or likely_byte_order(data)
    pieces = pieces_of(data, byte_order)
    index, way = random.randrange(len(pieces)), random.random()
    if way < 0.2:
        rearrange(pieces, random)
    elif way < 0.35:
        pieces.insert(index + 1, random.choice(packets(sender, byte_order)))
    elif way < 0.5 and (changed := _with_messages_changed(data, byte_order, random)):
        return changed
    else:
        head, body = pieces[index][:4], pieces[index][wire.HEADER_SIZE :]
        body = _with_a_number(body, byte_order, random) if way < 0.8 else mutate_bytes(body)
        pieces[index] = head + len(body).to_bytes(4, byte_order) + body
    return b"".join(pieces)


def _with_a_number(body, byte_order, random):
    """One field gets an extreme value, or another field's, as a pointer or a GUID might."""
    size = random.choice([2, 4, 4, 8])
    if len(body) < size:
        return body + bytes(size)
    place, other = (random.randrange(0, len(body) - size + 1, min(size, 4)) for _ in range(2))
    old, copied = (int.from_bytes(body[at : at + size], byte_order) for at in (place, other))
    top = 1 << 8 * size
    values = [0, 1, -1, top // 2, top // 2 - 1, old + 1, old - 1, len(body), copied, copied]
    value = random.choice([*values, random.randrange(32)]) % top
    return body[:place] + value.to_bytes(size, byte_order) + body[place + size :]


def _with_messages_changed(data, byte_order, random):
    """Rearrange the messages of one packet, or put one GUID in the place of another."""
    stream = read_stream(data, byte_order)
    directories = stream.all_of(wire.TimelineDirectory)
    rows = stream.frames.are(wire.PacketType.TIMELINE_MESSAGES).nonzero()[0].tolist()
    if not (directories and rows):
        return None
    frame = stream.frame(random.choice(rows))
    try:
        found = list(wire.MessageReader(directories[0].packet, byte_order).read(frame.body))
    except wire.ProtocolError:
        return None
    starts = [start for start, _ in found]
    messages = [frame.body[a:b] for a, b in zip(starts, [*starts[1:], None], strict=False)]
    links = [index for index, (_, each) in enumerate(found) if isinstance(each, wire.Relationship)]
    if links and random.random() < 0.6:
        to, source = random.choice(links), random.choice(links)
        place, other = (random.choice([8, 16, 24, 32]) for _ in range(2))
        guid = messages[source][other : other + 8]
        messages[to] = messages[to][:place] + guid + messages[to][place + 8 :]
    else:
        rearrange(messages, random)
    body = b"".join(messages)
    header = wire.Header(frame.header.type_word, len(body)).to_bytes(byte_order)
    return data[: frame.offset] + header + body + data[frame.end :]
