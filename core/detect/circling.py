"""Decide whether a topic's latest turns are going round in circles."""

from collections.abc import Sequence
from typing import Literal

from core.detect import stretch
from core.detect.stretch import Remark
from core.detect.tagger import shipped
from core.model.events import Tag, Turn

CONTEXT_TURNS = stretch.CONTEXT_TURNS
ITERATION_TAGS = frozenset({Tag.DESIGN_ITERATION, Tag.UX_FLOW, Tag.DESIGN_RETHINK})


def evidence(
    turns: Sequence[Turn],
    *,
    needed: int,
    window: int,
    tagger: Literal["learned", "patterns"],
    sensitivity: Literal["low", "normal", "high"],
) -> list[Turn]:
    """Give the turns that justify a nudge now, or none.

    `turns` are a topic's latest since its last nudge, oldest first. `needed` tagged turns among
    the last `window` always justify one. The learned tagger adds others, on no fewer turns.
    """
    tagged = [turn for turn in turns[-window:] if turn.tags & ITERATION_TAGS]
    if len(tagged) >= needed:
        return tagged
    if tagger == "patterns" or len(turns) < needed:
        return []
    recent = turns[-CONTEXT_TURNS:]
    learned = shipped()
    remarks = [Remark(turn.author.id, learned.read(turn.text), turn.tags) for turn in recent]
    found = [recent[at] for at in stretch.circling(remarks, learned, sensitivity)]
    return found if len(found) >= needed else []
