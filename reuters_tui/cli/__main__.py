"""`python -m reuters_tui.cli`, for where the installed command is not on the path."""

from reuters_tui.cli.main import main

main()
