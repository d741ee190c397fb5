"""The result of a run. `--json` writes exactly this, and every other format is made from it."""

from typing import Any, Literal, TypeAlias

import msgspec

from pipeprof_conformance.model.requirements import Effect, Role, Scope

from .provenance import Provenance
from .reach import Reach

SCHEMA_VERSIONS: dict[Scope, int] = {"target": 1, "host": 1, "both": 2}
"""By a report's role. A reader of schema 1 expects the results of one end only."""

Verdict: TypeAlias = Literal["violated", "inconclusive", "held", "not_exercised"]
VERDICTS: tuple[Verdict, ...] = ("violated", "inconclusive", "held", "not_exercised")

Conformance: TypeAlias = Literal["conforms", "does_not_conform", "partial", "not_offered"]

DiscountReason: TypeAlias = Literal[
    "stall", "overload", "control", "link", "finished", "other_end", "old_dialect"
]


class ExchangeLine(msgspec.Struct, frozen=True):
    """A packet or another event near a finding."""

    sender: Literal["target", "host", "adapter"]
    """`adapter` stands for lines to and from the subject, and for the end of its process."""
    text: str
    offset: int | None = None
    time_ms: float | None = None
    marked: bool = False


class DumpLine(msgspec.Struct, frozen=True):
    """One field of the offending packet."""

    offset: int
    hex: str
    name: str
    value: str
    marked: bool = False


class Finding(msgspec.Struct, frozen=True):
    """One place at which a requirement was broken."""

    message: str
    offset: int | None = None
    """Bytes from the start of the sender's stream."""
    sender: Role = "target"
    connection: int = 0
    case: str = ""
    exchange: tuple[ExchangeLine, ...] = ()
    dump: tuple[DumpLine, ...] = ()
    stderr: str = ""
    """The end of the subject's standard error, if it crashed."""
    steps: tuple[str, ...] = ()
    """The steps that reproduce it, shrunk if the search found it."""
    replay: str = ""
    """The command that performs them again."""
    kind: str = ""
    """The stable name of the way in which it was broken."""
    script: tuple[dict[str, Any], ...] = ()
    """The steps for `replay`, as in a saved failure. A case of the suite's goes by its name."""


class Discount(msgspec.Struct, frozen=True):
    """Breaches in one case that were seen, and don't count against the requirement."""

    reason: DiscountReason
    explanation: str
    """The reason, in words."""
    message: str
    """The first of the breaches."""
    case: str = ""
    count: int = 1


class Tried(msgspec.Struct, frozen=True):
    """How one requirement fared in one case."""

    case: str
    tries: int
    """In how many tries of the case the rule applied."""
    failed_tries: int = 0


class Result(msgspec.Struct, frozen=True):
    """The verdict on one requirement."""

    id: str
    level: Literal["MUST", "SHOULD"]
    verdict: Verdict
    applied: int
    """How often the rule applied."""
    findings: tuple[Finding, ...] = ()
    """The first few findings, with at least one of each kind."""
    violations: int = 0
    """How often it was broken in all."""
    note: str = ""
    """Why it is inconclusive, or wasn't exercised."""
    baseline: Literal["", "known", "stale"] = ""
    """`known` if the baseline lists this violation, `stale` if it lists one that now holds."""
    baseline_reason: str = ""
    tries: int = 0
    """In how many tries of cases and scripts the rule applied."""
    failed_tries: int = 0
    """In how many of those tries it was broken."""
    intermittent: bool = False
    """Whether the same steps broke it in one try, and not in another."""
    discounted: tuple[Discount, ...] = ()
    kinds: tuple[str, ...] = ()
    """The stable name of each way in which it was broken."""
    unconfirmed_kinds: tuple[str, ...] = ()
    """The `kinds` that are silence, lateness or a crash, and didn't recur in a second try."""
    new_kinds: tuple[str, ...] = ()
    """The `kinds` that the baseline's entry for this requirement doesn't list."""
    tried: tuple[Tried, ...] = ()
    """The cases that aimed at it, and the first few others that broke it. `tries` counts them all."""
    effect: Effect | None = None
    """The worst that a violation does to a user. Early releases didn't write it."""
    provoked_by_gatord: bool | None = None
    """Whether what gatord is known to do can bring a target's violation about."""


class Performed(msgspec.Struct, frozen=True):
    """A case that some result names, and what was done in it."""

    case: str
    steps: tuple[str, ...]
    """The first few steps."""
    more_steps: int = 0


class Gap(msgspec.Struct, frozen=True):
    """MUSTs that the run left undecided for one reason. A gap with no MUSTs is about the whole run."""

    requirements: tuple[str, ...]
    reason: str
    remedy: str = ""
    """How to get them decided."""


class Grounds(msgspec.Struct, frozen=True):
    """The evidence for the statement on one conformance class."""

    musts: int
    """How many MUSTs the class has."""
    held: int
    violated: tuple[str, ...] = ()
    missing: tuple[Gap, ...] = ()
    excused: tuple[Gap, ...] = ()
    """The MUSTs about an option that the subject lacks."""


class StreamSummary(msgspec.Struct, frozen=True):
    """The target's dialect, and how many packets and messages of each type it sent."""

    dialect: str
    packets: dict[str, int]
    messages: dict[str, int]


class Coverage(msgspec.Struct, frozen=True):
    """How often one command was seen to be handled in one state of the behaviour model."""

    state: str
    command: str
    count: int


class Report(msgspec.Struct, frozen=True, kw_only=True):
    """The verdicts of one run, with the evidence for each."""

    schema: int = 1
    """1 for a report on one end, and 2 for one on both."""
    statement: dict[str, Conformance] = {}
    """By conformance class: `counters` and `timeline` for a target, and `host` for a host."""
    conditions: tuple[str, ...] = ()
    """The statement's conditions, in sentences: how the run was easier, or what the subject loses."""
    grounds: dict[str, Grounds] = {}
    """The grounds of the statement, by conformance class."""
    run: Provenance | None = None
    """How the report was made. Early releases wrote neither this nor a statement."""
    pipeprof_version: str = ""
    role: Scope = "target"
    """`both` if `requirements` has the results of a target and of its host."""
    subject: str = ""
    """What `--name` gives, or else the file or the command line."""
    software: str = ""
    """The software version in the target's metadata."""
    exit_status: int = 0
    conclusion: str = ""
    """The reason for the exit status, in a sentence."""
    strict: bool = False
    seed: int | None = None
    examples: int = 0
    """How many generated scripts were run."""
    cases: int = 0
    """How many scripted cases were run."""
    stream: StreamSummary | None = None
    requirements: tuple[Result, ...]
    """The violated ones come first, ordered by their effects."""
    replayed: tuple[str, ...] = ()
    """In a replay, the ids of the violations that it looked for again."""
    performed: tuple[Performed, ...] = ()
    coverage: tuple[Coverage, ...] = ()
    reach: Reach | None = None
    """How far a live test went."""
    warnings: tuple[str, ...] = ()
    """What was wrong with a capture folder, of which the rest was judged."""
    problems: tuple[str, ...] = ()
    """The reasons why the run is incomplete."""

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """The verdict on each requirement that wasn't filtered out, by its id."""
        return {result.id: result.verdict for result in self.requirements}

    @property
    def violated(self) -> list[Result]:
        """The results of the violated requirements, the worst first."""
        return [result for result in self.requirements if result.verdict == "violated"]

    def count(self, verdict: Verdict) -> int:
        """How many requirements have this verdict."""
        return sum(result.verdict == verdict for result in self.requirements)
