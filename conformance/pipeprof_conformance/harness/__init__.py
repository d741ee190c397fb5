"""Starts a subject, does things to it, and writes down what happens. Nothing here judges."""
