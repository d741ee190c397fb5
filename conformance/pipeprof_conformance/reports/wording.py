"""The phrases that several formats of a report share."""

from pipeprof_conformance.judging.report import Discount, Finding, Report, Result
from pipeprof_conformance.model.requirements import REQUIREMENTS
from pipeprof_conformance.support.text import plural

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


def how_often(result: Result) -> str:
    """Such as `broken 4 times, in 3 of 41 tries`. A file is a single try, which goes unsaid."""
    times = f"broken {plural(result.violations, 'time')}"
    tries = f", in {result.failed_tries} of {result.tries:,} tries" if result.tries > 1 else ""
    return times + tries


def against_baseline(result: Result) -> str:
    """A sentence on the kinds of breach that the baseline's entry doesn't list, if there are any."""
    if not result.new_kinds:
        return ""
    kinds = ", ".join(result.new_kinds)
    if result.baseline == "known":
        return f"It was also broken in a new way, but only once, which fails nothing: {kinds}."
    return f"The baseline lists it, but not broken in this way: {kinds}."


def discounted(discount: Discount) -> str:
    """A discount in words: the breaches, their case, and why they don't count."""
    where = f" in case {discount.case}" if discount.case else ""
    breaches = plural(discount.count, "breach", "breaches")
    return f"{breaches}{where}, because {discount.explanation}: {discount.message}"


def fails_the_run(result: Result, report: Report) -> bool:
    """Whether this result is enough for exit status 1."""
    if result.baseline:
        return result.baseline == "stale"
    return result.verdict == "violated" and (report.strict or result.level == "MUST")
