"""`python -m bot` is the `uncircle` command."""

from bot.cli import main

main()
