"""Ask people for a decision through an Uncircle server."""

from importlib import import_module
from typing import TYPE_CHECKING

from uncircle_client._errors import NotApprovedError, RefusedError, UncircleError, UnreachableError

if TYPE_CHECKING:
    from uncircle_client._clients import AsyncClient, Client
    from uncircle_client._values import (
        Checkpoint,
        Decision,
        Decisions,
        Prerequisites,
        ProjectStatus,
        Terms,
        Verdict,
    )
else:

    def __getattr__(name: str) -> object:
        """Load on first use: a hook finds its server here, and has no time to import the rest."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = "_clients" if name.endswith("Client") else "_values"
        return getattr(import_module(f"{__name__}.{module}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "AsyncClient",
    "Checkpoint",
    "Client",
    "Decision",
    "Decisions",
    "NotApprovedError",
    "Prerequisites",
    "ProjectStatus",
    "RefusedError",
    "Terms",
    "UncircleError",
    "UnreachableError",
    "Verdict",
]
