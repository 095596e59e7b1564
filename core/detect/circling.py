"""Decide whether a topic's latest turns are going round in circles."""

from collections.abc import Sequence
from typing import Literal

from core.model.events import Tag, Turn

CONTEXT_TURNS = 16
ITERATION_TAGS = frozenset({Tag.DESIGN_ITERATION, Tag.UX_FLOW, Tag.DESIGN_RETHINK})


def evidence(
    turns: Sequence[Turn],
    *,
    needed: int,
    window: int,
    tagger: Literal["learned", "patterns"],
    sensitivity: Literal["low", "normal", "high"],
) -> list[Turn]:
    """Give the turns that justify a nudge now, or none. `turns` come oldest first."""
    tagged = [turn for turn in turns[-window:] if turn.tags & ITERATION_TAGS]
    return tagged if len(tagged) >= needed else []
