"""Finds the faults that no scripted case thought of."""
