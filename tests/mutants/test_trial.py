"""The mutation run tells a caught mutant from one that crashes, and from each kind of survivor."""

import subprocess
import sys

from tests.mutants.labels import KINDS, read_labels
from tests.mutants.mutant import Mutant, source_of
from tests.mutants.trial import Baseline
from tests.support import ROOT

EXPECTED = [
    ("session.py", "self.send(wire.ConnectionAck())", "pass", "caught", "H-ACK"),
    ("session.py", "self.outbox.append(", "(", "caught", "H-ACK"),  # By silence, in two tries.
    ("session.py", "self.send(wire.ConnectionAck())", "1 / 0", "crashed", "ZeroDivisionError"),
    ("session.py", "self._has_skipped = False", "self._has_skipped = 0", "survived", "no transcript"),
    ("session.py", "self.send(wire.RequestCounterDirectory())", "pass", "survived", "no script"),
    ("observer.py", "10_000", "20_000", "survived", "transcripts differ"),
]  # fmt: skip


def mutant(file, old, new):
    lines = source_of(f"host/protocol/{file}").splitlines(keepends=True)
    number, line = next(each for each in enumerate(lines, 1) if old in each[1])
    return Mutant(f"host/protocol/{file}", number, line, line.replace(old, new))


def check_outcomes():
    baseline = Baseline("host", 0, ["per-job selection"])
    for file, old, new, kind, detail in EXPECTED:
        outcome = baseline.attempt(mutant(file, old, new))
        assert outcome.kind == kind and detail in outcome.detail, (old, new, outcome)


def test_each_kind_of_outcome():
    """In a process of its own, since forking a test runner's threads isn't safe."""
    code = "from tests.mutants.test_trial import check_outcomes; check_outcomes()"
    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_a_key_has_no_line_number():
    assert mutant("session.py", "self.send(wire.ActivateTimeline())", "pass").key == (
        "host/protocol/session.py: Session.activate_timeline: "
        "self.send(wire.ActivateTimeline()) => pass"
    )


def test_each_label_has_a_kind_and_a_reason():
    assert all(each["kind"] in KINDS and each["reason"] for each in read_labels().values())
