"""Reads a JSON report, which may come from another release."""

from pathlib import Path

import msgspec

from pipeprof_conformance.judging.report import SCHEMA_VERSIONS, Report
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import read_text


class _Versioned(msgspec.Struct):
    schema: int
    role: str = ""


def load_report(path: Path) -> Report:
    return parse_report(read_text(path), path)


def parse_report(text: str, path: Path) -> Report:
    try:
        head = msgspec.json.decode(text, type=_Versioned)
        if head.schema > (newest := SCHEMA_VERSIONS["both" if head.role == "both" else "target"]):
            raise UsageError(
                f"{path} has schema {head.schema}, and this release reads such a report up to "
                f"schema {newest}. Upgrade pipeprof-ref."
            )
        return msgspec.json.decode(text, type=Report)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UsageError(
            f"{path} is no report: {error}.\n`check`, `test` and `replay` write one with --json FILE."
        ) from None


def is_report(text: str) -> bool:
    """Whether the text is JSON with a report's `schema`, whatever else is in it."""
    try:
        msgspec.json.decode(text, type=_Versioned)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True
