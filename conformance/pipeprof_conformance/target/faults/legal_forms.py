"""Legal variants that make the choices which the specification leaves open."""

import zlib
from dataclasses import replace

from pipeprof_conformance.target.reference import SimulatedApplication
from pipeprof_ref import wire
from pipeprof_ref.target import GuidGenerator, Service
from pipeprof_ref.wire import Frame, Packet, PacketType, Version

from .connections import read_with
from .edits import Selection, change_metadata, change_selection
from .parts import Parts, bytes_of
from .registry import variant


@variant
def big_endian(parts: Parts) -> None:
    """Speaks big-endian."""
    parts.configure(byte_order="big")


@variant
def wide_thread_ids(parts: Parts) -> None:
    """Has 8-byte thread ids."""
    parts.configure(thread_id_size=8)


@variant
def no_timeline(parts: Parts) -> None:
    """Doesn't offer the timeline."""
    parts.configure(offer_timeline=False)


@variant
def timeline_from_ack(parts: Parts) -> None:
    """Has the timeline on from the ack, because its application enabled it."""
    parts.configure(timeline_enabled=True)


@variant
def other_guids(parts: Parts) -> None:
    """Hashes labels with CRC-32, and counts the other GUIDs up from 2^62."""
    parts.guids = GuidGenerator(1 << 62, lambda text: zlib.crc32(text.encode()))


@variant
def later_minor_versions(parts: Parts) -> None:
    """Announces version 1.7.3 throughout, and lists only what it has to, backwards."""
    later, listed = Version(1, 7, 3), sorted(wire.TARGET_PACKET_TYPES, reverse=True)
    table = tuple(wire.PacketVersion(each.word, later) for each in listed)
    change_metadata(parts, version=later, packet_versions=table)


@variant
def poses_as_old_release(parts: Parts) -> None:
    """Calls itself Armnn 20.02, has no other texts, and speaks the specified format."""
    parts.configure(software_version="Armnn 20.02", info="", process_name="")


@variant
def request_brings_counters_only(parts: Parts) -> None:
    """Sends no timeline directory after a request."""
    parts.handlers[PacketType.REQUEST_COUNTER_DIRECTORY] = lambda service, _: (
        service.send_counter_directory()
    )


@variant
def empty_echo(parts: Parts) -> None:
    """Echoes an empty selection with an empty body."""
    change_selection(
        parts, echo=lambda request, granted: granted if request.period is not None else request
    )


@variant
def echo_in_descending_order(parts: Parts) -> None:
    """Echoes the uids from the highest down."""
    parts.rewrite(Selection, lambda echo: replace(echo, uids=echo.uids[::-1]))


@variant
def per_job_capture(parts: Parts) -> None:
    """Echoes per-job selections, and follows each with the captures of one job."""

    def answer(service: Service, request: Packet) -> None:
        assert isinstance(request, wire.PerJobCounterSelection)
        service.admit(request)
        uids = tuple(sorted(service.link.declared_uids.intersection(request.uids)))
        service.link.send(replace(request, uids=uids))
        samples = tuple(wire.Sample(uid, service.counters.value(uid).read()) for uid in uids)
        for after in (False, True) if samples else ():
            job = request.object_id or 0
            service.link.send(wire.PerJobCounterCapture(service.clock(), job, samples, after))

    parts.handlers[PacketType.PER_JOB_COUNTER_SELECTION] = answer


@variant
def obeys_malformed(parts: Parts) -> None:
    """Obeys a command of the wrong size, as far as its bytes make sense."""
    fixed_sizes = {
        PacketType.PERIODIC_COUNTER_SELECTION: 4,
        PacketType.PER_JOB_COUNTER_SELECTION: 8,
    }

    def mended(frame: Frame) -> Frame:
        packet_type, size = frame.header.packet_type, len(frame.body)
        has_fixed_part = packet_type is not None and size >= fixed_sizes.get(packet_type, size + 1)
        return replace(frame, body=frame.body[: size - size % 2] if has_fixed_part else b"")

    read_with(parts, lambda frames, start: map(mended, frames))


@variant
def extra_declaration(parts: Parts) -> None:
    """Declares a sixth message and sends it, and has its own display names and order."""
    extra = wire.Declaration(9, "declareMarker", "declare marker", "I@", "colour,timestamp")
    declarations = tuple(
        replace(each, display_name=each.display_name.upper())
        for each in (extra, *reversed(wire.SPECIFIED_DECLARATIONS))
    )

    def marked(frame: Frame) -> bytes:
        marker = extra.declaration_id.to_bytes(4, frame.byte_order) + bytes(12)
        return bytes_of(frame, marker + frame.body)

    parts.rewrite(wire.TimelineDirectory, lambda old: replace(old, declarations=declarations))
    parts.filters[PacketType.TIMELINE_MESSAGES] = marked


@variant
def declarations_after_use(parts: Parts) -> None:
    """Sends the messages of each packet in reverse order, and an empty packet behind it."""
    parts.rewrite(
        wire.TimelineMessages,
        lambda old: [wire.TimelineMessages(old.messages[::-1]), wire.TimelineMessages()],
    )


def _refuse(parts: Parts, *verbs: str) -> None:
    class Limited(SimulatedApplication):
        def obey(self, line: str) -> str:
            return "unsupported" if line.startswith(verbs) else super().obey(line)

    parts.application = Limited


@variant
def adapter_without_optional_lines(parts: Parts) -> None:
    """Answers `unsupported` to every optional line."""
    _refuse(parts, "build", "reload", "spend", "rush", "register")


@variant
def adapter_without_counting(parts: Parts) -> None:
    """Answers `unsupported` to `add`, `set` and `unload`."""
    _refuse(parts, "add", "set", "unload")


@variant
def adapter_without_inference(parts: Parts) -> None:
    """Loads networks, and answers `unsupported` to `infer`, `rush` and `set`."""
    _refuse(parts, "infer", "rush", "set")


@variant
def adapter_without_anything(parts: Parts) -> None:
    """Answers `unsupported` to every line."""
    _refuse(parts, "")
