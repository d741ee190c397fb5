"""Let the conformance suite try to kill mutants of the reference, and count the outcomes."""

import argparse
import os
import random
import sys
import warnings
from collections import Counter

from .labels import KINDS, read_labels, write_labels
from .mutant import LEFT_OUT
from .operators import mutants_of
from .trial import Baseline


def parse_arguments():
    parser = argparse.ArgumentParser("python -m tests.mutants", description=__doc__)
    add = parser.add_argument
    add("--role", choices=("target", "host"), help="by default, both")
    add("--sample", type=int, metavar="N", help="try N mutants, drawn at random")
    add("--seed", type=int, default=1, help="the seed of that draw")
    add(
        "--only",
        nargs="+",
        metavar="ID",
        help="the mutants with this id, or this text in their key",
    )
    add("--examples", type=int, default=20, metavar="N", help="as for `pipeprof test`")
    add("--verbose", action="store_true", help="print every outcome as it comes")
    add("--label", nargs=2, metavar=("KIND", "REASON"), help="label those of --only, and run none")
    arguments = parser.parse_args()
    if arguments.label and not (arguments.only and arguments.label[0] in KINDS):
        parser.error(f"--label needs --only, and one of the kinds {', '.join(KINDS)}")
    return arguments


def choose(mutants, arguments):
    if arguments.only:
        matches = {t: [e for e in mutants if t == e.id or t in e.key] for t in arguments.only}
        if unknown := [text for text, found in matches.items() if not found]:
            sys.exit(f"no mutant that can be tried matches {', '.join(unknown)}")
        mutants = list(dict.fromkeys(each for found in matches.values() for each in found))
    if arguments.sample is not None and arguments.sample < len(mutants):
        drawn = set(random.Random(arguments.seed).sample(mutants, arguments.sample))
        mutants = [each for each in mutants if each in drawn]
    return mutants


def cpu_seconds():
    return sum(os.times()[:4])


def try_all(mutants, arguments):
    outcomes = {}
    for role in dict.fromkeys(each.role for each in mutants):
        started = cpu_seconds()
        baseline = Baseline(role, arguments.examples)
        ready = cpu_seconds()
        print(f"{role}: {baseline.scripts} scripts, unmutated in {ready - started:.0f} CPU seconds")
        own = [each for each in mutants if each.role == role]
        for mutant in own:
            outcome = outcomes[mutant] = baseline.attempt(mutant)
            if arguments.verbose:
                print(f"{mutant.id} {outcome.kind} ({outcome.detail}) {mutant.key}", flush=True)
        print(
            f"{role}: {len(own)} mutants, {(cpu_seconds() - ready) / len(own):.2f} CPU seconds each"
        )
    return outcomes


def show(title, mutants, outcomes):
    for number, mutant in enumerate(mutants):
        print(f"\n{title}:\n" * (number == 0), end="")
        print(f"{mutant.id} {mutant.file}:{mutant.line}: {outcomes[mutant].detail}")
        for sign, text in (("-", mutant.original), ("+", mutant.mutated)):
            print("".join(f"  {sign} {line.strip()}\n" for line in text.splitlines()), end="")


def report(outcomes, labels):
    """Print the counts, and what needs a look. Return whether there is nothing of the latter."""
    sorted_as = {
        mutant: labels.get(mutant.key, {}).get("kind", "unlabelled")
        if outcome.kind == "survived"
        else outcome.kind
        for mutant, outcome in outcomes.items()
    }
    doubtful = {
        "Exceptions in the suite's own judge": [e for e in outcomes if sorted_as[e] == "error"],
        "Misses": [each for each in outcomes if sorted_as[each] == "miss"],
        "Survivors without a label": [each for each in outcomes if sorted_as[each] == "unlabelled"],
        "Labelled as harmless, and yet caught": [
            each
            for each in outcomes
            if sorted_as[each] == "caught"
            and labels.get(each.key, {}).get("kind", "miss") != "miss"
        ],
    }
    for title, mutants in doubtful.items():
        show(title, mutants, outcomes)
    counts = Counter(sorted_as.values())
    rows = {
        "caught": "caught: a requirement is violated",
        "crashed": "merely crash, hang or never connect",
        **{kind: f"survive: {text} (model-labelled)" for kind, text in KINDS.items()},
        "unlabelled": "survive, and have no label",
    }
    print()
    for kind, text in rows.items():
        print(f"{counts[kind]:5} {text}")
    caught = [each.detail for each in outcomes.values() if each.kind == "caught"]
    by_id = Counter(id_ for ids in caught for id_ in ids.split())
    print("\nCaught by:", ", ".join(f"{id_} {n}" for id_, n in by_id.most_common()) or "nothing")
    if breaking := counts["caught"] + counts["miss"] + counts["unlabelled"] + counts["error"]:
        print(
            f"Of {breaking} that break the specification, or aren't known not to, "
            f"{counts['caught']} are caught: {counts['caught'] / breaking:.1%}."
        )
    return not any(doubtful.values())


def main():
    arguments = parse_arguments()
    warnings.simplefilter("ignore", SyntaxWarning)  # Python has its doubts about many a mutant.
    roles = [arguments.role] if arguments.role else ["host", "target"]
    every = [each for role in roles for each in mutants_of(role)]
    in_memory = [each for each in every if each.file not in LEFT_OUT]
    chosen, labels = choose(in_memory, arguments), read_labels()
    if arguments.label:
        label = dict(zip(("kind", "reason"), arguments.label, strict=True))
        write_labels(labels | {each.key: label for each in chosen})
        print("\n".join(f"{label['kind']}: {each.key}" for each in chosen))
        return 0
    files = " and ".join(each for each in LEFT_OUT if each.partition("/")[0] in roles)
    print(
        f"{len(every)} mutants. Left out: {len(every) - len(in_memory)} in {files}. "
        f"Trying {len(chosen)} of the other {len(in_memory)}."
    )
    keys = {each.key for each in every}
    if stale := [key for key in labels if key.partition("/")[0] in roles and key not in keys]:
        print("These labels belong to no mutant any more:", *stale, sep="\n  ")
    return 0 if report(try_all(chosen, arguments), labels) else 1


if __name__ == "__main__":
    sys.exit(main())
