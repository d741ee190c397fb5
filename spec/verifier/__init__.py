"""Runs Spin on the model in `spec/model/`. `python -m spec.verifier` is `make model`."""
