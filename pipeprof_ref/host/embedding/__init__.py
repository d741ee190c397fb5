"""The host's embedding."""
