"""Measures the conformance suite on bugs that nobody chose: mutants of the two reference ends.

`make mutants` runs it, and docs/reference/mutants.md explains the outcomes and the labels.
"""
