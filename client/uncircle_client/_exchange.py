"""One request, tried until it is answered.

Nothing here does any I/O. A plan is a generator: it yields a request to send or a number of
seconds to pause, and is given the response or has the failure thrown in. `Client` and
`AsyncClient` each carry plans out in their own way, so the logic is written once.
"""

import json
import logging
import time
from collections.abc import Generator
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlencode, urlsplit

from uncircle_client._errors import RefusedError, UncircleError, UnreachableError
from uncircle_client._sending import NoResponseError, Request, Response
from uncircle_client._server import find_server
from uncircle_client._values import Answer

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")
A = TypeVar("A", bound=Answer)
Plan = Generator[Request | float, Any, T]

# Long enough for a restart, or for the rate limit's minute to end.
PATIENCE = 65.0
REQUEST_SECONDS = 10.0
SHORTEST_REQUEST_SECONDS = 3.0
FIRST_PAUSE = 0.1
LONGEST_PAUSE = 2.0

log = logging.getLogger("uncircle_client")


class Exchange:
    _transport: "httpx.AsyncBaseTransport | None" = None

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        """Use this server, or `UNCIRCLE_URL` and `UNCIRCLE_TOKEN`, or else the local one."""
        self._url = url
        self._token = token
        # Until the server has been reached, a failure is taken for a wrong URL, not a restart.
        self._reached = False

    def _exchange(
        self,
        answer: type[A],
        method: str,
        path: str,
        *,
        body: dict[str, Any] | None = None,
        query: dict[str, str] | None = None,
        headers: dict[str, str] | None = None,
        hold: float | None = None,
        until: float | None = None,
    ) -> Plan[A]:
        """Try until the monotonic time `until`. `hold` lets the server keep the request open."""
        until = time.monotonic() + PATIENCE if until is None else until
        pause = FIRST_PAUSE
        while True:
            # Looked up each time: a local server may come back on another port.
            server = find_server(self._url, self._token)
            left = max(0, until - time.monotonic())
            held = min(hold or 0, left)
            seconds = min(held + REQUEST_SECONDS, left + SHORTEST_REQUEST_SECONDS)
            asked = {"wait": f"{held:.3f}"} if held else query
            request = Request(
                method,
                server.url,
                f"/v1{path}?{urlencode(asked)}" if asked else f"/v1{path}",
                None if body is None else _encoded(body),
                {
                    "Authorization": f"Bearer {server.token}",
                    "Content-Type": "application/json",
                    **(headers or {}),
                },
                seconds,
            )
            where = _origin(server.url)
            waiting = hold is not None
            try:
                response: Response = yield request
            except NoResponseError as error:
                failure: UncircleError = UnreachableError(
                    f"No answer from {where} ({error}). "
                    + ("Is `uncircle serve` running?" if server.local else "Check UNCIRCLE_URL")
                )
                if not (error.connected or self._reached or (waiting and server.local)):
                    raise failure from error.__cause__
                delay = pause
            else:
                status = response.status
                if status == HTTPStatus.TOO_MANY_REQUESTS:
                    failure = _refusal(response, where)
                    after = response.retry_after
                    delay = float(after) if after.isdecimal() else pause
                elif status in (502, 503, 504) or (waiting and status == 500):
                    failure, delay = _outage(response, where), pause
                else:
                    result = _read(answer, response, where, server.public_url or server.url)
                    self._reached = True
                    return result
            self._reached = True
            if time.monotonic() + delay > until:
                raise failure
            if pause == FIRST_PAUSE:
                log.warning("%s\nTrying again.", failure)
            yield delay
            pause = min(pause * 2, LONGEST_PAUSE)


def _origin(url: str) -> str:
    """Name a server in a message, without any password that its address holds."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def _encoded(body: dict[str, Any]) -> bytes:
    # A lone surrogate becomes a JSON escape. Escaping all text would triple its size.
    return json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")


def _read(answer: type[A], response: Response, where: str, site: str) -> A:
    if not 200 <= response.status < 300:
        raise _refusal(response, where)
    try:
        return answer._read(json.loads(response.body), site)
    except (ValueError, KeyError, TypeError) as error:
        raise _stranger(response, where) from error


def _refusal(response: Response, where: str) -> UncircleError:
    try:
        problem = json.loads(response.body)
        cause = problem["error"]
        # Whatever else is not found, the server names.
        if cause == HTTPStatus.NOT_FOUND.phrase:
            cause = f"{where} has no such path. Check what follows that in UNCIRCLE_URL"
        return RefusedError(cause, response.status, problem["field"])
    except (ValueError, KeyError, TypeError):
        return _stranger(response, where)


def _outage(response: Response, where: str) -> UnreachableError:
    """The server says why, as with a full disk. A proxy in front of it does not."""
    refusal = _refusal(response, where)
    cause = f": {refusal}" if isinstance(refusal, RefusedError) else ""
    return UnreachableError(f"{where} answers with HTTP {response.status}{cause}")


def _stranger(response: Response, where: str) -> UncircleError:
    return UncircleError(
        f"{where} does not answer as Uncircle does (HTTP {response.status}). Check UNCIRCLE_URL"
    )
