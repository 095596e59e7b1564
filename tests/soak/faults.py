"""What is done to the replicas, their database and their Slack."""

import asyncio
from collections import Counter

# Dealt in a shuffled order, again and again.
DECK = [
    *["kill"] * 2,
    "restart_database",
    *["drop_sockets"] * 2,
    *["rate_limit"] * 2,
    *["lose_reply"] * 3,
]


class Faults:
    def __init__(self, cluster, postgres, slack, rng):
        self._cluster, self._postgres, self._slack, self._rng = cluster, postgres, slack, rng
        self._hand = []
        self._restarting = asyncio.Lock()
        self.done = Counter()

    def draw(self):
        self._hand = self._hand or self._rng.sample(DECK, len(DECK))
        return self._hand.pop()

    async def inflict(self, name):
        await getattr(self, name)()
        self.done[name] += 1

    async def kill(self):
        await self._cluster.at_least(2)
        await self._rng.choice(self._cluster.serving).kill()

    async def restart_database(self):
        async with self._restarting:
            mode = self._rng.choice(("immediate", "fast"))
            await asyncio.to_thread(self._postgres.restart, mode)

    async def drop_sockets(self):
        self._slack.drop_sockets()

    async def rate_limit(self):
        for method in ("chat.postMessage", "chat.update", "conversations.history"):
            self._slack.rate_limit(method, retry_after=1, times=self._rng.randint(1, 2))

    async def lose_reply(self):
        for method in ("chat.postMessage", "chat.update"):
            self._slack.lose_reply(method)
