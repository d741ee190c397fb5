"""The target's embedding."""
