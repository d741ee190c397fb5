"""Applies `--save-transcripts`: a folder holds the transcripts of one run."""

import re
from pathlib import Path

from pipeprof_conformance.judging.outputs import TRANSCRIPT, irreplaceable_contents, refusal
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.support.files import make_folder, remove_files


class TranscriptFolder:
    def __init__(self, folder: Path, *, force: bool) -> None:
        """Raises UsageError if the folder has an earlier run's transcripts, unless `force`."""
        make_folder(folder)
        self._folder, self._saved = folder, 0
        numbered = sorted(folder.glob("[0-9][0-9][0-9]*-*.jsonl"))
        self._earlier = [each for each in numbered if irreplaceable_contents(each) == TRANSCRIPT]
        if self._earlier and not force:
            raise refusal(f"{folder} holds an earlier run, such as {self._earlier[0].name}")

    def save(self, transcript: Transcript) -> None:
        """The first transcript to be saved removes the earlier run's. Raises UsageError."""
        earlier, self._earlier = self._earlier, []
        remove_files(earlier)
        self._saved += 1
        name = re.sub(r"[^\w-]", "_", transcript.setting.case)[:80]
        transcript.save(self._folder / f"{self._saved:03}-{name}.jsonl")
