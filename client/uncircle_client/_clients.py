"""The two clients. Each only carries out plans: one by blocking, the other by awaiting."""

import inspect
import time
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, Unpack

from uncircle_client import _plans, _verdicts
from uncircle_client._exchange import Exchange, Plan
from uncircle_client._gate import conclude, ensure_unchanged, spell_call
from uncircle_client._sending import Request, send, send_async
from uncircle_client._values import Terms

if TYPE_CHECKING:
    import httpx

P = ParamSpec("P")
R = TypeVar("R")
Awaited = Coroutine[Any, Any, R]
Planner = Callable[Concatenate[Exchange, P], Plan[R]]


def _blocking(planner: Planner[P, R]) -> Callable[Concatenate[Exchange, P], R]:
    @wraps(planner)
    def method(self: Exchange, /, *args: P.args, **kwargs: P.kwargs) -> R:
        plan = planner(self, *args, **kwargs)
        try:
            step = next(plan)
            while True:
                response = None
                try:
                    if isinstance(step, Request):
                        response = send(step)
                    else:
                        time.sleep(step)
                except BaseException as error:
                    step = plan.throw(error)
                else:
                    step = plan.send(response)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]

    return method


def _awaiting(planner: Planner[P, R]) -> Callable[Concatenate[Exchange, P], Awaited[R]]:
    @wraps(planner)
    async def method(self: Exchange, /, *args: P.args, **kwargs: P.kwargs) -> R:
        import asyncio  # Here, because a program that blocks should not pay for it at start-up.

        plan = planner(self, *args, **kwargs)
        try:
            step = next(plan)
            while True:
                response = None
                try:
                    if isinstance(step, Request):
                        response = await send_async(step, self._transport)
                    else:
                        await asyncio.sleep(step)
                except BaseException as error:
                    step = plan.throw(error)
                else:
                    step = plan.send(response)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]

    return method


class Client(Exchange):
    """Asks people, and blocks while they think."""

    open = _blocking(_plans.open_checkpoint)
    ask = _blocking(_plans.ask)
    get = _blocking(_plans.get)
    wait = _blocking(_plans.wait)
    cancel = _blocking(_plans.cancel)
    require = _blocking(_plans.require)
    claim = _blocking(_plans.claim)
    report = _blocking(_plans.report)
    verdict = _blocking(_verdicts.verdict)
    report_call = _blocking(_verdicts.report_call)
    check = _blocking(_plans.check)
    status = _blocking(_plans.status)
    decisions = _blocking(_plans.decisions)
    _conclude = _blocking(conclude)

    def gate(
        self, title: str, *, wait: float | None = None, **terms: Unpack[Terms]
    ) -> Callable[[Callable[P, R]], Callable[P, R]]:
        """Decorate a function, so that each call runs only once it is approved."""

        def decorate(function: Callable[P, R]) -> Callable[P, R]:
            _check_kind(title, function, terms, awaited=False)

            @wraps(function)
            def gated(*args: P.args, **kwargs: P.kwargs) -> R:
                action = spell_call(function, *args, **kwargs)
                approval = self.require(title, action=action, wait=wait, **terms)
                try:
                    ensure_unchanged(action, spell_call(function, *args, **kwargs))
                    result = function(*args, **kwargs)
                except BaseException as error:
                    self._conclude(approval.id, error)
                    raise
                self._conclude(approval.id, None)
                return result

            return gated

        return decorate


class AsyncClient(Exchange):
    """Asks people, with the methods of `Client`, for asyncio."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        transport: "httpx.AsyncBaseTransport | None" = None,
    ) -> None:
        """With a `transport`, requests go through it and not over the network."""
        super().__init__(url, token)
        self._transport = transport

    open = _awaiting(_plans.open_checkpoint)
    ask = _awaiting(_plans.ask)
    get = _awaiting(_plans.get)
    wait = _awaiting(_plans.wait)
    cancel = _awaiting(_plans.cancel)
    require = _awaiting(_plans.require)
    claim = _awaiting(_plans.claim)
    report = _awaiting(_plans.report)
    verdict = _awaiting(_verdicts.verdict)
    report_call = _awaiting(_verdicts.report_call)
    check = _awaiting(_plans.check)
    status = _awaiting(_plans.status)
    decisions = _awaiting(_plans.decisions)
    _conclude = _awaiting(conclude)

    def gate(
        self, title: str, *, wait: float | None = None, **terms: Unpack[Terms]
    ) -> Callable[[Callable[P, Awaited[R]]], Callable[P, Awaited[R]]]:
        """Decorate an async function, so that each call runs only once it is approved."""

        def decorate(function: Callable[P, Awaited[R]]) -> Callable[P, Awaited[R]]:
            _check_kind(title, function, terms, awaited=True)

            @wraps(function)
            async def gated(*args: P.args, **kwargs: P.kwargs) -> R:
                action = spell_call(function, *args, **kwargs)
                approval = await self.require(title, action=action, wait=wait, **terms)
                try:
                    ensure_unchanged(action, spell_call(function, *args, **kwargs))
                    result = await function(*args, **kwargs)
                except BaseException as error:
                    await self._conclude(approval.id, error)
                    raise
                await self._conclude(approval.id, None)
                return result

            return gated

        return decorate


def _check_kind(
    title: object, function: Callable[..., Any], terms: Terms, *, awaited: bool
) -> None:
    if terms.get("editable"):
        raise TypeError("A gated call cannot take an edit: use `require`, and act on `edited`")
    if not isinstance(title, str):
        raise TypeError('Give the gate a question: @client.gate("Go ahead?")')
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError("A generator cannot be gated: its body runs after the call has returned")
    if inspect.iscoroutinefunction(function) != awaited:
        raise TypeError(
            "Use Client.gate for a plain function and AsyncClient.gate for an async one"
        )
