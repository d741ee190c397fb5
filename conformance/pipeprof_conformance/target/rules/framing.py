"""The rules for transport and framing."""

import numpy as np

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    Observations,
    check,
    check_all,
    kind_name,
)
from pipeprof_conformance.model.thresholds import LARGEST_STORED, LARGEST_STREAMED
from pipeprof_conformance.support.text import seconds
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_ref.wire import HEADER_SIZE, TARGET_PACKET_TYPES, Header, PacketType

from .registry import rule

_MAY_SEND = np.zeros(1 << 16, np.bool_)
_MAY_SEND[list(TARGET_PACKET_TYPES)] = True


@rule("T-DIALECT")
def dialect(trace: TargetTrace) -> Observations:
    old = [each.offset for each in trace.directories if each.packet.old_dialect]
    if evidence := old or [each.offset for each in trace.timeline_directories or trace.directories]:
        sign = "counter directory has the old offsets" if old else "timeline has the old arguments"
        message = (
            f"expected the format of 20.08, and got the dialect {trace.stream.dialect}: its {sign}"
        )
        yield check(
            not trace.is_old, message, evidence[0], kind=kind_name("dialect", trace.stream.dialect)
        )


@rule("T-FRAME-WHOLE")
def whole_packets(trace: TargetTrace) -> Observations:
    yield Held(len(trace.stream.frames))
    for gap in trace.stream.gaps:
        if gap.kind == "garbled" or not trace.setting.timed or trace.ending.is_clean_exit:
            lead = "" if gap.reason.startswith("expected") else "expected a whole packet, but "
            kind = "wrong-length" if gap.kind == "garbled" else "unfinished-packet"
            yield Breach(lead + gap.reason, gap.start, kind=kind)
        # A live test can end in the middle of a packet. Only a packet that stays unfinished counts.
        elif window := trace.waited_since(trace.target.time_of(gap.start)):
            message = (
                f"expected a whole packet within {seconds(window[1] - window[0])}, but {gap.reason}"
            )
            yield Breach(message, gap.start, window=window, kind="wrong-length")
        else:
            yield trace.not_yet("the last packet isn't whole yet")


@rule("T-FRAME-KNOWN")
def known_types(trace: TargetTrace) -> Observations:
    frames = trace.stream.frames

    def breach(row: int) -> Breach:
        header = frames.header(row)
        got = f"{header.family}/{header.packet_id}"
        if header.packet_type:
            got += f" ({header.label}), which only a host sends"
        return Breach(
            f"expected a packet type of a target, and got {got}",
            int(frames.offset[row]),
            kind="host-packet" if header.packet_type else "unknown-type",
        )

    wrong = np.flatnonzero(~_MAY_SEND[frames.type_code])
    is_command = np.isin(frames.type_code[wrong], list(PacketType), kind="table")
    yield Held(len(frames) - len(wrong))
    yield from check_all(0, wrong[is_command], breach)
    yield from check_all(0, wrong[~is_command], breach)


@rule("T-FRAME-RESERVED")
def reserved_bits(trace: TargetTrace) -> Observations:
    frames = trace.stream.frames
    is_flagged = (frames.type_word >> 26 == 1) & (frames.length_word >> 24 != 0)

    def breach(row: int) -> Breach:
        header, offset = frames.header(row), int(frames.offset[row])
        words = f"{header.type_word:#010x} {header.length_word:#010x}"
        message = f"expected zero reserved bits in the header of {header.label}, and got {words}"
        if header.type_word & 0xFFFF:
            return Breach(message, offset, position=offset, kind="in-type-word")
        return Breach(message, offset, position=offset + 4, kind="in-length-word")

    wrong = np.flatnonzero((frames.type_word & 0xFFFF != 0) | is_flagged)
    is_in_type_word = frames.type_word[wrong] & 0xFFFF != 0
    yield Held(len(frames) - len(wrong))
    yield from check_all(0, wrong[is_in_type_word], breach)
    yield from check_all(0, wrong[~is_in_type_word], breach)


@rule("T-FRAME-MAX-LENGTH")
def announced_maximum(trace: TargetTrace) -> Observations:
    if not trace.metadata:
        return
    frames, maximum = trace.stream.frames, trace.metadata[0].packet.max_body_length
    suspects = np.flatnonzero(frames.length_word > maximum)
    lengths = frames.length_word[suspects]
    lengths[frames.type_word[suspects] >> 26 == 1] &= 0xFFFFFF

    def breach(row: int) -> Breach:
        header, offset = frames.header(row), int(frames.offset[row])
        got = f"{header.label} has {header.body_length:,}"
        message = f"expected at most the announced {maximum:,} bytes, and {got}"
        return Breach(message, offset, position=offset + 4, kind="over-announced-maximum")

    yield from check_all(len(frames), suspects[lengths > maximum], breach)


def _at_most(trace: TargetTrace, limit: int) -> Observations:
    """Check the size of each whole packet, including a packet that was too long to be decoded."""
    frames, data, refusal = trace.stream.frames, trace.stream.data, trace.stream.refusal
    suspects = frames.offset[frames.length_word > limit - HEADER_SIZE].tolist()
    if refusal and refusal.offset + HEADER_SIZE <= len(data):
        suspects.append(refusal.offset)
    headers = {
        at: Header.read(data[at : at + HEADER_SIZE], trace.stream.byte_order) for at in suspects
    }
    sizes = {offset: each.size + each.body_length for offset, each in headers.items()}

    def breach(offset: int) -> Breach:
        got = f"{headers[offset].label} has {sizes[offset]:,}"
        message = f"expected at most {limit:,} bytes, and {got}"
        return Breach(message, offset, position=offset + 4, kind="too-long")

    too_long = [offset for offset, size in sizes.items() if limit < size <= len(data) - offset]
    yield from check_all(len(frames), too_long, breach)


@rule("T-FRAME-LARGE")
def fits_gatord_when_streaming(trace: TargetTrace) -> Observations:
    yield from _at_most(trace, LARGEST_STREAMED)


@rule("T-FRAME-LIMIT")
def fits_gatord_in_a_local_capture(trace: TargetTrace) -> Observations:
    yield from _at_most(trace, LARGEST_STORED)
