"""Drawing a checkpoint as it now stands."""

from datetime import datetime, timedelta

from core.engine import records
from core.engine.actions import Choose
from core.model.cards import (
    Button,
    Card,
    Span,
    Text,
    Tone,
    bold,
    code,
    joined,
    link,
    moment,
    named,
    ping,
)
from core.model.checkpoints import PASSING, Ask, Option
from core.model.people import Person, platform_of, traits_of
from core.model.requests import Result
from core.store.tables import Checkpoint

LEVELS = {"required": "🔴 REQUIRED", "recommended": "🟠 RECOMMENDED", "optional": "🟡 OPTIONAL"}
OUTCOMES: dict[str, tuple[str, str, Tone]] = {
    "approved": ("✅", "Approved", "good"),
    "answered": ("✅", "", "good"),
    "rejected": ("⛔", "Rejected", "bad"),
    "revise": ("✏️", "Changes wanted", "recommended"),
    "deferred": ("⏸️", "Deferred", "muted"),
    "cancelled": ("🚫", "Cancelled", "muted"),
    "lapsed": ("", "Lapsed", "muted"),
    "withdrawn": ("", "Withdrawn", "muted"),
}


def card_for(checkpoint: Checkpoint, now: datetime, *, direct: bool = False) -> Card:
    ask = records.ask_of(checkpoint)
    card, notes = ask.card, [*ask.card.notes, *_origin(checkpoint, ask, direct)]
    if ask.kind in ("gate", "menu"):
        label = " · ".join(filter(None, (LEVELS[ask.level], ask.name, card.label)))
        card = card.but(label=label, tone=ask.level if card.tone == "plain" else card.tone)
    if checkpoint.decided_at:
        return _decided(checkpoint, ask, card, notes)
    lead = [card.lead] if card.lead else []
    if checkpoint.status == "deferred":
        lead.append(outcome(checkpoint))
    if ask.quorum > 1:
        lead.append(_progress(checkpoint, ask))
    terms = [_who(checkpoint, ask, direct), _silence(checkpoint, ask, now)]
    if ask.kind == "gate":
        lead += filter(None, terms)
    elif any(terms):
        notes.append(joined(filter(None, terms), " "))
    buttons = tuple(button(checkpoint, option) for option in ask.options)
    return card.but(lead=joined(lead, "\n"), notes=tuple(notes), buttons=buttons)


def button(checkpoint: Checkpoint, option: Option) -> Button:
    action = str(Choose(checkpoint.id, option.key))
    return Button(action=action, label=option.label, style=option.style, key=option.shortcut)


def outcome(checkpoint: Checkpoint) -> Text:
    """Say what came of it, by whom, when and why."""
    mark, word, _ = OUTCOMES[checkpoint.status]
    answers = records.deciding_answers(checkpoint)
    text: list[str | Span] = [
        f"{mark} " if mark else "",
        bold(records.choice_of(checkpoint) or word),
    ]
    if people := [named(answer.by) for answer in answers if answer.by]:
        text += [" by ", *joined(people)]
    elif checkpoint.status == "cancelled" and checkpoint.requester:
        text.append(f" by {checkpoint.requester}")
    elif checkpoint.via == "override":
        text.append(" by default: optional checkpoints are skipped")
    elif checkpoint.via == "timer" and checkpoint.status != "lapsed":
        text.append(" by default: nobody answered in time")
    if time := checkpoint.decided_at or (answers and answers[-1].at):
        text += [" · ", moment(time)]
    text += [f"\n“{answer.reason}”" for answer in answers if answer.reason]
    return tuple(filter(None, text))


def who_may(checkpoint: Checkpoint, ask: Ask, audience: str, *, pings: bool = False) -> Text:
    owner = records.owner_of(checkpoint)
    default = traits_of(checkpoint.channel).default_deciders
    mention = ping if pings else named
    if audience == "owner" and owner:
        return (named(owner),)
    if audience == "participants":
        return ("anyone who has spoken here",)
    who: list[str | Span] = [*map(mention, ask.approvers)] or [default]
    if checkpoint.escalated and ask.escalation:
        who += map(mention, ask.escalation.approvers)
    everyone_may = traits_of(checkpoint.channel).built_in and not ask.approvers
    if audience == "team" and owner and not everyone_may:
        who = [named(owner), " or ", *joined(who)]
    else:
        who = list(joined(who))
    if owner and not ask.self_approval:
        who += [" (", named(owner), " cannot approve)"]
    return tuple(who)


