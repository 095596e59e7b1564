"""Adding and dropping jobs. `jobs` hands them to the worker."""

import json
from typing import Any

from core.engine import changes
from core.engine.transaction import Tx
from core.store.tables import Job

COPIES = "copies"
WEBHOOK = "webhook"
# A finished job keeps its row, for the token budget, but none of the text that it was given.
FINISHED = {"due_at": None, "leased": False, "payload": "{}"}
j = Job.columns()


def add(
    tx: Tx, kind: str, payload: dict[str, Any], channel: str, run_id: int | None = None
) -> None:
    stored = json.dumps(payload)
    tx.add(
        Job,
        kind=kind,
        payload=stored,
        channel=channel,
        run_id=run_id,
        created_at=tx.now,
        due_at=tx.now,
    )
    tx.changes.add(changes.JOBS)


def drop(tx: Tx, run_id: int) -> None:
    """A run no longer waits for its job, so a result that still comes is ignored."""
    tx.update(Job, j.run_id == run_id, j.due_at.is_not(None), **FINISHED)
