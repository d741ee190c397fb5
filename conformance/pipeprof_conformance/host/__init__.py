"""Testing a host: we play its targets."""
