"""The product's longest waits, cut short but kept in their order, since kills come so often."""

from datetime import timedelta
from unittest.mock import patch

SLACK_CALL, SENDING, POST_LEASE = 4, 6, 7
JOB, JOB_LEASE = 8, 10
NOTE_HELD = 10
GRANT = 45

SHORTENED = {
    "adapters.slack.api.CALL_SECONDS": SLACK_CALL,
    "bot.loops.courier.SEND_SECONDS": SENDING,
    "core.engine.delivery.outbox.LEASE": timedelta(seconds=POST_LEASE),
    "core.engine.delivery.outbox.LONGEST_BACKOFF": 4,
    "core.engine.conversation.deferred.RETRY_AFTER": timedelta(seconds=POST_LEASE),
    "adapters.discord.replies.REQUEST_SECONDS": SENDING,
    "core.inbound.notes.HELD_FOR": timedelta(seconds=NOTE_HELD),
    "bot.loops.worker.JOB_SECONDS": JOB,
    "core.engine.runs.jobs.LEASE": timedelta(seconds=JOB_LEASE),
    "core.engine.runs.jobs.RETRIES": (0.5, 1),
    "core.features.agents.sessions.GRANT_HOURS": GRANT / 3600,
    "adapters.discord.connection.SECONDS_BETWEEN_LOGINS": 0.5,
    "adapters.discord.connection.LONGEST_WAIT": 2,
}


def shorten():
    for name, value in SHORTENED.items():
        patch(name, value).start()
