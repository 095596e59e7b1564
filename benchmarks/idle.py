"""Watch an idle server with Slack and Discord connected. The aim is under 1% of a core.

    python -m benchmarks.idle [SECONDS]

A real `uncircle serve` holds a socket to each of the tests' stand-ins, and has handled a checkpoint
on each and read some talk, so that what loads on first use is counted. Memory is the resident set:
the aim is 150 MB, or 300 MB with the sentence encoder loaded and its cache nearly empty.
"""

import asyncio
import sys
from collections.abc import Iterator

import psutil

from adapters.embeddings import DEFAULT
from benchmarks.common import TALK, Store, databases, print_table, verdict
from tests.discord.loopback import TOKEN, serve_discord
from tests.discord.service import ask_and_approve
from tests.harness import eventually
from tests.ops.process import Server, hub_variables
from tests.slack.user import User
from tests.slack.webapi import BOT_USER
from tests.slack.workspace import CHANNEL, PEOPLE, workspace

AIM_MB, AIM_PERCENT = {"off": 150, DEFAULT: 300}, 1


async def measure(store: Store, seconds: int, encoder: str) -> list[str]:
    async with workspace() as slack, serve_discord() as discord:
        variables = slack.env | store.variables | hub_variables()
        variables |= {
            "UNCIRCLE_EMBEDDINGS": encoder,
            "DISCORD_TOKEN": TOKEN,
            "DISCORD_API_URL": discord.api_url,
            "DISCORD_GATEWAY_URL": discord.gateway_url,
        }
        async with Server(store.home, **variables) as server:
            await eventually(lambda: slack.sockets and discord.sessions, 60)
            await eventually(lambda: encoder == "off" or f"{encoder} is ready" in server.log, 300)
            await asyncio.sleep(3)
            await ask_and_approve(discord)
            ana = User(slack, PEOPLE["ana"])
            for text in TALK:
                await ana.say(CHANNEL, text)
            await ana.say(CHANNEL, f"<@{BOT_USER}> ask Ship it?")
            await eventually(lambda: slack.called("chat.postMessage"))
            process = psutil.Process(server.process.pid)
            process.cpu_percent()
            await asyncio.sleep(seconds)
            percent, megabytes = process.cpu_percent(), process.memory_info().rss / 1e6
            assert slack.sockets
            assert discord.sessions
    return [
        store.name,
        encoder,
        f"{megabytes:.0f} MB: {verdict(megabytes < AIM_MB[encoder])}",
        f"{percent:.1f}%: {verdict(percent < AIM_PERCENT)}",
    ]


def rows(seconds: int) -> Iterator[list[str]]:
    for new_store in databases():
        for encoder in AIM_MB:
            store = new_store()
            # Not a first start, which also loads the migrations.
            with store.engine():
                pass
            yield asyncio.run(measure(store, seconds, encoder))


def main(seconds: int = 60) -> None:
    print_table(["Database", "Encoder", "Memory", f"Under {AIM_PERCENT}% of a core"], rows(seconds))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
