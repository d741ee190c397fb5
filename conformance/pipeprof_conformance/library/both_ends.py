"""Judges a target and its host together: from two capture files, or a transcript of `watch`."""

from collections.abc import Callable

from pipeprof_conformance.host.passive import judge as judge_host
from pipeprof_conformance.judging.judgement import Judgement
from pipeprof_conformance.judging.observations import NotApplicable
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.model.requirements import REQUIREMENTS, requirement_ids
from pipeprof_conformance.target.judge import judge as judge_target
from pipeprof_conformance.target.passive import judge as judge_targets
from pipeprof_ref import wire
from pipeprof_ref.stream import Stream

_ACKS = [wire.encode(wire.ConnectionAck(), order) for order in ("little", "big")]
_NO_HOST = NotApplicable(
    "there was no host: the file has only the ack and the empty reads of a target in file-only mode"
)


def judge_both(
    transcript: Transcript,
    progress: Callable[[int], None] | None = None,
    vet: Callable[[Stream], None] | None = None,
) -> list[Judgement]:
    """The judgement of each target, and last the host's. Each stream is decoded only once."""
    streams: list[Stream] = []

    def keep(stream: Stream) -> None:
        streams.append(stream)
        if vet:
            vet(stream)

    if transcript.setting.relayed:
        targets = list(judge_targets(transcript, keep))
    else:
        targets = [judge_target(transcript, progress, keep)]
    numbers = (number for each in targets for number in each.transcript.connections())
    host = Judgement(transcript)
    if streams and _is_self_acknowledged(transcript):
        host.remarks.update({id_: [_NO_HOST] for id_ in requirement_ids("host")})
    elif streams:
        by_number = dict(sorted(zip(numbers, streams, strict=True), key=lambda each: each[0]))
        host = judge_host(transcript, by_number, _first_faults(targets))
    if end := transcript.abandonment:
        host.problems.append(end.abandoned)
    return [*targets, host]


def _is_self_acknowledged(transcript: Transcript) -> bool:
    """Whether the host's file has only an ack and zero headers, as in file-only mode."""
    data = b"" if transcript.setting.timed else transcript.writes("host", 0)[0].data
    headers = {data[at : at + wire.HEADER_SIZE] for at in range(0, len(data), wire.HEADER_SIZE)}
    return any(headers == {ack, bytes(wire.HEADER_SIZE)} for ack in _ACKS)


def _first_faults(targets: list[Judgement]) -> dict[int, int]:
    """By connection, the offset of the first wrong bytes with which its target broke a MUST."""
    first: dict[int, int] = {}
    for requirement, breach, trace in (each for one in targets for each in one.charges):
        is_must = requirement in REQUIREMENTS and REQUIREMENTS[requirement].level == "MUST"
        if is_must and breach.offset is not None and breach.sender != "host" and not breach.window:
            first[trace.number] = min(breach.offset, first.get(trace.number, breach.offset))
    return first
