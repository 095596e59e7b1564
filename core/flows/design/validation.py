"""What is worth a warning at a checkpoint. Nothing here blocks."""

import re
from collections.abc import Sequence

from core.flows.design.choice import choices, final_choice
from core.flows.design.reading import choice_and_reason, options
from core.flows.design.writing import Design
from core.model.cards import cut

_MEASURE = re.compile(
    r"\d|\b(?:zero|no|none|never|all|every|half|halves?|halved|doubles?|doubled|twice|one|two"
    r"|three|four|five|six|seven|eight|nine|ten|hundred|thousand|million|percent)\b",
    re.IGNORECASE,
)


def warnings(design: Design, fields: Sequence[str]) -> list[str]:
    found = []
    if empty := [field for field in fields if not design.text(field)]:
        found.append(f"{listed(empty)} {'is' if len(empty) == 1 else 'are'} empty.")
    written = {field: text for field, text in design.fields().items() if field in fields}
    if "Success" in written and not _MEASURE.search(written["Success"]):
        found.append("Success cannot be measured: give a number to reach.")
    if "Options" in written and len(options(written["Options"])) < 2:
        found.append("There are fewer than two options: what else could work?")
    if "Choice" in written:
        choice, reason = choice_and_reason(final_choice(design))
        if len(choices(design)) > 1:
            found.append(f"There is more than one choice. The latest counts: “{cut(choice, 60)}”.")
        if not reason:
            found.append("The choice gives no reason: add “because …”.")
    return found


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
