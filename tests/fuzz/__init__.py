"""Coverage-guided fuzzing of our own code: `python -m tests.fuzz NAME SECONDS`.

Each harness is a module with `seeds()`, `mutate(data, random, mutate_bytes)` and `run(data)`,
which raises if the input shows a fault.
"""

HARNESSES = ("parsers", "commands", "judge")
