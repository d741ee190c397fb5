"""The library: the functions and classes that `pipeprof_conformance` exports."""
