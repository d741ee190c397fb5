"""Decides, before any work is done, whether a command may write the files that it was given.

A report, a summary or a trace can be made again, so an earlier one is replaced. A file that can't
be made again is replaced only with `--force`.
"""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import check_writable, is_same_file, is_stream

from .folders import files_of

TRANSCRIPT, BASELINE = "a transcript", "a baseline"

_START_SIZE = 64 * 1024
_IRREPLACEABLE = {
    # Every packet's header has a NUL, and no text that we write has one.
    "a capture, or other binary data": rb"\0",
    TRANSCRIPT: rb'"format"\s*:\s*"pipeprof-transcript"',
    "a saved failure": rb'"format"\s*:\s*"pipeprof-failure"',
    BASELINE: rb"(?im)^(\xef\xbb\xbf)?[ \t]*\[?[ \t]*violations[ \t]*[.=\]]",
}
"""The kinds of file that can't be made again, each with a pattern that its start has."""


def check_outputs(
    outputs: Iterable[Path | None],
    inputs: Iterable[Path | None],
    *,
    force: bool,
    baseline: Path | None = None,
) -> None:
    """Raise UsageError unless each output can be written, and writing it would destroy nothing.

    `baseline` is a further output, which is brought up to date if it holds a baseline.
    """
    sources, checked = (
        [file for each in filter(None, inputs) for file in files_of(each)],
        list[Path](),
    )
    for path in filter(None, [*outputs, baseline]):
        check_writable(path)
        if any(is_same_file(path, other) for other in checked) and not path.is_char_device():
            raise UsageError(f"{path} is named for two outputs, and can take only one")
        checked.append(path)
        if force or is_stream(path):
            continue
        if any(is_same_file(path, source) for source in sources):
            raise refusal(f"{path} is also an input of this command")
        contents = irreplaceable_contents(path)
        if contents and (path, contents) != (baseline, BASELINE):
            raise refusal(f"{path} holds {contents}")


def irreplaceable_contents(path: Path) -> str:
    """What a regular file holds, such as `a transcript`, if that can't be made again."""
    if not path.is_file():
        return ""
    try:
        with path.open("rb") as file:
            start = file.read(_START_SIZE)
    except OSError as error:
        raise refusal(f"can't read {path} to see what it holds ({error.strerror})") from None
    return next((kind for kind, pattern in _IRREPLACEABLE.items() if re.search(pattern, start)), "")


def files_of_command(command: Sequence[str]) -> list[Path]:
    """The program, and those of its arguments that name a file. They count as inputs."""
    program = shutil.which(command[0]) if command else None
    words = [program or "", *command[1:], *(word.partition("=")[2] for word in command[1:])]
    return [Path(word) for word in words if os.path.isfile(word)]  # noqa: PTH113 (never raises)


def refusal(reason: str) -> UsageError:
    return UsageError(f"{reason}. Choose another name, or give --force to replace it.")
