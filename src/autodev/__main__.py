"""`python -m autodev`."""

from autodev.cli.main import main

main()
