"""Packets written word by word from the specification, with no help from the encoder."""

import struct

from pipeprof_ref.wire import Frame, Framer, Header, PacketType


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def string(text):
    return words(len(text) + 1) + text.encode() + bytes(4 - len(text) % 4)


def frame(packet_type, body):
    return Frame(Header(packet_type.word, len(body)), body, "little")


def packet(packet_type, body):
    return words(packet_type.word, len(body)) + body


def frames_of(data, byte_order="little"):
    return list(Framer(byte_order).feed(data))


def old_counter_directory(dialect):
    """Device 1, `NPU`, and category `Core` with one counter, in 20.02's or 2020-03's offsets."""
    device = words(1 << 16 | 4, 0) + string("NPU")
    name, description = string("Cycles"), string("Busy cycles")
    counter = words(7 << 16 | 7, 1 << 16, 1 << 16) + struct.pack("<d", 2.0)
    counter += words(0, len(name), len(name + description)) + name + description + string("ticks")
    category = (words(0) if dialect == "20.02" else b"") + words(1 << 16, 0, 4)
    category += words(4 + len(string("Core"))) + string("Core") + counter
    body = words(1 << 16, 0, 0, 4, 1 << 16, 4) + words(0, len(device)) + device + category
    return packet(PacketType.COUNTER_DIRECTORY, body)


def old_timeline(thread_id_size=8):
    """A directory from before 20.08, 4 bytes short as ever, then a message of each kind."""
    declarations = [
        ("declareLabel", "declare label", "ps", "guid,value"),
        ("declareEntity", "declare entity", "p", "guid"),
        ("declareEventClass", "declare event class", "p", "guid"),
        ("declareRelationship", "declare relationship", "Ippp", "relationshipType,guid,head,tail"),
        ("declareEvent", "declare event", "@tp", "timestamp,threadId,eventGuid"),
    ]
    directory = bytes([4, 8, thread_id_size]) + words(5)
    for number, texts in enumerate(declarations):
        directory += words(number) + b"".join(map(string, texts))
    messages = words(0, 9, 1 << 31) + string("layer") + words(1, 5, 0) + words(2, 8, 1 << 31)
    messages += words(3, 3, 6, 0, 5, 0, 9, 1 << 31)
    messages += words(4, 1000, 0) + (77).to_bytes(thread_id_size, "little") + words(7, 0)
    return packet(PacketType.TIMELINE_DIRECTORY, directory[:-4]) + packet(
        PacketType.TIMELINE_MESSAGES, messages
    )
