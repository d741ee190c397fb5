from pipeprof_conformance.cli.main import main

main()
