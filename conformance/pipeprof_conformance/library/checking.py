"""Judges files."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Unpack

import msgspec

from pipeprof_conformance.judging.inputs import load_transcript
from pipeprof_conformance.judging.joins import refuse_joins
from pipeprof_conformance.judging.judgement import Judgement, Trial
from pipeprof_conformance.judging.report import Report
from pipeprof_conformance.judging.results import report_of
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.model.requirements import Scope
from pipeprof_conformance.support.text import printable
from pipeprof_conformance.target.judge import judge as judge_target

from .options import File, ReportOptions, refuse_unknown
from .provenance import Origin
from .reporting import Reporter, path_of


def check(
    file: File,
    host_file: File | None = None,
    *,
    progress: Callable[[int], None] | None = None,
    hashes: bool = True,
    **options: Unpack[ReportOptions],
) -> Report:
    """Judge a target's capture file or a transcript, as `pipeprof check` does.

    `host_file` is what the host sent in the same session. With that, or with a transcript from
    `watch`, both ends are judged. `progress` is told how many bytes have been decoded.
    Without `hashes`, the report lacks the files' SHA-256, and takes less time.
    Raises UsageError if a file can't be read, or an option is wrong.
    """
    refuse_unknown(options, ReportOptions)
    path, host_path = Path(file), path_of(host_file)
    origin = Origin("check", options)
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
