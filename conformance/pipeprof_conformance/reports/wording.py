"""The phrases that several formats of a report share."""

from pipeprof_conformance.judging.reach import Reach
from pipeprof_conformance.judging.report import Discount, Finding, Report, Result
from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_conformance.model.conformance import effect_in_words
from pipeprof_conformance.model.requirements import REQUIREMENTS
from pipeprof_conformance.support.text import plural, seconds

_PAIRS_SHOWN = 3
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
    if finding.connection:  # The first connection goes without saying.
        places.append(f"connection {finding.connection + 1}")
    if finding.offset is not None:
        places.append(f"byte {finding.offset} from the {finding.sender}")
    return ", ".join(places)


def effect_in(result: Result) -> str:
    requirement = REQUIREMENTS[result.id]
    return effect_in_words(result.effect or requirement.effect, requirement)


def how_far(reach: Reach) -> list[str]:
    """Sentences on how far a test went, and on what it didn't meet."""

    def duration(ms: int) -> str:
        return seconds(ms * MILLISECOND)

    magnitudes = (
        (reach.life_ms, f"{duration(reach.life_ms)} of life"),
        (reach.silence_ms, f"{duration(reach.silence_ms)} of silence"),
        (
            reach.pause_in_a_packet_ms,
            f"a pause of {duration(reach.pause_in_a_packet_ms)} inside a packet",
        ),
        (reach.unread_ms, f"{duration(reach.unread_ms)} of not being read"),
        (reach.period_ms, f"a period of {duration(reach.period_ms)}"),
        (reach.execution_ms, f"an execution of {duration(reach.execution_ms)}"),
        (
            reach.bytes,
            f"{reach.bytes / 2**20:.1f} MiB" if reach.bytes >> 17 else plural(reach.bytes, "byte"),
        ),
        (reach.guids, plural(reach.guids, "GUID")),
        (reach.samples, plural(reach.samples, "sample")),
        (reach.commands, plural(reach.commands, "command")),
        (reach.networks, plural(reach.networks, "network")),
        (reach.early_links, f"{plural(reach.early_links, 'link')} ahead of their declarations"),
        (reach.connections_in_turn > 1, f"{reach.connections_in_turn:,} connections in turn"),
        (reach.connections_at_once > 1, f"{reach.connections_at_once:,} connections at once"),
    )
    tried = [text for is_tried, text in magnitudes if is_tried]
    most = f"On one instance it went as far as {_listed(tried)}."
    total = reach.pairs_met + len(reach.pairs_not_met)
    share = f"{reach.pairs_met} of the {total}" if reach.pairs_not_met else f"all {total}"
    example = "such as a hang-up while half a packet is sent"
    pairs = f"It tried {share} ways in which two things can come together, {example}."
    rest = [f"{b} with {a}" for a, b in reach.pairs_not_met if not {a, b} & {*reach.never_met}]
    untried = [*reach.never_met, *rest[:_PAIRS_SHOWN]]
    untried += [plural(len(rest) - _PAIRS_SHOWN, "other pair")] * (len(rest) > _PAIRS_SHOWN)
    return [most, pairs, *[f"It didn't try {_listed(untried, 'or')}."] * bool(untried)]


def _listed(items: list[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]])) or "nothing"


def why_undecided(result: Result, report: Report) -> str:
    """Why a requirement is inconclusive, or wasn't exercised."""
    if result.note or result.verdict == "inconclusive":
        return result.note or "the run could not decide"
    return _NEEDS[REQUIREMENTS[result.id].needs if report.stream else "file"]


def how_often(result: Result) -> str:
    """Such as `broken 4 times, in 3 of 41 tries`. A file is a single try, which goes unsaid."""
    times = f"broken {plural(result.violations, 'time')}"
    tries = f", in {result.failed_tries} of {result.tries:,} tries" if result.tries > 1 else ""
    failing = [each for each in result.tried if each.failed_tries]
    if len(failing) == 1 and 1 < failing[0].failed_tries == result.failed_tries < result.tries:
        tries = f", in {result.failed_tries} of {failing[0].tries:,} tries of {failing[0].case}"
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
