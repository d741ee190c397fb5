"""Annotated packets: recorded from Arm NN where it sends the type, and otherwise encoded."""

import re
from collections.abc import Iterator

from pipeprof_ref import wire

from . import ROOT
from .markdown import fenced

_BYTES_PER_LINE = 12
_HEXADECIMAL = re.compile(r"(word|magic|guid|head|tail|attribute)$")

_PER_CORE = wire.Counter(8, 9, "Cycles", "Busy", None, device_uid=1, counter_set_uid=2)
_ENCODED: dict[str, wire.Packet] = {
    "devices": wire.CounterDirectory(
        categories=(wire.Category("NPU", (_PER_CORE,)),),
        devices=(wire.Device(1, "npu", cores=2),),
        counter_sets=(wire.CounterSet(2, "PMU", count=4),),
    ),
    "per_job_counter_selection": wire.PerJobCounterSelection(7, (8, 9)),
    "per_job_counter_capture": wire.PerJobCounterCapture(5_000, 7, (wire.Sample(8, 120),), True),
    "request_counter_directory": wire.RequestCounterDirectory(),
    "deactivate_timeline": wire.DeactivateTimeline(),
}


def recorded(sender: str, label: str, index: str = "0", omit: str = "$^") -> str:
    """A packet of the recording, without the fields whose names match `omit`."""
    data = (ROOT / f"tests/fixtures/armnn-20.08.{sender}.bin").read_bytes()
    frames = [each for each in wire.Framer("little").feed(data) if each.header.label == label]
    source = "Sent by Arm NN 20.08" if sender == "target" else "Sent to Arm NN 20.08"
    return _example(f"{source}: `{label}`, little-endian.", frames[int(index)], omit)


def encoded(name: str, byte_order: str = "little") -> str:
    """A packet of a kind that the recording lacks."""
    order: wire.ByteOrder = "big" if byte_order == "big" else "little"
    (frame,) = wire.Framer(order).feed(wire.encode(_ENCODED[name], order))
    caption = f"Built by our encoder, not recorded: `{frame.header.label}`, {order}-endian."
    return _example(caption, frame, "$^")


def _example(caption: str, frame: wire.Frame, omit: str) -> str:
    return f"{caption}\n\n{fenced(_lines(frame, omit))}"


def _lines(frame: wire.Frame, omit: str) -> Iterator[str]:
    data = frame.header.to_bytes(frame.byte_order) + frame.body
    omitting = False
    for field in wire.annotate(frame, wire.TimelineDirectory()):
        was_omitting, omitting = omitting, bool(re.search(omit, field.name))
        if omitting:
            yield from [] if was_omitting else [" ..."]
            continue
        place = "head" if field.start < wire.HEADER_SIZE else str(field.start - wire.HEADER_SIZE)
        meaning = f"{field.name} = {_value(field)}"
        for start in range(field.start, field.end, _BYTES_PER_LINE):
            digits = data[start : min(start + _BYTES_PER_LINE, field.end)].hex(" ")
            yield f"{place:>4}  {digits:<{3 * _BYTES_PER_LINE}} {meaning}"
            place = meaning = ""


def _value(field: wire.Field) -> str:
    if isinstance(field.value, bytes):
        return '"' + field.value.decode("ascii").replace("\0", "\\0") + '"'
    is_bits = _HEXADECIMAL.search(field.name) and field.name != "length_word"
    return f"{field.value:#x}" if is_bits and field.value > 0xFF else str(field.value)
