"""The conformance suite. Its interface is the `pipeprof` command: every module here is internal."""
