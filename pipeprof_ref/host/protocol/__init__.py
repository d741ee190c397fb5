"""The host's protocol."""
