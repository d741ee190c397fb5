"""What `pipeprof_conformance` exports."""
