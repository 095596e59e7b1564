"""Sending one request. Each connects anew: a client needs no closing, and suits any thread or loop.

Importing httpx takes as long as all the rest of a command. A server on this machine is reached
with no proxy and no TLS, so a blocking request to it goes through the standard library.
"""

import http.client
import re
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from uncircle_client._errors import UncircleError
from uncircle_client._server import NOT_AN_ADDRESS, THIS_MACHINE

if TYPE_CHECKING:
    import httpx

LOCAL = re.compile(r"http://((?:127\.0\.0\.1|localhost|\[::1\]):[0-9]+)")


class Request(NamedTuple):
    method: str
    site: str
    # The path and the query, already quoted.
    target: str
    body: bytes | None
    headers: dict[str, str]
    # For connecting, and for each read and write.
    seconds: float


class Response(NamedTuple):
    status: int
    retry_after: str
    body: bytes


class NoResponseError(Exception):
    def __init__(self, cause: Exception, *, connected: bool) -> None:
        super().__init__(str(cause) or type(cause).__name__)
        self.connected = connected


def send(request: Request) -> Response:
    if local := LOCAL.fullmatch(request.site):
        return _send_locally(local[1], request)
    import httpx

    with _httpx_errors():
        built = _built(request)
        with httpx.Client(**_connection_settings(built.url)) as client:
            return _received(client.send(built))


async def send_async(request: Request, transport: "httpx.AsyncBaseTransport | None") -> Response:
    import httpx

    with _httpx_errors():
        built = _built(request)
        async with httpx.AsyncClient(**_connection_settings(built.url, transport)) as client:
            return _received(await client.send(built))


def _send_locally(address: str, request: Request) -> Response:
    connected = False
    try:
        with closing(http.client.HTTPConnection(address, timeout=request.seconds)) as connection:
            connection.connect()
            connected = True
            # The server may refuse a large body, and close, before all of it is sent.
            with suppress(ConnectionError):
                connection.request(request.method, request.target, request.body, request.headers)
            with connection.getresponse() as reply:
                return Response(reply.status, reply.getheader("Retry-After", ""), reply.read())
    except (OSError, http.client.HTTPException) as error:
        raise NoResponseError(error, connected=connected) from error


def _built(request: Request) -> "httpx.Request":
    import httpx

    return httpx.Request(
        request.method,
        request.site + request.target,
        content=request.body,
        headers=request.headers,
        extensions={"timeout": httpx.Timeout(request.seconds).as_dict()},
    )


def _received(response: "httpx.Response") -> Response:
    return Response(response.status_code, response.headers.get("Retry-After", ""), response.content)


@contextmanager
def _httpx_errors() -> Iterator[None]:
    import httpx

    try:
        yield
    except httpx.InvalidURL as error:
        raise UncircleError(NOT_AN_ADDRESS) from error
    except httpx.RequestError as error:
        refused = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
        raise NoResponseError(error, connected=not refused) from error


def _connection_settings(url: "httpx.URL", transport: object = None) -> dict[str, Any]:
    if transport:
        return {"transport": transport, "trust_env": False}
    return {"verify": _tls(url.scheme), "trust_env": url.host not in THIS_MACHINE}


@cache
def _tls(scheme: str) -> ssl.SSLContext:
    import httpx

    # Loading certificates is slow. Plain HTTP gets a context that trusts nobody, and never uses it.
    secure = scheme == "https"
    return httpx.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
