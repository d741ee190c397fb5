"""The judge: a pure function from a transcript to how each requirement fared.

It runs on the behaviour model and the wire format, and knows neither reference end.
"""

from collections.abc import Callable

from pipeprof_conformance.judging.tally import MAX_FINDINGS, Judgement, Tally
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.target.judge import judge_target

__all__ = ["MAX_FINDINGS", "Judgement", "Tally", "judge"]


def judge(transcript: Transcript, progress: Callable[[int], None] | None = None) -> Judgement:
    """`progress` is told how many of the target's bytes have been decoded."""
    if transcript.setting.role == "host":
        from pipeprof_conformance.host.judge import (
            judge_host,  # Checking a capture file doesn't wait for it to load.
        )

        return judge_host(transcript)
    return judge_target(transcript, progress)
