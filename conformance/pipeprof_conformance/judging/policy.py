"""The verdict policy: the only code that turns observations into verdicts, or discounts a breach.

    Wrong bytes, once                                  violated
    Silence, lateness or a crash that comes again      violated, with how often
    The same once, and not in further tries            inconclusive
    Silence or lateness while the machine stalled      discounted, and the case is repeated
    Something missing under an overload that failed    discounted: the overload takes the blame
    A failure that also comes without its stressor     discounted: the control takes the blame

Each discount has a named reason, and the report lists them all. The policy also says which try
it needs next, so that a run gathers enough evidence and no more.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from pipeprof_conformance.model.requirements import is_beyond_old_dialects
from pipeprof_conformance.model.thresholds import (
    CONTROLS_PER_TRY,
    FURTHER_TRIES,
    LONG_STALL,
    MAX_REPEATS,
    MAX_TRIES_AFTER_STALL,
    SHARE_STALLED,
    STALL_BEFORE_A_CRASH,
    TRIES_FOR_ALWAYS,
)
from pipeprof_conformance.support.text import plural, seconds

from .judgement import NO_REQUIREMENT, Charge, Judgement, Trial
from .observations import CRASH, Breach, NotApplicable, Pending, Undecided
from .report import DiscountReason, Verdict
from .transcript import Stalled

_MASKED_BY_A_BRIDGE = {
    "T-READ-SPLIT": "a bridge can join split writes",
    "T-HANGUP-HALF": "a bridge can hide a half-close",
    "T-SLOW-HOST": "a bridge's buffers can hide the pause",
    "H-READ-SPLIT": "a bridge can join split writes",
    "H-WHOLE-WRITE": "a bridge can join split writes",
    "H-DRAIN": "a bridge's buffers can hide that the host stopped reading",
}
_OTHER_CAUSES = {
    "link": "the link to the subject may have dropped",
    "finished": "the host may have finished its work",
    "other_end": "the other end broke a MUST or stopped reading, which can explain it",
    "stall": "pipeprof watch or the machine was too slow",
}
_OLD_DIALECT = "it doesn't apply to an old dialect"


@dataclass(eq=False)
class Ruling:
    """The policy's decision on one breach: it stands, unless there is a `reason` to discount it."""

    trial: Trial
    judgement: Judgement
    charge: Charge
    reason: DiscountReason | None = None
    explanation: str = ""

    @property
    def requirement(self) -> str:
        return self.charge.requirement

    @property
    def breach(self) -> Breach:
        return self.charge.breach

    @property
    def stressor(self) -> str:
        """The requirement whose stressor the control for this breach leaves out."""
        return self.breach.stressor or self.requirement

    @property
    def symptom(self) -> str:
        return self.breach.symptom or self.requirement

    @property
    def is_shown_by_bytes(self) -> bool:
        """Whether the bytes alone show the breach, so that one occurrence is enough."""
        return not (self.breach.window or self.breach.symptom == CRASH)


class NextTry(NamedTuple):
    """Try a trial's script again: as it is, or as a control `without` this stressor."""

    trial: Trial
    without: str = ""


