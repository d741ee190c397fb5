"""A target's legal answers to a selection: its echo, the legal races, and per-job packets."""

from pipeprof_conformance.host.capabilities import HostCapabilities
from pipeprof_conformance.host.directories import CROWDED, MORE, SIMPLE
from pipeprof_conformance.host.steps import (
    AnswerSelections,
    SendDirectory,
    SendJob,
    SendMetadata,
    Step,
)

from .contents import MESSAGES, SAMPLES, WITH_TIMELINE
from .registry import case


@case("H-ECHO")
def raised_period(host: HostCapabilities) -> list[Step]:
    """Echo a period above 2^31, and an empty selection as empty: the host must go by that."""
    answers = AnswerSelections(floor=2**31 + 10_000, may_be_empty=True)
    return [SendMetadata(), answers, SendDirectory(SIMPLE), SAMPLES, SendDirectory(MORE)]


@case("H-ECHO")
def dropped_uids(host: HostCapabilities) -> list[Step]:
    """Echo only what a full counter set can run, highest uid first: the samples must be read."""
    answers = AnswerSelections(drops_and_reorders=True)
    return [SendMetadata(), answers, SendDirectory(CROWDED), SAMPLES]


@case("H-RACES")
def rounds_across_the_echo(host: HostCapabilities) -> list[Step]:
    """Send a round before each echo, and a stale one after it: the host must read on."""
    answers = AnswerSelections(has_races=True)
    return [WITH_TIMELINE, answers, SendDirectory(SIMPLE), MESSAGES, SendDirectory(MORE), SAMPLES]


@case("H-PER-JOB")
def per_job_packets(host: HostCapabilities) -> list[Step]:
    """Echo any per-job selection, and send per-job captures unasked: the host must read on."""
    return [
        SendMetadata(),
        AnswerSelections(echoes_per_job=True),
        SendDirectory(SIMPLE),
        SendJob(1, (21, 22, 23)),
        SAMPLES,
        SendJob(2**63 + 2**32 + 1, (2**32 - 1, 2**16, 24)),
        SendDirectory(MORE),
        SAMPLES,
    ]
