"""The target's protocol."""
