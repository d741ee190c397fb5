"""What a rule can observe about its requirement: it held, it was broken, or it is undecided.

Rules only report. `policy.py` decides what the observations of a run amount to.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from pipeprof_conformance.model.requirements import Role

MAX_FINDINGS = 5
"""How many breaches of one requirement are shown in full. The rest are only counted."""

CRASH = "crash"
"""The symptom of a subject that died, or hung up unasked."""

NO_REPLY = "no-reply"
"""The kind of breach for a lost or late reply. Only a longer wait could tell the two apart."""

DATA_LOST = "data-lost"
"""The kind of breach for all that an overload loses, since chance decides which packets are lost."""

OtherCause: TypeAlias = Literal["", "link", "finished", "other_end", "stall"]
"""An innocent cause that would look the same as a breach: a dropped link, a host whose work is done,
something that the other end did, or a delay of `watch`'s own."""


@dataclass(frozen=True)
class Held:
    """The requirement applied this many `times`, and was met."""

    times: int = 1


@dataclass(frozen=True)
class Breach:
    """The requirement was broken here."""

    message: str
    offset: int | None = None
    """The offset of the breach in the sender's stream."""
    sender: Role | None = None
    """The end whose stream `offset` refers to. By default, the subject."""
    position: int | None = None
    """The offending byte, where that is more exact than `offset`."""
    window: tuple[int, int] | None = None
    """For silence or lateness: the times between which something failed to happen."""
    is_missing: bool = False
    """Whether the bytes show that something was left out, as an overloaded target might do."""
    is_provoked: bool = False
    """Whether the breach is charged to a stressor, which a control has yet to confirm as its cause."""
    stressor: str = ""
    """If a MUST is charged with a SHOULD's failure too: that SHOULD, for finding the control."""
    symptom: str = ""
    """The failure, whatever caused it: CRASH, or the requirement that it breaks with no stressor.
    Empty if that is the charged requirement."""
    other_cause: OtherCause = ""
    stderr: str = ""
    times: int = 1
    """How many breaches this stands for: itself, and any later ones of the same kind."""
    kind: str = field(kw_only=True)
    """The way in which the requirement was broken, such as `repeated-in-echo`.

    Users' baselines hold these names, so none is ever changed. A name tells nothing of the case,
    the values or the timing: one bug has the same name however it is reached.
    """

    def beyond(self, should: str) -> "Breach":
        """A copy of this breach of a SHOULD, to charge to a MUST that the same failure breaks."""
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
    """Something was due, but not yet late, when the transcript ended. A longer wait would decide."""

    reason: str


@dataclass(frozen=True)
class NotApplicable:
    """The requirement didn't apply, for a reason that the user should know."""

    reason: str


Observation: TypeAlias = Held | Breach | Undecided | Pending | NotApplicable
Observations: TypeAlias = Iterator[Observation]


def kind_name(*words: object) -> str:
    """Join words into a kind of breach. Use the specification's terms, never a peer's text."""
    return "-".join(map(str, words)).lower().replace("_", "-").replace(" ", "-")


def check(is_right: object, message: str, offset: int | None = None, *, kind: str) -> Held | Breach:
    """Held if `is_right`, and otherwise a breach with this message."""
    return Held() if is_right else Breach(message, offset, kind=kind)


def check_packet(problems: Mapping[str, str], offset: int) -> Observations:
    """A breach for each of a packet's `problems`, which map kinds to messages. Held if it has none."""
    yield Held(not problems)
    yield from (Breach(message, offset, kind=kind) for kind, message in problems.items())


def check_all(total: int, wrong: Collection[Any], breach: Callable[[Any], Breach]) -> Observations:
    """Of `total` items, the `wrong` ones are breaches of one kind. The first few are described."""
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
