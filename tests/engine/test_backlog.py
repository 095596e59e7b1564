"""A click does not wait for other channels' messages, and a thread keeps its order."""

import asyncio

import pytest

from adapters.runtime.backlog import Backlog
from core.model.events import Click, Deletion, Message
from core.model.people import Person

ANA = Person(id="slack:ana", name="ana")


def said(ref, thread):
    return Message(id=ref, channel="slack:C1", thread=thread, author=ANA, text="no")


async def test_a_click_overtakes_messages_but_none_of_its_own_channel():
    backlog, release, started = Backlog(writers=4), asyncio.Event(), []
    talk = [said(f"m{n}", thread=str(n)) for n in range(5)]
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


@pytest.mark.parametrize(
    ("later", "waits"),
    [
        (said("m2", thread=""), True),
        (said("m2", thread="m1"), True),
        (said("m2", thread="other"), False),
        (Deletion(id="m1", channel="slack:C1", thread="m1"), True),
        (Deletion(id="m1", channel="slack:C2"), False),
        (Click(id="c", channel="slack:C1", thread="other", author=ANA, action=""), True),
    ],
)
async def test_a_free_writer_does_not_let_an_event_pass_one_that_it_may_depend_on(later, waits):
    backlog = Backlog(writers=4)

    async def write():
        async with backlog.turn(later):
            pass

    async with backlog.turn(said("m1", thread="")):
        task = asyncio.create_task(write())
        await asyncio.sleep(0)
        assert task.done() != waits
    await task
