"""The reference target and the reference host, as programs."""