class Policy:
    """The verdicts on the evidence so far. Only in a live run can anything be tried again."""

    def __init__(self, trials: Sequence[Trial], *, is_live: bool) -> None:
        self._trials, self._is_live = trials, is_live
        repeats = sum(max(len(each.tries) - each.planned_tries, 0) for each in trials)
        self._is_out_of_repeats = repeats >= MAX_REPEATS
        self._is_old_dialect = any("T-DIALECT" in each.broken for t in trials for each in t.tries)
        self.rulings = [
            ruling for t in trials for each in t.tries for ruling in self._rule_on_try(t, each)
        ]
        self._of_trial: defaultdict[Trial, list[Ruling]] = defaultdict(list)
        # The provoked breaches of one script, requirement and symptom are discounted together.
        alike: defaultdict[tuple[Trial, str, str], list[Ruling]] = defaultdict(list)
        for each in self.rulings:
            self._of_trial[each.trial].append(each)
            if each.breach.is_provoked and not each.reason:
                alike[each.trial, each.requirement, each.symptom].append(each)
        self._erratic = self._erratic_symptoms()
        self._unprovoked = {
            e.requirement for e in self.rulings if not (e.reason or e.breach.is_provoked)
        }
        blameless = [e for e in alike.values() if self._fails_without_stressor(e[0])]
        for ruling in chain.from_iterable(blameless):
            ruling.reason = "control"
            ruling.explanation = "the subject also fails in this way without that stressor"
        self.standing: defaultdict[str, list[Ruling]] = defaultdict(list)
        """By requirement, the breaches that aren't discounted."""
        self._rulings_on: defaultdict[Judgement, list[Ruling]] = defaultdict(list)
        for ruling in self.rulings:
            self._rulings_on[ruling.judgement].append(ruling)
            if not ruling.reason:
                self.standing[ruling.requirement].append(ruling)

    # Discounts.

    def _rule_on_try(self, trial: Trial, judgement: Judgement) -> list[Ruling]:
        rulings = [Ruling(trial, judgement, charge) for charge in judgement.charges]
        for each in rulings:
            if self._is_old_dialect and is_beyond_old_dialects(each.requirement):
                each.reason, each.explanation = "old_dialect", _OLD_DIALECT
            elif cause := each.breach.other_cause:
                each.reason, each.explanation = cause, _OTHER_CAUSES[cause]
            elif stall := _stall_during(each.breach, judgement):
                each.reason, each.explanation = "stall", f"the machine stalled for {seconds(stall)}"
        failed = (each for each in rulings if each.requirement in judgement.overloads)
        if overload := min(failed, key=lambda each: bool(each.reason), default=None):
            for each in rulings:
                is_loss = each.breach.is_missing or not each.is_shown_by_bytes
                is_excused = is_loss and each.requirement not in (overload.requirement, "T-SURVIVE")
                if is_excused and not each.reason:
                    each.reason = overload.reason or "overload"
                    each.explanation = (
                        overload.explanation or f"it is charged to {overload.requirement} alone"
                    )
        return rulings

    def _erratic_symptoms(self) -> set[str]:
        """The symptoms that come with no stressor, in one try of a script and not in another."""
        unprovoked = defaultdict(list)
        for each in self.rulings:
            if not (each.reason or each.breach.is_provoked):
                unprovoked[each.symptom].append(each)
        return {symptom for symptom, rulings in unprovoked.items() if is_intermittent(rulings)}

    def _fails_without_stressor(self, ruling: Ruling) -> bool:
        """Whether the subject fails in the same way without the stressor, which clears the stressor.

        If the subject fails now and then anyway, a stressor is still to blame for failing it
        every time.
        """
        if ruling.trial.script.is_generated and self._has_an_ordinary_cause(ruling):
            return True
        in_control = self._in_control(ruling)
        if in_control and not is_intermittent(in_control):
            return True
        is_unreliable = bool(in_control) or ruling.symptom in self._erratic
        return is_unreliable and is_intermittent(self._same_in_trial(ruling))

    def _has_an_ordinary_cause(self, ruling: Ruling) -> bool:
        """Whether something is missing that the subject also leaves out with no stressor at all.

        A generated script does so much that one control can miss the cause.
        """
        losses = {each.requirement for each in ruling.judgement.charges if each.breach.is_missing}
        return ruling.breach.is_missing and bool(
            {ruling.symptom, *losses} & self._unprovoked - {ruling.requirement}
        )

    def _same_in_trial(self, ruling: Ruling) -> list[Ruling]:
        """The breaches of the same requirement in all tries of the same script."""
        return [e for e in self._of_trial[ruling.trial] if e.requirement == ruling.requirement]

    def _in_control(self, ruling: Ruling) -> list[Ruling]:
        """The breaches with the same symptom in the script without the stressor."""
        control = ruling.trial.controls.get(ruling.stressor)
        return [
            each
            for each in (self._of_trial[control] if control else ())
            if each.reason in (None, "control")
            and each.symptom == ruling.symptom
            and each.stressor != ruling.stressor
        ]

    # Verdicts.

    def is_violated(self, requirement: str) -> bool:
        rulings = self.standing[requirement]
        if not self._is_live or any(map(self._needs_no_repeat, rulings)):
            return bool(rulings)  # A file can't be tried again.
        if self._has_recurred(requirement):
            alike = {(e.trial, e.symptom, e.breach.is_provoked): e for e in rulings}
            return any(self._controls_owed(each) <= 0 for each in alike.values())
        return any(map(self._is_unrepeatable_crash, rulings))

    def _needs_no_repeat(self, ruling: Ruling) -> bool:
        """Whether one breach is a violation: wrong bytes are, unless their control can't be run."""
        lacks_control = self._is_out_of_repeats and self._controls_owed(ruling) > 0
        return ruling.is_shown_by_bytes and not lacks_control

    def _is_unrepeatable_crash(self, ruling: Ruling) -> bool:
        """Whether a crash wasn't tried again only because the subject couldn't be restarted."""
        is_single = len(ruling.trial.tries) == 1 and not self._is_out_of_repeats
        return ruling.symptom == CRASH and is_single

    def unconfirmed_kinds(self, requirement: str) -> set[str]:
        """The kinds of breach that came in only one try, and need a second to count as a violation."""
        rulings = self.standing[requirement] if self._is_live else []
        sure = {
            e.breach.kind for e in rulings if e.is_shown_by_bytes or self._is_unrepeatable_crash(e)
        }
        return {kind for kind, tries in _tries_by_kind(rulings).items() if tries == 1} - sure

    def _has_recurred(self, requirement: str) -> bool:
        return _failed_tries(self.standing[requirement]).total() > 1

    def _controls_owed(self, ruling: Ruling) -> int:
        """How many more tries of the control are needed before the stressor can be blamed."""
        trial = ruling.trial
        if not ruling.breach.is_provoked or trial.controls.get(ruling.stressor, trial) is None:
            return 0
        if self._in_control(ruling):  # The control failed too, so no more controls are needed.
            return 0
        needed = 1
        if is_intermittent(self._same_in_trial(ruling)):
            needed = max(FURTHER_TRIES, CONTROLS_PER_TRY * len(trial.tries))
        control = trial.controls.get(ruling.stressor)
        return needed - (len(control.tries) if control else 0)

    @property
    def violated(self) -> set[str]:
        return set(filter(self.is_violated, list(self.standing))) - {NO_REQUIREMENT}

    @property
    def always_violated(self) -> set[str]:
        """The requirements that were broken in every try of each script that broke them."""
        return {
            requirement
            for requirement, rulings in self.standing.items()
            if not is_intermittent(rulings)
            and any(len(each.trial.tries) >= _tries_for_always(each) for each in rulings)
        }

    def verdict(self, requirement: str) -> tuple[Verdict, str]:
        """The verdict, and why it is inconclusive or wasn't exercised."""
        if self.is_violated(requirement):
            return "violated", ""
        if self._is_old_dialect and is_beyond_old_dialects(requirement):
            return "not_exercised", _OLD_DIALECT
        for once in self.standing[requirement]:
            if self._has_recurred(requirement):
                return "inconclusive", f"its control couldn't be run: {once.breach.message}"
            further = len(once.trial.tries) - 1
            again = f"not in {plural(further, 'further try', 'further tries')}"
            again = again if further else "couldn't be tried again"
            return "inconclusive", f"it was broken once, and {again}: {once.breach.message}"
        is_held, doubts, notes = False, list[Undecided](), list[str]()
        for trial in self._trials:
            seen = [(each, list(self._doubts(requirement, each))) for each in trial.tries]
            sure = [each for each, some in seen if not some]
            is_shown = any(_shows_held(requirement, each) for each in sure)
            is_held |= is_shown
            # One try that ran to its end with no doubt outweighs the doubts of the other tries.
            if not (is_shown or any(each.is_complete for each in sure)):
                doubts += [doubt for _, some in seen for doubt in some]
            notes += [note for each in trial.tries for note in _notes(requirement, each)]
        if doubts := [each for each in doubts if each.is_firm] or ([] if is_held else doubts):
            return "inconclusive", doubts[0].reason
        return ("held", "") if is_held else ("not_exercised", next(iter(notes), ""))

    def _doubts(self, requirement: str, judgement: Judgement) -> Iterator[Undecided]:
        """Why a try doesn't show that the requirement held. Doubts about its aims are firm."""
        is_aim = requirement in judgement.aims
        for each in self._rulings_on[judgement]:
            if each.requirement == requirement:
                is_firm = each.reason not in ("overload", "control")
                yield Undecided(each.explanation, is_firm or is_aim)
        for remark in judgement.remarks.get(requirement, ()):
            if isinstance(remark, Undecided):
                yield Undecided(remark.reason, remark.is_firm or is_aim)
            elif isinstance(remark, Pending) and not judgement.held[requirement]:
                yield Undecided(remark.reason)

    # What to try next.

    def next_try(self, settled: Container[str] = ()) -> NextTry | None:
        """The try that the verdicts still depend on, if any, leaving aside `settled` requirements."""
        if self._is_out_of_repeats:
            return None
        always = self.always_violated
        one_of_each = {(e.trial, e.requirement, e.breach.kind, e.reason): e for e in self.rulings}
        needed = (
            self._needed_for(ruling, always)
            for ruling in one_of_each.values()
            if ruling.requirement not in settled
        )
        spoilt = (
            NextTry(trial)
            for trial in self._trials
            if 0 < len(trial.tries) < MAX_TRIES_AFTER_STALL and all(map(_is_spoilt, trial.tries))
        )
        return next(filter(None, chain(needed, spoilt)), None)

    def needs_the_machine(self, trial: Trial) -> bool:
        """Whether further tries must run alone, since a stall or lack of CPU may have failed a try."""
        return any(map(_is_spoilt, trial.tries)) or any(
            each.reason == "stall"
            or (each.symptom == CRASH and each.judgement.longest_stall > STALL_BEFORE_A_CRASH)
            for each in self._of_trial[trial]
        )

    def _needed_for(self, ruling: Ruling, always_violated: set[str]) -> NextTry | None:
        """The next try for a breach: a repeat, further tries until it recurs, and then its control."""
        trial, requirement, same = ruling.trial, ruling.requirement, self._same_in_trial(ruling)
        tries, fails_always, again = len(trial.tries), not is_intermittent(same), NextTry(trial)
        if ruling.reason == "stall":
            is_spoilt = any(e.judgement is trial.tries[-1] and e.reason == "stall" for e in same)
            return again if is_spoilt and tries < MAX_TRIES_AFTER_STALL else None
        if ruling.reason:
            return None
        if tries == 1 and requirement in always_violated:  # Repeat only for a new kind of breach.
            return again if self._is_first_of_its_kind(ruling) else None
        # If the control fails too, the script needs no repeat.
        if tries == 1 and ruling.breach.is_provoked and ruling.stressor not in trial.controls:
            return NextTry(trial, ruling.stressor)
        if tries == 1 or not (ruling.is_shown_by_bytes or self._has_recurred(requirement)):
            return again if tries <= FURTHER_TRIES else None
        # The controls come in one unbroken row, so that a periodic fault can't dodge them.
        if self._controls_owed(ruling) > 0:
            return NextTry(trial, ruling.stressor)
        is_in_doubt = self._in_control(ruling) or ruling.symptom in self._erratic
        needs_many = ruling.breach.is_provoked and is_in_doubt
        enough = FURTHER_TRIES if needs_many else _tries_for_always(ruling)
        return again if fails_always and tries < enough else None

    def _is_first_of_its_kind(self, ruling: Ruling) -> bool:
        """Whether this kind of breach has come in only one try, and needs a second to confirm it."""
        if ruling.is_shown_by_bytes:
            return False
        return _tries_by_kind(self.standing[ruling.requirement])[ruling.breach.kind] == 1


