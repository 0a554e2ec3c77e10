from solvus.cli.main import main

main()
