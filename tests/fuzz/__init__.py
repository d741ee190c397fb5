"""Coverage-guided fuzzing of our own code: `python -m tests.fuzz NAME SECONDS`.

Each harness is a module with `seeds()`, `mutate(data, random, mutate_bytes)` and `run(data)`,
which raises if the input shows a fault. It may also have `slow_seeds()`, which the tests leave out.
"""

HARNESSES = ("parsers", "commands", "judge")
