"""The suite inside pytest: a test for each requirement, and a fixture for cases of your own.

pytest imports this file in every project on the machine. So it has no hooks, and loads the suite
only when a test uses it.
"""

import fcntl
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pytest

import pipeprof_conformance as suite

if TYPE_CHECKING:
    from pipeprof_conformance.library.live import Command

_WHOLE_RUN = "run"


class Pipeprof:
    """Makes live runs, one at a time across xdist's workers, since they can share an address."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._reports: dict[str, suite.Report] = {}

    def run_case(
        self, case: "suite.Case", command: "Command" = None, **options: Any
    ) -> "suite.Received":
        """As the library's `run_case`. The test fails unless the report's exit status is 0."""
        with self._taking_turns():
            received = suite.run_case(case, command, **options)
        for name in (_WHOLE_RUN, *received.report.verdicts):
            _apply_outcome(received.report, name, may_skip=False)
        return received

    def report_of(self, name: str, run: Callable[[], "suite.Report"]) -> "suite.Report":
        """The report of the run with this name, which only the first worker to ask for it makes."""
        import msgspec

        if name not in self._reports:
            path = self._folder / f"pipeprof-{hashlib.sha256(name.encode()).hexdigest()}.json"
            with self._taking_turns():
                if not path.exists():
                    path.write_bytes(msgspec.json.encode(run()))
                self._reports[name] = msgspec.json.decode(path.read_bytes(), type=suite.Report)
        return self._reports[name]

    @contextmanager
    def _taking_turns(self) -> Iterator[None]:
        with (self._folder / "pipeprof.lock").open("w") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            yield


@pytest.fixture(scope="session")
def pipeprof(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Pipeprof:
    """Runs cases of your own, with `pipeprof.run_case(case, command)`."""
    own = tmp_path_factory.getbasetemp()
    return Pipeprof(own.parent if hasattr(request.config, "workerinput") else own)


def requirement_tests(
    role: Literal["target", "host"], command: "Command" = None, **options: Any
) -> Callable[..., None]:
    """A test with one case for each requirement, all from one run. Give it a name such as `test_target`.

    The arguments are those of `run_target` or `run_host`. The last case, `run`, fails if the run as
    a whole has no verdict.
    """
    from pipeprof_conformance.library.options import selected_by

    if role not in ("target", "host"):
        raise suite.UsageError(f'the role is "target" or "host", not {role!r}')
    selected = selected_by(options, role)
    ids = [each for each in suite.requirement_ids(role) if each in selected]

    @pytest.mark.parametrize("requirement", [*ids, _WHOLE_RUN])
    def test(requirement: str, pipeprof: Pipeprof, request: pytest.FixtureRequest) -> None:
        run = suite.run_target if role == "target" else suite.run_host
        name = f"{request.node.parent.nodeid}::{request.node.originalname}"
        report = pipeprof.report_of(name, lambda: run(command, **options))
        _apply_outcome(report, requirement, may_skip=True)

    return test


def _apply_outcome(report: "suite.Report", name: str, *, may_skip: bool) -> None:
    """Fail as the command would. A violation that doesn't fail it is an expected failure."""
    from pipeprof_conformance.reports.outcomes import outcome_of, outcome_of_the_run
    from pipeprof_conformance.support.text import printable_lines

    __tracebackhide__ = True
    result = next((each for each in report.requirements if each.id == name), None)
    if not (outcome := outcome_of(result, report) if result else outcome_of_the_run(report)):
        return
    message = printable_lines(f"{name}: {outcome.message}")
    if outcome.kind != "skipped":
        pytest.fail(printable_lines("\n".join([message, *outcome.details])), pytrace=False)
    if may_skip:
        (pytest.xfail if result and result.verdict == "violated" else pytest.skip)(message)
