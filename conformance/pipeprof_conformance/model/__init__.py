"""The specification as data: its requirements and its behaviour model."""
