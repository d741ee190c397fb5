"""A reference implementation of both ends of Arm NN's profiling protocol."""

__version__ = "0.1.0"
