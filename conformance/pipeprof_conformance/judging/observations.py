"""What a rule can observe about its requirement: it held, it was broken, or this can't tell.

Rules only report. `policy.py` decides what the observations of a run amount to.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from pipeprof_conformance.model.requirements import Role

MAX_FINDINGS = 5
"""Breaches of one requirement that are shown in full. The rest are only counted."""

CRASH = "crash"
"""The symptom of a subject that died, or hung up unasked."""

NO_REPLY = "no-reply"
"""The kind of breach of a reply that is lost or late. Only our patience tells those apart."""

DATA_LOST = "data-lost"
"""The kind of breach of whatever an overload spoils, since chance decides which packets those are."""

OtherCause: TypeAlias = Literal["", "link", "finished", "other_end", "stall"]
"""An innocent cause that would look the same as a breach: a dropped link, a host whose work is done,
something that the other end did, or a delay of `watch`'s own."""


@dataclass(frozen=True)
class Held:
    """The requirement applied so many times, and was met."""

    times: int = 1


@dataclass(frozen=True)
class Breach:
    """The requirement was broken here."""

    message: str
    offset: int | None = None
    """The place in the sender's stream."""
    sender: Role | None = None
    """Whose stream that is. By default, the subject's."""
    position: int | None = None
    """The offending byte, where that is more exact than `offset`."""
    window: tuple[int, int] | None = None
    """For silence or lateness: the times between which something failed to happen."""
    is_missing: bool = False
    """Whether the bytes show that something was left out, as an overloaded target might do."""
    is_provoked: bool = False
    """Whether the requirement is that of a stressor, which is only suspected of being the cause."""
    stressor: str = ""
    """The SHOULD whose stressor or case it came with, if a MUST is charged for the same failure."""
    symptom: str = ""
    """What went wrong, whatever caused it: CRASH, or the requirement that it breaks unprovoked.
    Empty if that is the requirement itself."""
    other_cause: OtherCause = ""
    stderr: str = ""
    times: int = 1
    """More than 1 if it also stands for later breaches of the same kind."""
    kind: str = field(kw_only=True)
    """The way in which the requirement was broken, such as `repeated-in-echo`.

    Users' baselines hold these names, so none is ever changed. A name tells nothing of the case,
    the values or the timing: one bug has the same name however it is reached.
    """

    def beyond(self, should: str) -> "Breach":
        """This breach of a SHOULD, as one of a MUST that the SHOULD doesn't excuse."""
        return replace(
            self, message=f"{self.message}, which violates {should} too", stressor=should
        )


@dataclass(frozen=True)
class Undecided:
    """The requirement may have applied, and another fault hides the answer."""

    reason: str
    is_firm: bool = False
    """Whether the doubt stands even if the requirement holds in other cases."""


@dataclass(frozen=True)
class Pending:
    """Something was due, and not yet late, when the transcript ended. Listening on would tell."""

    reason: str


@dataclass(frozen=True)
class NotApplicable:
    """Why the requirement didn't apply."""

    reason: str


Observation: TypeAlias = Held | Breach | Undecided | Pending | NotApplicable
Observations: TypeAlias = Iterator[Observation]


def kind_name(*words: object) -> str:
    """A kind of breach that is made of the specification's own terms, never of a peer's text."""
    return "-".join(map(str, words)).lower().replace("_", "-").replace(" ", "-")


def check(is_right: object, message: str, offset: int | None = None, *, kind: str) -> Held | Breach:
    """Held, or else a breach with this message."""
    return Held() if is_right else Breach(message, offset, kind=kind)


def check_packet(problems: Mapping[str, str], offset: int) -> Observations:
    """Held, or else a breach for each of a packet's problems, which are messages by their kind."""
    yield Held(not problems)
    yield from (Breach(message, offset, kind=kind) for kind, message in problems.items())


def check_all(total: int, wrong: Collection[Any], breach: Callable[[Any], Breach]) -> Observations:
    """Of `total` things, these are `wrong`, all in one way: only the first few are described."""
    yield Held(max(total - len(wrong), 0))
    if described := [breach(each) for each in islice(wrong, MAX_FINDINGS)]:
        yield from described[:-1]
        yield replace(described[-1], times=len(wrong) - len(described) + 1)


_Rule = TypeVar("_Rule")


class Rules(list[tuple[str, _Rule]], Generic[_Rule]):
    """The rules of one role, each with the id of its requirement."""

    def declare(self, requirement: str) -> Callable[[_Rule], _Rule]:
        """A decorator that makes a function a rule for this requirement."""

        def register(rule: _Rule) -> _Rule:
            self.append((requirement, rule))
            return rule

        return register
