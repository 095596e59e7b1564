"""The subjects that a commit can announce. They only wake someone up: the rows are the truth."""

OUTBOX = "outbox"
TIMERS = "timers"
JOBS = "jobs"
# Turns that are stored, and not yet read.
UNREAD = "unread"
# Any message, card or channel of the built-in chat.
CHAT = "chat"
# A decision's text, or its vector.
LOG = "log"
# The replica that made the work does it. The others find it in their sweep if that one dies.
LOCAL = frozenset((OUTBOX, TIMERS, JOBS, UNREAD))
# Where replicas hear the rest, on PostgreSQL.
CHANNEL = "uncircle"


def run(run_id: int) -> str:
    return f"run:{run_id}"


def checkpoint(checkpoint_id: str) -> str:
    return f"checkpoint:{checkpoint_id}"
