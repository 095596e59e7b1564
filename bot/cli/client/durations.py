"""Reading a duration from the command line. The hook needs this, so it imports no Typer."""

import re

USUAL = re.compile("([0-9]{1,6})([smhd]?)")
SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def parse_seconds(written: str) -> float | None:
    text = " ".join(written.split())
    # The library takes a tenth of a command's time to import, so it is kept for the other forms.
    if usual := USUAL.fullmatch(text):
        return float(usual[1]) * SECONDS[usual[2]]
    from pytimeparse2 import parse

    # A clock time is refused: "1:30" could mean minutes or hours.
    parsed = None if ":" in text else parse(text)
    return float(parsed) if parsed is not None and 0 <= parsed < float("inf") else None