def approvers_now(checkpoint: Checkpoint, ask: Ask) -> tuple[Person, ...]:
    added = ask.escalation.approvers if checkpoint.escalated and ask.escalation else ()
    return (*ask.approvers, *added)


def _decided(checkpoint: Checkpoint, ask: Ask, card: Card, notes: list[Text]) -> Card:
    if ask.kind == "prompt":
        return Card(
            tone="muted", body=(card.title, " ", *_untimed(outcome(checkpoint))), lead=card.lead
        )
    if ask.kind == "sheet":
        ended = outcome(checkpoint) if checkpoint.status == "cancelled" else ()
        return card.but(tone="muted", lead=ended, notes=tuple(notes))
    if checkpoint.requester and checkpoint.status != "cancelled":
        notes.append(_collection(checkpoint))
    return card.but(
        tone=OUTCOMES[checkpoint.status][2], lead=outcome(checkpoint), notes=tuple(notes)
    )


def _untimed(text: Text) -> Text:
    return text[: text.index(" · ")] if " · " in text else text


def _origin(checkpoint: Checkpoint, ask: Ask, direct: bool) -> list[Text]:
    if ask.kind != "gate":
        return []
    owner = records.owner_of(checkpoint)
    text: Text = ("Asked by ",)
    if checkpoint.requester:
        text += (code(checkpoint.requester), *((" (", named(owner), ")") if owner else ()))
    elif owner:
        text += (named(owner),)
    if ask.agent:
        text += (" for agent ", code(ask.agent))
    if ask.project:
        text += (" in project ", code(ask.project))
    if direct and checkpoint.link:
        text += (" · ", link("Open the thread", checkpoint.link))
    return [text]


def _who(checkpoint: Checkpoint, ask: Ask, direct: bool) -> Text:
    if ask.kind == "prompt" or (ask.kind == "sheet" and not ask.approvers):
        return ()
    # On Slack the direct message is the notification. A Discord role has no other.
    pings = ask.kind == "gate" and not direct and platform_of(checkpoint.channel) != "slack"
    verb = "vote" if ask.kind == "sheet" else "decide"
    return (f"Who may {verb}: ", *who_may(checkpoint, ask, ask.audience, pings=pings), ".")


def _silence(checkpoint: Checkpoint, ask: Ask, now: datetime) -> Text:
    default = ask.option(checkpoint.default_option or "")
    if ask.kind == "prompt":
        return ()
    if checkpoint.timeout is None or default is None:
        return ("It waits until someone answers.",) if ask.kind == "gate" else ()
    when = moment(checkpoint.deadline or now + timedelta(seconds=checkpoint.timeout))
    if ask.kind == "sheet":
        return ("Closes ", when, ".")
    return ("If nobody answers: ", bold(default.label), ", ", when, ".")


def _progress(checkpoint: Checkpoint, ask: Ask) -> Text:
    lines: list[Text] = []
    answers = records.approvals(checkpoint)
    for option in ask.options:
        if people := [named(one.by) for one in answers if one.by and one.option == option.key]:
            what = "approvals" if option.status == "approved" else f"for {option.label}"
            lines.append((bold(f"{len(people)} of {ask.quorum}"), f" {what}: ", *joined(people)))
    return joined(lines, "\n") or (bold(f"0 of {ask.quorum}"), " approvals")


def _collection(checkpoint: Checkpoint) -> Text:
    if checkpoint.result:
        result = Result.model_validate_json(checkpoint.result)
        ran = "It ran" if result.exit_code is None else f"It ran, exit {result.exit_code}"
        return (f"{ran}: {result.summary}" if result.summary else f"{ran}.",)
    if checkpoint.claimed_at and checkpoint.status in PASSING:
        return ("Collected and started; no result yet.",)
    if checkpoint.collected_at:
        return ("The answer was collected.",)
    return ("Nobody has collected the answer yet.",)
