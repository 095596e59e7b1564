"""Replicas that are started again whenever they end, as a service manager would, and a client."""

import asyncio
from contextlib import suppress

import aiohttp

from tests.harness import eventually
from tests.ops.process import ExitedError, Server

POLICY = "requests_per_minute = 1000000\n"
START_SECONDS = 240
# The one excuse for not starting.
DATABASE_AWAY = ("uncircle: UNCIRCLE_DATABASE_URL:", "uncircle: The database cannot be reached")


class Cluster:
    def __init__(self, folder, size, token, rng, **variables):
        policy = folder / "uncircle.toml"
        policy.write_text(POLICY)
        self.replicas = [
            Server(folder / f"replica-{n}", "--no-link", UNCIRCLE_CONFIG=str(policy), **variables)
            for n in range(size)
        ]
        self.crashes = []
        self._token, self._rng = token, rng

    async def __aenter__(self):
        self._http = aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {self._token}"},
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=60),
        )
        self._keepers = [asyncio.create_task(self._keep(one)) for one in self.replicas]
        return self

    async def __aexit__(self, *error):
        for keeper in self._keepers:
            keeper.cancel()
        await asyncio.gather(*self._keepers, return_exceptions=True)
        await asyncio.gather(*(one.kill() for one in self.replicas))
        await self._http.close()

    @property
    def serving(self):
        return [one for one in self.replicas if one.url]

    async def at_least(self, count):
        await eventually(lambda: len(self.serving) >= count, START_SECONDS)

    async def call(self, method, path, **request):
        """Ask any replica until one gives a verdict, as a client behind a balancer would."""
        while True:
            if self.serving:
                url = f"{self._rng.choice(self.serving).url}/v1/checkpoints{path}"
                with suppress(aiohttp.ClientError, TimeoutError):
                    async with self._http.request(method, url, **request) as response:
                        if response.status < 500:
                            return response.status, await response.json()
            await asyncio.sleep(0.5)

    async def _keep(self, replica):
        while True:
            try:
                await replica.start()
            except ExitedError as error:
                last_words = str(error).strip().rpartition("\n")[2]
                if not last_words.startswith(DATABASE_AWAY):
                    self.crashes.append(f"{replica.home.name} did not start: {last_words[:300]}")
                continue
            code = await replica.process.wait()
            if replica.url:
                replica.url = None
                self.crashes.append(f"{replica.home.name} ended by itself, with code {code}")
