"""The list of scripted cases for hosts."""

from pipeprof_conformance.harness.cases import Cases

CASES = Cases()
case = CASES.declare
