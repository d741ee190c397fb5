"""What a subject sent and printed in a user's own case."""

from contextlib import suppress

from pipeprof_conformance.judging.report import Report
from pipeprof_conformance.judging.transcript import Said, Transcript
from pipeprof_conformance.support.text import quoted
from pipeprof_conformance.tools.decoding.entries import entries_in
from pipeprof_ref import wire


class Received:
    """What came back in the first try of a case. It is empty if the subject couldn't be started."""

    def __init__(self, report: Report, transcript: Transcript | None) -> None:
        self.report = report
        self.packets: list[wire.Packet] = []
        """The subject's well-formed packets, as classes of `pipeprof_ref.wire`."""
        self.lines = [each.line for each in transcript.all_of(Said)] if transcript else []
        """The lines that a driven subject printed."""
        for entry in entries_in(transcript) if transcript else ():
            if entry.frame and entry.sender == report.role:
                with suppress(wire.ProtocolError):  # The report has it.
                    self.packets.append(wire.decode(entry.frame, entry.directory))

    def samples(self, counter: str | int) -> list[int]:
        """The values in the periodic samples of a uid, or of all uids of the counter of this name.

        Raises LookupError if the target hasn't declared it.
        """
        directories = (e for e in self.packets if isinstance(e, wire.CounterDirectory))
        names = {uid: e.name for each in directories for e in each.counters for uid in e.uids}
        if not (uids := {uid for uid, name in names.items() if counter in (uid, name)}):
            declared = ", ".join(map(quoted, dict.fromkeys(names.values()))) or "none"
            raise LookupError(f"the target has no counter {counter!r}. It declared {declared}.")
        captures = (e for e in self.packets if isinstance(e, wire.PeriodicCounterCapture))
        return [value for each in captures for uid, value in each.samples if uid in uids]

    def total(self, counter: str | int) -> int:
        """The sum of those samples, which for a delta counter is all that it has counted."""
        return sum(self.samples(counter))
