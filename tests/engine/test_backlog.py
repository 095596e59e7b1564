"""A click does not wait for other channels' messages."""

import asyncio

from adapters.runtime.backlog import Backlog
from core.model.events import Click, Message
from core.model.people import Person

ANA = Person(id="slack:ana", name="ana")


async def test_a_click_overtakes_messages_but_none_of_its_own_channel():
    backlog, release, started = Backlog(writers=4), asyncio.Event(), []
    talk = [Message(id=f"m{n}", channel="slack:C1", author=ANA, text="no") for n in range(5)]
    clicks = [
        Click(id=name, channel=f"slack:{name}", author=ANA, action="") for name in ("C1", "C2")
    ]

    async def write(event):
        async with backlog.turn(event):
            started.append(event.id)
            await release.wait()

    tasks = [asyncio.create_task(write(event)) for event in talk + clicks]
    await asyncio.sleep(0)
    release.set()
    await asyncio.gather(*tasks)
    ids = [one.id for one in talk]
    assert started == [*ids[:2], "C2", *ids[2:], "C1"]
