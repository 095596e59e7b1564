"""The running bot: the web server, the platforms and the background loops, on one event loop."""

import asyncio
import logging
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import cast

import uvicorn

from adapters.api.app import create_app
from adapters.api.guard import GuardedRoute
from adapters.embeddings import background, is_off
from adapters.embeddings.checkup import OTHER_ENCODER
from adapters.imports import docs_folder
from adapters.mcp import http as mcp
from adapters.runtime import Runtime
from adapters.runtime.platform import RemotePlatform
from bot import wiring
from bot.loops.courier import Courier
from bot.loops.indexer import Indexer
from bot.loops.reader import Reader
from bot.loops.scheduler import Scheduler
from bot.loops.worker import Worker
from bot.metrics import add_metrics
from bot.platforms import ADAPTERS, Adapter
from bot.settings import Settings, open_engine
from core.engine.answers import timers
from core.engine.conversation import deferred
from core.engine.delivery import outbox, posts
from core.engine.runs import jobs
from core.engine.transaction import Tx
from core.features import chat
from core.model.errors import RefusedError
from core.model.platforms import PLATFORMS
from core.model.policy import Policy

# How long requests under way get to finish when the service stops.
GRACE_SECONDS = 3

log = logging.getLogger(__name__)


class Service:
    def __init__(
        self,
        settings: Settings,
        policy: Policy,
        *,
        host: str = "127.0.0.1",
        port: int = 8765,
        clock: Callable[[], datetime] | None = None,
        adapters: Sequence[Adapter] = ADAPTERS,
    ) -> None:
        self._settings, self._policy, self._clock = settings, policy, clock
        self._adapters = [adapter for adapter in adapters if adapter.is_on(settings)]
        self.host, self.port = host, port

    @property
    def url(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)  # noqa: S104
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}"

    async def start(self) -> None:
        """Return once requests are being served. Platforms connect in their own time."""
        engine = open_engine(self._settings, self._policy, self._clock)
        runtime = self.runtime = Runtime(engine)
        try:
            engine.extras = wiring.extras_for(self._policy)
            handlers = wiring.handlers_for(self._settings, self._policy, runtime)
            listener = self._listen()
        except BaseException:
            runtime.close()
            raise
        engine.job_kinds = frozenset(handlers)
        runtime.search.find_passages = docs_folder.closest
        platforms = [adapter.connect(self._settings, runtime) for adapter in self._adapters]
        remote = (one for one in platforms if not PLATFORMS[one.name].local)
        runtime.platforms |= {one.name: cast(RemotePlatform, one) for one in remote}
        await runtime.write(_recover)

        app = create_app(runtime)
        add_metrics(app, runtime)
        mcp.mount(app, GuardedRoute, self._settings.url)
        for platform in platforms:
            platform.mount(app)
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_config=None,
            # Sign-in links are secrets, and an access log would hold them.
            access_log=False,
            # Longer than clients and proxies keep a connection, so none is closed as it is reused.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        self._server = _Server(config)
        self._serving = asyncio.create_task(self._server.serve([listener]))
        background = Scheduler(runtime), Courier(runtime), Worker(runtime, handlers)
        loops = [runtime, *background, Reader(runtime), Indexer(runtime), *platforms]
        self._loops = [asyncio.create_task(loop.run()) for loop in loops]  # type: ignore[attr-defined]
        if not is_off(self._settings.embeddings):
            self._loops.append(asyncio.create_task(self._load_encoder()))

    async def stop(self) -> None:
        self.runtime.closing.set()
        self._server.should_exit = True
        for loop in self._loops:
            loop.cancel()
        await asyncio.gather(self._serving, *self._loops, return_exceptions=True)
        self.runtime.close()

    async def _load_encoder(self) -> None:
        encoder = await background.load(self._settings.embeddings, self._settings.home)
        self.runtime.vectors.use(encoder)
        if encoder.is_default:
            log.info("The sentence encoder %s is ready", encoder.name)
        else:
            log.warning("The sentence encoder %s is loaded. %s", encoder.name, OTHER_ENCODER)

    def _listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            listener = socket.create_server((self.host, self.port), family=family, backlog=2048)
        except (OSError, OverflowError) as error:
            raise RefusedError(
                f"Cannot listen on {self.host}:{self.port}: {error}. Choose another with --port."
            ) from error
        # Accepted sockets inherit this. Without it every answer waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = listener.getsockname()[1]
        return listener


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are for whoever runs the service."""
        yield


def _recover(tx: Tx) -> None:
    chat.ensure_general(tx)
    timers.enforce_strict(tx)
    deferred.release_all(tx)
    # On SQLite there is one server, so whatever is leased was leased by one that is dead.
    if not tx.db.is_postgres:
        outbox.release_all(tx)
        jobs.release_all(tx)
    posts.refresh_open(tx)
