"""The base of all values, and the field types that they share."""

import secrets
from typing import Annotated, Self

import pytimeparse2
from pydantic import BaseModel, BeforeValidator, ConfigDict

LONGEST_DURATION = 366 * 24 * 3600


class Value(BaseModel):
    """An immutable value that can be stored as JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changes: object) -> Self:
        """Copy with some fields changed. They are not validated again."""
        return self.model_copy(update=changes)


def storable(text: object) -> object:
    """Replace NUL and lone surrogates, which databases and JSON encoders refuse."""
    if not isinstance(text, str):
        return text
    return text.encode(errors="replace").decode().replace("\0", "\N{REPLACEMENT CHARACTER}")


def parse_duration(written: object) -> float:
    """Read seconds, or a duration such as `90s`, `15m`, `2h` or `1d`."""
    readable = isinstance(written, str | int | float) and not isinstance(written, bool)
    # A clock time is refused: "1:30" could mean minutes or hours.
    text = " ".join(str(written).split())
    seconds = pytimeparse2.parse(text) if readable and ":" not in text and len(text) < 40 else None
    if seconds is None or not 0 < seconds <= LONGEST_DURATION:
        raise ValueError(
            f"{str(written)[:40]!r} is not a duration: write seconds, or 90s, 15m, 2h or 1d, "
            "above zero and up to a year"
        )
    return float(seconds)


def spell_duration(seconds: float) -> str:
    """Write a duration in its largest whole unit."""
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds % size == 0:
            return counted(int(seconds // size), unit)
    return counted(max(1, round(seconds)), "second")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def new_id() -> str:
    """Make an id that cannot be guessed, and that fits a Discord nonce."""
    return secrets.token_hex(8)


Words = Annotated[str, BeforeValidator(storable)]
Duration = Annotated[float, BeforeValidator(parse_duration)]
