"""The subjects that a commit can announce. They only wake someone up: the rows are the truth."""

OUTBOX = "outbox"
TIMERS = "timers"
JOBS = "jobs"
# Any message, card or channel of the built-in chat.
CHAT = "chat"


def run(run_id: int) -> str:
    return f"run:{run_id}"


def checkpoint(checkpoint_id: str) -> str:
    return f"checkpoint:{checkpoint_id}"
