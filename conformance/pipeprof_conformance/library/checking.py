"""Judges files."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Unpack

import msgspec

from pipeprof_conformance.judging.apc import Apc, read_apc
from pipeprof_conformance.judging.folders import files_of, folder_of
from pipeprof_conformance.judging.inputs import load_transcript
from pipeprof_conformance.judging.joins import refuse_joins
from pipeprof_conformance.judging.judgement import Judgement, Trial
from pipeprof_conformance.judging.observations import NotApplicable
from pipeprof_conformance.judging.report import Report, StreamSummary
from pipeprof_conformance.judging.results import report_of
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.model.requirements import Scope, requirement_ids
from pipeprof_conformance.support.text import printable
from pipeprof_conformance.target.judge import judge as judge_target

from .options import File, ReportOptions, refuse_unknown
from .provenance import Origin
from .reporting import Reporter, path_of

_KEPT_OF_THE_METADATA = (
    "T-DIALECT",
    "T-META-MAGIC",
    "T-META-VERSION",
    "T-META-LAYOUT",
    "T-META-ENTRIES",
)
_NOT_KEPT = NotApplicable(
    "an .apc folder keeps only a target's metadata and timeline as they were sent"
)


def check(
    file: File,
    host_file: File | None = None,
    *,
    progress: Callable[[int], None] | None = None,
    hashes: bool = True,
    **options: Unpack[ReportOptions],
) -> Report:
    """Judge a target's capture file, a transcript or an `.apc` folder, as `pipeprof check` does.

    `host_file` is what the host sent in the same session. With that, or with a transcript from
    `watch`, both ends are judged. `progress` is told how many bytes have been decoded.
    Without `hashes`, the report lacks the files' SHA-256, and takes less time.
    Raises UsageError if a file can't be read, or an option is wrong.
    """
    refuse_unknown(options, ReportOptions)
    path, host_path = Path(file), path_of(host_file)
    origin = Origin("check", options)
    if (folder := folder_of(path)) and not host_path:
        reporter = Reporter(options, "target", path, origin=origin)
        origin.add_files(files_of(path) if hashes else ())
        return reporter.finish(_report_on_folder(read_apc(folder), reporter.selected, str(file)))
    transcript = load_transcript(path, host_path)
    if hashes:
        origin.add_judged(transcript, path, host_path)
    setting = transcript.setting
    role: Scope = "both" if host_path or setting.relayed else setting.role
    reporter = Reporter(options, role, path, host_path, origin=origin)
    # A capture may hold several recordings, unlike a live connection.
    vet = None if setting.timed else partial(refuse_joins, path=path)
    if role == "both":
        from .both_ends import judge_both

        judgements = judge_both(transcript, progress, vet)
    elif role == "target":
        judgements = [judge_target(transcript, progress, vet)]
    else:
        judgements = [judge(transcript)]
    return reporter.finish(report_on(judgements, role, reporter.selected, str(file)))


def _report_on_folder(apc: Apc, selected: Collection[str], subject: str) -> Report:
    """Each connection is judged by itself. Only a requirement about what gatord keeps can hold."""
    transcripts = [Transcript.of_capture(data, number=n) for n, data in enumerate(apc.streams)]
    judgements = [*map(judge_target, transcripts)] or [Judgement(Transcript.of_capture(b""))]
    for judgement in judgements:
        for id_ in requirement_ids("target"):
            if not (id_.startswith("T-TL-") or id_ in _KEPT_OF_THE_METADATA):
                del judgement.held[id_]
                judgement.remarks[id_] = [_NOT_KEPT]
    report = report_on(judgements, "target", selected, subject)
    streams = [each.stream for each in judgements if each.stream]
    totals = (
        sum(map(Counter, counts), Counter[str]())
        for counts in ([e.packets for e in streams], [e.messages for e in streams])
    )
    stream = StreamSummary(streams[0].dialect, *map(dict, totals)) if streams else None
    return msgspec.structs.replace(
        report, stream=stream, warnings=tuple(map(printable, apc.warnings))
    )


def report_on(
    judgements: Sequence[Judgement], role: Scope, selected: Collection[str], subject: str
) -> Report:
    """The report on judgements of recorded bytes, which can't be tried again."""
    report = report_of(list(map(Trial.of, judgements)), role, selected, is_live=False)
    return msgspec.structs.replace(report, subject=printable(subject), stream=judgements[0].stream)


def judge(transcript: Transcript, progress: Callable[[int], None] | None = None) -> Judgement:
    """All that the rules for its role observe in a transcript."""
    if transcript.setting.role == "target":
        return judge_target(transcript, progress)
    from pipeprof_conformance.host.judge import judge as judge_host  # A capture doesn't need it.

    return judge_host(transcript)
