"""The two halves of a gated call: before the function runs, and after."""

import inspect
from collections.abc import Callable
from typing import Any

from uncircle_client import _plans
from uncircle_client._errors import UncircleError
from uncircle_client._exchange import Exchange, Plan, log


def spell_call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> str:
    """Write a call as people will see it, with every argument named and the defaults filled in."""
    bound = inspect.signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    arguments = ", ".join(f"{name}={value!r}" for name, value in bound.arguments.items())
    return f"{function.__qualname__.rpartition('<locals>.')[2]}({arguments})"


def ensure_unchanged(approved: str, now: str) -> None:
    """A list or an object can be changed by other code while people think."""
    if now != approved:
        raise UncircleError("The arguments changed after they were shown, so the call did not run")


def conclude(via: Exchange, checkpoint_id: str, error: BaseException | None) -> Plan[None]:
    # The type alone: an exception's message may hold a secret.
    summary = f"raised {type(error).__name__}" if error else ""
    try:
        yield from _plans.report(via, checkpoint_id, exit_code=1 if error else 0, summary=summary)
    except UncircleError as failure:
        # The function has run. Raising now would invite the caller to run it again.
        log.warning("The result was not reported: %s", failure)
