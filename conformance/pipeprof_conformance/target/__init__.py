"""Testing a target: we play its host."""
