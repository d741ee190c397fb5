from pipeprof_conformance.cli import main

main()
