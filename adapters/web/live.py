"""Tells open pages that something has changed.

An event carries nothing: the page reads itself again. So one that was missed, as during a restart,
needs no replay.
"""

import asyncio
from collections.abc import AsyncIterator

from fastapi.responses import StreamingResponse

from adapters.hub import Hub
from adapters.web.guard import TheHub, page_router
from core.engine import changes

# Proxies close a connection that stays silent for a minute.
KEEP_ALIVE_SECONDS = 25
RECONNECT_MILLISECONDS = 1000
# A burst of changes must not have every open page reading itself without a break.
CALM_SECONDS = 0.25

router = page_router()


@router.get("/events")
async def events(hub: TheHub) -> StreamingResponse:
    unbuffered = {"X-Accel-Buffering": "no"}
    return StreamingResponse(_stream(hub), media_type="text/event-stream", headers=unbuffered)


async def _stream(hub: Hub) -> AsyncIterator[str]:
    with hub.watch(changes.CHAT) as changed:
        closing = asyncio.create_task(hub.closing.wait())
        closing.add_done_callback(lambda _: changed.set())
        try:
            yield f"retry: {RECONNECT_MILLISECONDS}\ndata: changed\n\n"
            while not hub.closing.is_set():
                try:
                    await asyncio.wait_for(changed.wait(), KEEP_ALIVE_SECONDS)
                except TimeoutError:
                    yield ":\n\n"
                    continue
                changed.clear()
                yield "data: changed\n\n"
                await asyncio.sleep(CALM_SECONDS)
        finally:
            closing.cancel()
