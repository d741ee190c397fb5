"""Writes bytes from decoded values, by the chapters and not by the reference encoder."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .values import ALL_TYPES, DECLARATIONS, Value, listed

TEXTS = ("info", "hardware_version", "software_version", "process_name")


@dataclass(frozen=True)
class Built:
    """A packet's bytes, and what they mean. None if they can't be read."""

    data: bytes
    decoded: Value | None

    @property
    def body(self) -> bytes:
        return self.data[8:]

    @property
    def kind(self) -> str:
        return str(self.decoded["type"]) if self.decoded else "malformed"

    def meaning(self, other: "Built", **changes: Any) -> "Built":
        """These bytes, with the decoded value of `other` after some changes."""
        return Built(self.data, (other.decoded or {}) | changes)


class Writer:
    def __init__(self, byte_order: str) -> None:
        self._prefix = {"little": "<", "big": ">"}[byte_order]

    def pack(self, layout: str, *values: float) -> bytes:
        return struct.pack(self._prefix + layout, *values)

    def string(self, text: str) -> bytes:
        characters = text.encode("latin-1")
        return self.pack("I", len(text) + 1) + characters + bytes(4 - len(text) % 4)

    def packet(self, family: int, packet_id: int, body: bytes, decoded: Value | None) -> Built:
        return Built(self.pack("II", family << 26 | packet_id << 16, len(body)) + body, decoded)

    def with_body(self, packet: Built, body: bytes) -> Built:
        """A malformed packet of the same type, whose header gives the true length of `body`."""
        return Built(packet.data[:4] + self.pack("I", len(body)) + body, None)

    def with_word(self, packet: Built, offset: int, word: int) -> Built:
        """A malformed packet, with the word at this offset in the body replaced."""
        body = packet.body
        return self.with_body(packet, body[:offset] + self.pack("I", word) + body[offset + 4 :])

    def unknown(self, family: int, packet_id: int, body: bytes = b"") -> Built:
        decoded = {"type": "unknown", "family": family, "id": packet_id, "body": body.hex()}
        return self.packet(family, packet_id, body, decoded)

    def command(self, packet_id: int) -> Built:
        names = {
            1: "connection_ack",
            3: "request_counter_directory",
            6: "activate_timeline",
            7: "deactivate_timeline",
        }
        return self.packet(0, packet_id, b"", {"type": names[packet_id]})

    def metadata(self, *, table_first: bool = False, **changes: Any) -> Built:
        defaults: Value = {
            "type": "stream_metadata",
            "magic": 0x45495434,
            "version": [1, 0, 0],
            "max_body_length": 4096,
            "pid": 4242,
            "info": "vectors",
            "hardware_version": "",
            "software_version": "1.2",
            "process_name": "demo",
            "packet_versions": [listed(*each) for each in ALL_TYPES],
        }
        value = defaults | changes
        parts = {name: value[name].encode("latin-1") + b"\0" for name in TEXTS}
        parts["table"] = self.pack("I", len(value["packet_versions"]) << 16) + b"".join(
            self.pack("II", each["family"] << 26 | each["id"] << 16, _version(*each["version"]))
            for each in value["packet_versions"]
        )
        pool, offsets = b"", {}
        for name in reversed(parts) if table_first else parts:
            offsets[name] = 40 + len(pool)
            pool += parts[name]
        first = value["magic"], _version(*value["version"]), value["max_body_length"], value["pid"]
        return self.packet(
            0, 0, self.pack("10I", *first, *map(offsets.__getitem__, parts), 0) + pool, value
        )

    def directory(
        self, *categories: Value, devices: Sequence[Value] = (), sets: Sequence[Value] = ()
    ) -> Built:
        groups = (
            [self._named(each, each["cores"]) for each in devices],
            [self._named(each, each["count"]) for each in sets],
            [self._category(each) for each in categories],
        )
        words, entries, pool = [], list[int](), b""
        for records in groups:
            table = 24 + 4 * len(entries)
            words += [len(records) << 16, table]
            for record in records:
                entries.append(24 + 4 * sum(map(len, groups)) + len(pool) - table)
                pool += record
        value = {"devices": [*devices], "counter_sets": [*sets], "categories": [*categories]}
        body = self.pack(f"{6 + len(entries)}I", *words, *entries) + pool
        return self.packet(0, 2, body, {"type": "counter_directory"} | value)

    def _named(self, value: Value, lower: int) -> bytes:
        return self.pack("II", value["uid"] << 16 | lower, 8) + self.string(value["name"])

    def _category(self, value: Value) -> bytes:
        count = len(value["counters"])
        table, pool = b"", self.string(value["name"])
        for each in value["counters"]:
            table += self.pack("I", 4 * count + len(pool))
            pool += self._counter(each)
        return self.pack("III", count << 16, 12, 12 + 4 * count) + table + pool

    def _counter(self, value: Value) -> bytes:
        halves = (
            ("max_uid", "uid"),
            ("device_uid", "counter_set_uid"),
            ("counter_class", "interpolation"),
        )
        words = [value[upper] << 16 | value[lower] for upper, lower in halves]
        offsets, pool = [], b""
        for text in (value["name"], value["description"], value["units"]):
            offsets.append(0 if text is None else 32 + len(pool))
            pool += b"" if text is None else self.string(text)
        return self.pack("3Id3I", *words, float(value["multiplier"]), *offsets) + pool

    def selection(self, period: int | None, *uids: int) -> Built:
        body = b"" if period is None else self.pack(f"I{len(uids)}H", period, *uids)
        value = {"type": "periodic_counter_selection", "period": period, "uids": [*uids]}
        return self.packet(0, 4, body, value)

    def job_selection(self, job: int | None, *uids: int) -> Built:
        body = b"" if job is None else self.pack(f"Q{len(uids)}H", job, *uids)
        value = {"object_id": None if job is None else str(job), "uids": [*uids]}
        return self.packet(0, 5, body, {"type": "per_job_counter_selection"} | value)

    def capture(self, timestamp: int, *samples: tuple[int, int]) -> Built:
        body = self.pack("Q", timestamp) + b"".join(self.pack("HI", *each) for each in samples)
        value = {"type": "periodic_counter_capture", "timestamp": str(timestamp)}
        return self.packet(3, 0, body, value | {"samples": _samples(samples)})

    def job_capture(
        self, timestamp: int, job: int, *samples: tuple[int, int], after: bool
    ) -> Built:
        body = self.pack("QQ", timestamp, job) + self.capture(0, *samples).body[8:]
        value = {
            "type": "per_job_counter_capture",
            "after": after,
            "timestamp": str(timestamp),
            "object_id": str(job),
            "samples": _samples(samples),
        }
        return self.packet(3, 9 if after else 8, body, value)

    def timeline_directory(
        self, declarations: Sequence[Value] = DECLARATIONS, **changes: int
    ) -> Built:
        sizes = {"stream_version": 4, "guid_size": 8, "thread_id_size": 4} | changes
        body = bytes(sizes.values()) + self.pack("I", len(declarations))
        for each in declarations:
            number, *texts = each.values()
            body += self.pack("I", number) + b"".join(map(self.string, texts))
        value = {"type": "timeline_directory", **sizes, "declarations": [*declarations]}
        return self.packet(1, 0, body, value | {"missing_bytes": 0})

    def messages(self, *messages: Value, thread_id_size: int = 4) -> Built:
        layouts = {
            "label": "Q",
            "entity": "Q",
            "event_class": "QQ",
            "relationship": "IQQQQ",
            "event": "QIQ" if thread_id_size == 4 else "QQQ",
        }
        body = b""
        for each in messages:
            numbers = [int(value) for name, value in each.items() if name not in ("kind", "text")]
            declaration_id = list(layouts).index(each["kind"])
            body += self.pack("I" + layouts[each["kind"]], declaration_id, *numbers)
            body += self.string(each["text"]) if "text" in each else b""
        return self.packet(1, 1, body, {"type": "timeline_messages", "messages": [*messages]})


def _version(major: int, minor: int, patch: int) -> int:
    return major << 22 | minor << 12 | patch


def _samples(samples: Sequence[tuple[int, int]]) -> list[Value]:
    return [{"uid": uid, "value": value} for uid, value in samples]
