"""Refusals: errors whose message is written for the person or program that asked."""

from pydantic import ValidationError


class RefusedError(Exception):
    """The request is wrong. The transaction that raised this changes nothing."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class NotFoundError(RefusedError):
    """No such thing, or none that the caller may see."""


class ForbiddenError(RefusedError):
    """The caller may not do this."""


class ConflictError(RefusedError):
    """The request is sound, but the present state rules it out."""


class UnavailableError(Exception):
    """The database is away or full. This is no refusal: the event must not be acknowledged."""


def describe_invalid(error: ValidationError) -> str:
    """Name each wrong field and its fault, without repeating what may be a secret."""
    faults = []
    for fault in error.errors():
        place = ".".join(str(part) for part in fault["loc"])
        unknown = fault["type"] == "extra_forbidden"
        cause = "unknown key" if unknown else fault["msg"].removeprefix("Value error, ")
        faults.append(f"{place}: {cause}" if place else cause)
    return "; ".join(faults)
