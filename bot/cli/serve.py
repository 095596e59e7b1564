"""`uncircle serve`."""

import gc
import getpass
import logging
import signal
import sys
from contextlib import nullcontext
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.client.connect import load_dotenv
from bot.cli.client.flags import FastTrack, SkipOptional, Strict
from bot.cli.home import read_local_file, sole_use, write_local_file
from bot.cli.output import show

if TYPE_CHECKING:
    from bot.service import Service
    from bot.settings import Settings
    from core.model.policy import Policy

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8765

log = logging.getLogger(__name__)


class LogFormat(StrEnum):
    JSON = "json"
    TEXT = "text"


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = DEFAULT_HOST,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = DEFAULT_PORT,
    strict: Strict = False,
    fast_track: FastTrack = False,
    skip_optional: SkipOptional = False,
    link: Annotated[
        bool, typer.Option(help="Print a sign-in link. Turn it off where the output is kept.")
    ] = True,
    log_format: Annotated[
        LogFormat | None,
        typer.Option(
            case_sensitive=False, help="By default text on a terminal, and otherwise json."
        ),
    ] = None,
) -> None:
    """Run the built-in chat, the API, and each platform that has a token."""
    # A model's SDK reads its key from the environment.
    load_dotenv()
    import asyncio

    from bot import logs
    from bot.policy import load_policy
    from bot.service import Service
    from bot.settings import load_settings

    logs.configure(as_json=log_format == LogFormat.JSON if log_format else not sys.stderr.isatty())
    settings = load_settings()
    policy = overridden(
        load_policy(settings), strict=strict, fast_track=fast_track, skip_optional=skip_optional
    )

    advice = "Stop it, or give this one another UNCIRCLE_HOME"
    with nullcontext() if settings.database_url else sole_use(settings.home, advice):
        asyncio.run(_serve(Service(settings, policy, host=host, port=port), settings, link))


def overridden(policy: "Policy", **flags: bool) -> "Policy":
    """Let the flags that were given override the settings file, in every channel."""
    given = {flag: True for flag, is_set in flags.items() if is_set}
    channels = {name: own.but(**given) for name, own in policy.channels.items()}
    return policy.but(channels=channels, **given)


def collect_garbage_less() -> None:
    """A collection stops every thread, and so delays clicks. Call this once all is imported."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(2000, 10, 100)


async def _serve(service: "Service", settings: "Settings", link: bool) -> None:
    import asyncio

    from core.features import signin, tokens

    stop = asyncio.Event()
    loop = asyncio.get_running_loop()

    def ask_to_stop(number: int, _: object) -> None:
        # A second signal ends the process at once, which loses nothing.
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, ask_to_stop)
    await service.start()
    collect_garbage_less()
    try:
        earlier = read_local_file(settings.home).get("token")
        token = await service.runtime.write(tokens.keep_local, earlier)
        write_local_file(settings.home, url=service.url, public_url=settings.url, token=token)
        data = "PostgreSQL" if settings.database_url else settings.home
        show(f"Uncircle is running at {service.url}, with its data in {data}")
        if link:
            path = await service.runtime.write(signin.invite_login, _login_name())
            show(f"Sign in to the chat (this link works once): {settings.url or service.url}{path}")
            show('Or ask from another terminal: uncircle ask "Ship it?"')
        await stop.wait()
    finally:
        await service.stop()
    log.info("Stopped")


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # In a container, the user's id may have no name.
        return "Operator"
