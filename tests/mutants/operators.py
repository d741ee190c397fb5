"""Makes the mutants of a reference end with cosmic-ray's operators."""

import copy
from collections import Counter
from dataclasses import replace
from itertools import accumulate

import parso
from cosmic_ray.operators.provider import OperatorProvider

from .mutant import PACKAGE, Mutant, source_of

_PROVIDER = OperatorProvider()
_OPERATORS = [_PROVIDER[name]() for name in _PROVIDER if not _PROVIDER[name].arguments()]
"""All but the two that have to be given the names of variables."""


def mutants_of(role):
    """Every mutant that compiles, apart from those of type annotations."""
    seen = Counter()
    for path in sorted((PACKAGE / role).rglob("*.py")):
        for mutant in dict.fromkeys(_mutants_in(str(path.relative_to(PACKAGE)))):
            try:
                compile(mutant.source, mutant.file, "exec")
            except SyntaxError:
                continue
            yield replace(mutant, repeat=seen[mutant.key])
            seen[mutant.key] += 1


def _mutants_in(file):
    source = source_of(file)
    line_starts = list(accumulate(map(len, source.splitlines(keepends=True)), initial=0))
    for node in _nodes(parso.parse(source)):
        for operator in _OPERATORS:
            for index, _ in enumerate(operator.mutation_positions(node)):
                # An operator edits its node, so it gets a copy, which shares the parent.
                changed = operator.mutate(
                    copy.deepcopy(node, {id(node.parent): node.parent}), index
                )
                end = line_starts[node.end_pos[0] - 1] + node.end_pos[1]
                start = end - len(node.get_code())
                text = changed.get_code() if changed else ""
                yield _difference(file, source[:start] + text + source[end:])


def _nodes(node):
    """The node and all below it, without type annotations and aliases."""
    yield node
    children = getattr(node, "children", [])
    is_annotated = node.type in ("annassign", "tfpdef", "funcdef")
    for before, child in zip([None, *children], children, strict=False):
        if node.type == "annassign" and child.get_code().strip() == "TypeAlias":
            return
        if not (is_annotated and before == ("->" if node.type == "funcdef" else ":")):
            yield from _nodes(child)


def _difference(file, mutated):
    old, new = source_of(file).splitlines(keepends=True), mutated.splitlines(keepends=True)
    same = next((n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), 0)
    old, new = old[same:], new[same:]
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    return Mutant(file, same + 1, "".join(old), "".join(new))
