"""`uncircle serve`."""

import getpass
import json
import logging
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.connect import load_dotenv
from bot.cli.flags import FastTrack, SkipOptional, Strict
from bot.cli.output import show, tell

if TYPE_CHECKING:
    from bot.service import Service
    from bot.settings import Settings
    from core.model.policy import Policy

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8765


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = DEFAULT_HOST,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = DEFAULT_PORT,
    strict: Strict = False,
    fast_track: FastTrack = False,
    skip_optional: SkipOptional = False,
) -> None:
    """Run the built-in chat, the API, and each platform that has a token."""
    # A model's SDK reads its key from the environment.
    load_dotenv()
    import asyncio

    from bot.service import Service
    from bot.settings import load_policy, load_settings

    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    # Ours alone: at this level libraries log URLs, which can hold secrets.
    for package in ("bot", "adapters", "core"):
        logging.getLogger(package).setLevel(logging.INFO)
    settings = load_settings()
    policy = overridden(
        load_policy(settings), strict=strict, fast_track=fast_track, skip_optional=skip_optional
    )

    async def main() -> None:
        await _serve(Service(settings, policy, host=host, port=port), settings)

    with _only_server(settings):
        asyncio.run(main())


def overridden(policy: "Policy", **flags: bool) -> "Policy":
    """Lay the flags that were given over the file, in every channel."""
    given = {flag: True for flag, is_set in flags.items() if is_set}
    channels = {name: own.but(**given) for name, own in policy.channels.items()}
    return policy.but(channels=channels, **given)


def read_local_file(home: Path) -> dict[str, str]:
    from uncircle_client._server import LOCAL_FILE

    try:
        return dict(json.loads((home / LOCAL_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


async def _serve(service: "Service", settings: "Settings") -> None:
    import asyncio

    from core.engine import signin, tokens

    stop = asyncio.Event()
    loop = asyncio.get_running_loop()

    def ask_to_stop(number: int, _: object) -> None:
        # A second signal ends the process at once, which loses nothing.
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, ask_to_stop)
    await service.start()
    try:
        earlier = read_local_file(settings.home).get("token")
        token = await service.hub.write(tokens.keep_local, earlier)
        _write_local_file(settings.home, url=service.url, public_url=settings.url, token=token)
        path = await service.hub.write(signin.invite, _login_name(), operator=True)
        show(f"Uncircle is running at {service.url}, with its data in {settings.home}")
        show(f"Sign in to the chat (this link works once): {settings.url or service.url}{path}")
        show('Or ask from another terminal: uncircle ask "Ship it?"')
        await stop.wait()
    finally:
        await service.stop()
    tell("Stopped.")


@contextmanager
def _only_server(settings: "Settings") -> Iterator[None]:
    """Two servers on one SQLite file would not hear of each other's changes."""
    from filelock import FileLock, Timeout

    from core.model.errors import RefusedError

    lock = FileLock(settings.home / "server.lock", timeout=0, mode=0o600)
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not settings.database_url:
            lock.acquire()
    except Timeout as error:
        where = read_local_file(settings.home).get("url", "this machine")
        raise RefusedError(
            f"A server is already running on {settings.home}, at {where}. "
            "Stop it, or give this one another UNCIRCLE_HOME"
        ) from error
    except OSError as error:
        raise RefusedError(
            f"UNCIRCLE_HOME: cannot use {settings.home}: {error.strerror}"
        ) from error
    try:
        yield
    finally:
        lock.release()


def _write_local_file(home: Path, **fields: str | None) -> None:
    from uncircle_client._server import LOCAL_FILE

    # A temporary file is private from the start, and a client never sees it half written.
    with tempfile.NamedTemporaryFile("w", dir=home, delete=False) as file:
        json.dump(fields, file)
    Path(file.name).replace(home / LOCAL_FILE)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # In a container, the user's id may have no name.
        return "Operator"
