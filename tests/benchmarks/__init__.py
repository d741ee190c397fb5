"""Benchmarks, run by `python -m tests.benchmarks`, and the captures that they read."""
