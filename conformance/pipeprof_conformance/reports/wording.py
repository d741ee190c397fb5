"""The phrases that several formats of a report share."""

from pipeprof_conformance.judging.report import Finding, Report, Result
from pipeprof_conformance.model.requirements import REQUIREMENTS

_NEEDS = {
    "file": "nothing made it apply",
    "live": "it needs a live test",
    "driven": "it needs --driven",
}


def sentence(text: str) -> str:
    """A message or a note, with a capital and a full stop."""
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")


def place_of(finding: Finding) -> str:
    """Such as `case hang-up, byte 832 from the target`. It may be empty."""
    places = [f"case {finding.case}"] if finding.case else []
    if finding.offset is not None:
        places.append(f"byte {finding.offset} from the {finding.sender}")
    return ", ".join(places)


def why_undecided(result: Result, report: Report) -> str:
    """Why a requirement is inconclusive, or wasn't exercised."""
    if result.note or result.verdict == "inconclusive":
        return result.note or "the run could not decide"
    return _NEEDS[REQUIREMENTS[result.id].needs if report.stream else "file"]


def fails_the_run(result: Result, report: Report) -> bool:
    """Whether this result is enough for exit status 1."""
    if result.baseline:
        return result.baseline == "stale"
    return result.verdict == "violated" and (report.strict or result.level == "MUST")
