"""The whole service in the test's own process, on a clock that the test can move."""

import asyncio
import os
import shutil
import tomllib
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from pydantic import SecretStr

from bot.platforms import ADAPTERS
from bot.service import Service
from bot.settings import Settings
from core.engine import changes
from core.features import tokens
from core.model.policy import Policy
from tests.sqlite import seed
from tests.stored import entries, is_idle


def need_program(name):
    """Find a program. Without it a test is skipped on a user's machine, and fails in CI."""
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


async def eventually(condition, seconds=20):
    """Wait until a function, plain or async, gives something true, and return that."""
    async with asyncio.timeout(seconds):
        while True:
            result = condition()
            if result := (await result if asyncio.iscoroutine(result) else result):
                return result
            await asyncio.sleep(0.01)


class Bot:
    """`settings` are fields of `Settings`. `adapters` replaces the usual platforms."""

    def __init__(self, home, policy="", adapters=ADAPTERS, database_url=None, **settings):
        if not database_url:
            seed(home)
        settings["database_url"] = database_url and SecretStr(database_url)
        settings.setdefault("embeddings", "off")
        self.settings = Settings.model_construct(home=home, **settings)
        self.policy = Policy.model_validate(tomllib.loads(policy))
        self.adapters = adapters
        self.ahead = timedelta()
        self.port = 0
        self.token = None

    def now(self):
        return datetime.now(UTC) + self.ahead

    async def start(self):
        self.service = Service(
            self.settings, self.policy, port=self.port, clock=self.now, adapters=self.adapters
        )
        await self.service.start()
        self.runtime, self.url, self.port = (
            self.service.runtime,
            self.service.url,
            self.service.port,
        )
        self.token = self.token or await self.runtime.write(tokens.create, "tests")
        self.api = httpx.AsyncClient(
            base_url=self.url, headers={"Authorization": f"Bearer {self.token}"}, timeout=30
        )
        return self

    async def stop(self):
        await self.api.aclose()
        await self.service.stop()

    async def restart(self, down_for=0):
        await self.stop()
        self.ahead += timedelta(seconds=down_for)
        await self.start()

    async def online(self, platform):
        """Wait for a platform to connect. Timers that fell due meanwhile start again only then."""
        await eventually(lambda: platform in self.runtime.online)

    __aenter__ = start

    async def __aexit__(self, *error):
        await self.stop()

    def configure(self, policy):
        """Replace the policy file's content, for this run and later ones."""
        self.policy = self.runtime.engine.policy = Policy.model_validate(tomllib.loads(policy))

    async def settle(self):
        """Wait until nothing is due: no timer, no job, and no card that could be sent now."""
        await eventually(lambda: self.runtime.read(is_idle, self.runtime.availability))

    async def advance(self, seconds):
        """Move the clock on while the bot is up."""
        self.ahead += timedelta(seconds=seconds)
        self.runtime.changes.announce([changes.TIMERS, changes.OUTBOX, changes.JOBS])
        await self.settle()

    async def ask(self, title="Ship it?", **fields):
        response = await self.api.post("/v1/checkpoints", json={"title": title, **fields})
        assert response.status_code == 201, response.text
        await self.settle()
        return response.json()["id"]

    async def checkpoint(self, checkpoint_id):
        return (await self.api.get(f"/v1/checkpoints/{checkpoint_id}")).raise_for_status().json()

    async def log(self, everything=False):
        """List log entries, oldest first."""
        return await self.runtime.read(entries, everything)
