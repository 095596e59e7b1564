"""Ask people for a decision through an Uncircle server."""

from uncircle_client._clients import AsyncClient, Client
from uncircle_client._errors import NotApprovedError, RefusedError, UncircleError, UnreachableError
from uncircle_client._values import (
    Checkpoint,
    Decision,
    Decisions,
    Prerequisites,
    ProjectStatus,
    Terms,
)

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
]