def _is_spoilt(judgement: Judgement) -> bool:
    """Whether a long stall may have kept a try from finishing, or from exercising its aims."""
    unshown = [e for e in judgement.aims if not (judgement.held[e] or e in judgement.broken)]
    return bool(unshown or not judgement.is_complete) and judgement.longest_stall > LONG_STALL


def _tries_for_always(ruling: Ruling) -> int:
    """How many tries must all fail to count as always failing.

    Only a crash, which is often a race and is quick to try, needs more than two.
    """
    return TRIES_FOR_ALWAYS - (ruling.symptom != CRASH)


def _stall_during(breach: Breach, judgement: Judgement) -> int:
    """For how long the machine stalled while we waited, if that was much of the wait."""
    if not breach.window:
        return 0
    start, stop = breach.window
    stalls = judgement.transcript.all_of(Stalled)
    lost = sum(max(min(stop, e.time) - max(start, e.time - e.duration), 0) for e in stalls)
    return lost if lost > SHARE_STALLED * (stop - start) else 0


def _failed_tries(rulings: Iterable[Ruling]) -> Counter[Trial]:
    """In how many tries of each script these breaches came."""
    return Counter({each.judgement: each.trial for each in rulings}.values())


def _tries_by_kind(rulings: Iterable[Ruling]) -> Counter[str]:
    """In how many tries each kind of breach came."""
    return Counter(kind for kind, _ in {(each.breach.kind, each.judgement) for each in rulings})


def is_intermittent(rulings: Iterable[Ruling]) -> bool:
    """Whether a script has these breaches in some of its tries, but not in all."""
    return any(failed < len(trial.tries) for trial, failed in _failed_tries(rulings).items())


def _shows_held(requirement: str, judgement: Judgement) -> bool:
    is_masked = judgement.transcript.setting.bridged and requirement in _MASKED_BY_A_BRIDGE
    return bool(judgement.held[requirement]) and not is_masked


def _notes(requirement: str, judgement: Judgement) -> Iterator[str]:
    """Why one try didn't exercise the requirement."""
    if judgement.held[requirement] and not _shows_held(requirement, judgement):
        yield _MASKED_BY_A_BRIDGE[requirement]
    remarks = judgement.remarks.get(requirement, ())
    yield from (each.reason for each in remarks if isinstance(each, NotApplicable))
