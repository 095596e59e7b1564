"""The way to Discord: its addresses, the environment's proxy, and requests of our own.

The SDK takes one proxy for all hosts, and no other address than Discord's. It does take a
connector, which sees every request before it leaves, so both are settled there.
"""

import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import discord
from aiohttp.connector import Connection
from multidict import CIMultiDict
from yarl import URL

from core.inbound.starting import LARGEST_FILE
from core.model.errors import RefusedError
from core.model.events import Attachment

API = URL("https://discord.com/api/v10")
GATEWAY = URL("wss://gateway.discord.gg/")
REQUEST_SECONDS = 30

_no_repeats = ContextVar("no_repeats", default=False)


class BadProxyError(aiohttp.ClientError):
    """The proxy's address cannot be used. It is never quoted, since it may hold a password."""


@dataclass
class Endpoints:
    """What stands in for Discord's own addresses, if anything does."""

    api: str | None = None
    gateway: str | None = None

    def locate(self, url: URL) -> URL:
        if self.api and url.host == API.host:
            rest = re.sub(r"^/api/v\d+", "", url.raw_path_qs)
            return URL(str(URL(self.api)).rstrip("/") + rest, encoded=True)
        if self.gateway and url.host == GATEWAY.host:
            return URL(self.gateway).update_query(url.query)
        return url


class Connector(aiohttp.TCPConnector):
    def __init__(self, endpoints: Endpoints) -> None:
        super().__init__(limit=0)
        self._endpoints = endpoints
        self._proxies = getproxies()

    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any) -> Connection:
        req.url = self._endpoints.locate(req.url)
        if not (host := req.url.host_port_subcomponent):
            raise aiohttp.InvalidURL(req.url)
        req.headers["Host"] = host
        written = self._proxies.get("https" if req.is_ssl() else "http")
        if written and not proxy_bypass(f"{req.url.host}:{req.url.port}"):
            _send_through(req, written)
        return await super().connect(req, *args, **kwargs)


@contextmanager
def no_repeats() -> Iterator[None]:
    """Raise the failures after which the SDK would send a request again: it may have worked."""
    token = _no_repeats.set(True)
    try:
        yield
    finally:
        _no_repeats.reset(token)


def trace_config() -> aiohttp.TraceConfig:
    """`no_repeats` holds for a client that has this. The SDK has no setting for its retries."""

    async def answered(_: object, __: object, ended: aiohttp.TraceRequestEndParams) -> None:
        if _no_repeats.get() and ended.response.status >= 500:
            ended.response.close()
            raise discord.DiscordServerError(ended.response, None)

    async def broke(_: object, __: object, broken: aiohttp.TraceRequestExceptionParams) -> None:
        error = broken.exception
        # The SDK knows a reset by its number on macOS and Windows.
        if _no_repeats.get() and isinstance(error, OSError) and error.errno in (54, 10054):
            raise aiohttp.ServerDisconnectedError from error

    trace = aiohttp.TraceConfig()
    trace.on_request_end.append(answered)
    trace.on_request_exception.append(broke)
    return trace


def session(endpoints: Endpoints) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=Connector(endpoints),
        headers={"User-Agent": "DiscordBot (uncircle, 1)"},
        timeout=aiohttp.ClientTimeout(REQUEST_SECONDS),
    )


async def get(http: aiohttp.ClientSession, token: str, path: str, **query: Any) -> Any:
    """Ask for what the SDK has no public call for."""
    headers = {"Authorization": f"Bot {token}"}
    async with http.get(API / path, params=query, headers=headers, raise_for_status=True) as answer:
        return await answer.json()


async def download(file: Attachment) -> bytes:
    """A file's address is signed, so it needs no token."""
    content = bytearray()
    async with session(Endpoints()) as http, http.get(file.url, raise_for_status=True) as answer:
        async for chunk in answer.content.iter_any():
            content += chunk
            if len(content) > LARGEST_FILE:
                raise RefusedError(f"{file.name} is over the limit of 1 MB for a document.")
    return bytes(content)


def _send_through(request: aiohttp.ClientRequest, written: str) -> None:
    try:
        url = URL(written if "://" in written else f"http://{written}")
    except ValueError:
        raise BadProxyError from None
    if url.scheme not in ("http", "https") or not url.host:
        raise BadProxyError
    # The SDK logs errors that quote the proxy's address, so the password travels apart.
    request.proxy = url.with_user(None)
    if url.user or url.password:
        secret = b64encode(f"{url.user or ''}:{url.password or ''}".encode()).decode()
        request.proxy_headers = CIMultiDict()
        headers = request.proxy_headers if request.is_ssl() else request.headers
        headers["Proxy-Authorization"] = f"Basic {secret}"
