"""The harnesses work without atheris, and their seeds show no fault."""

from importlib import import_module
from random import Random

import pytest

from tests.fuzz import HARNESSES


@pytest.mark.parametrize("name", HARNESSES)
def test_some_seeds_and_changes_to_them(name):
    harness, random = import_module(f"tests.fuzz.{name}"), Random(0)
    seeds = random.sample(harness.seeds(), 30)
    changed = [harness.mutate(seed, random, lambda data: data[::-1]) for seed in seeds]
    assert len(set(changed) - set(seeds)) > 15
    for data in [*seeds, *changed]:
        harness.run(data)
