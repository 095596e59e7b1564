"""Drawing a checkpoint as it now stands."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import takewhile

from core.engine.delivery.actions import Choose
from core.model.base import spell_duration
from core.model.cards import (
    Button,
    Card,
    Field,
    Span,
    Text,
    Tone,
    bold,
    code,
    cut,
    joined,
    link,
    moment,
    named,
    note,
    ping,
)
from core.model.checkpoints import PASSING, Answer, Ask, Edited, Option
from core.model.log.amendments import IMPORTED, RECORDED
from core.model.log.entries import Entry
from core.model.people import Person
from core.model.platforms import traits_of
from core.store.tables import Checkpoint

LEVELS = {"required": "🔴 REQUIRED", "recommended": "🟠 RECOMMENDED", "optional": "🟡 OPTIONAL"}
OUTCOMES: dict[str, tuple[str, str, Tone]] = {
    "approved": ("✅", "Approved", "good"),
    # Any option but Approve, so it may well be a no.
    "answered": ("", "", "plain"),
    "rejected": ("⛔", "Rejected", "bad"),
    "revise": ("✏️", "Changes wanted", "recommended"),
    "deferred": ("⏸️", "Deferred", "muted"),
    "cancelled": ("🚫", "Cancelled", "muted"),
    "lapsed": ("", "Lapsed", "muted"),
    "withdrawn": ("", "Closed", "muted"),
}


def outcome_of(entry: Entry) -> tuple[str, str, Tone]:
    """Give a log entry's mark, word and tone. Recording a decision or a design is a yes to it."""
    if entry.status == "answered" and entry.kind in (RECORDED, IMPORTED, "design"):
        return "✅", "", "good"
    if entry.kind == "review" and entry.status == "approved" and entry.listed:
        # A person let it through with findings open. A pass is not listed.
        return "⚠️", "Approved", "plain"
    if entry.has_expired:
        return "⌛", "Expired", "muted"
    return OUTCOMES.get(entry.status, ("", "", "muted"))


def card_for(checkpoint: Checkpoint, now: datetime, *, direct: bool = False) -> Card:
    ask = checkpoint.ask
    card, notes = ask.card, [*ask.card.notes, *_origin(checkpoint, ask, direct)]
    if ask.hand_overs:
        passed = ((named(one.by), " to ", named(one.to)) for one in ask.hand_overs)
        notes.append(("Handed over: ", *joined(passed, "; ")))
    if ask.traits.notifies:
        # The dot calls for an answer.
        level = ask.level.upper() if checkpoint.decided_at else LEVELS[ask.level]
        label = " · ".join(filter(None, (level, ask.name, card.label)))
        card = card.but(label=label, tone=ask.level if card.tone == "plain" else card.tone)
    if ask.edited:
        before = Field(name="Before the edit", text=(code(ask.edited.original),))
        card = card.but(fields=(*card.fields, before))
    if ask.traits.lasts:
        return card.but(buttons=tuple(button(checkpoint, option) for option in ask.options))
    if checkpoint.decided_at:
        return _decided(checkpoint, ask, card, notes)
    lead = [card.lead] if card.lead else []
    if ask.edited:
        lead.append(_editor(ask.edited))
    if checkpoint.status == "deferred":
        lead.append(outcome(checkpoint))
    if ask.quorum > 1:
        none_yet = (bold(f"0 of {ask.quorum}"), " approvals")
        lead.append(_progress(ask, checkpoint.approvals) or none_yet)
    terms = [_who(checkpoint, ask, direct), _silence(checkpoint, ask, now), _validity(ask)]
    if ask.traits.notifies:
        lead += filter(None, terms)
    elif any(terms):
        notes.append(joined(filter(None, terms), " "))
    lead += [(f"⚠️ {warning}",) for warning in ask.warnings]
    buttons = tuple(button(checkpoint, option) for option in ask.options if option.has_button)
    return card.but(lead=joined(lead, "\n"), notes=tuple(notes), buttons=buttons)


def button(checkpoint: Checkpoint, option: Option) -> Button:
    # A form is given its stamp when it opens.
    action = str(Choose(checkpoint.id, option.key, 0 if option.form else option.stamp))
    return Button(action=action, label=option.label, style=option.style, key=option.shortcut)


def title_link(checkpoint: Checkpoint) -> str | Span:
    card = checkpoint.ask.card
    return link(f"“{cut(card.title or card.summary(), 80)}”", checkpoint.link)


def reminder(checkpoint: Checkpoint, people: Sequence[Person] = ()) -> Card:
    mentions = (part for one in people for part in (ping(one), " "))
    until = (" It expires ", moment(checkpoint.expires_at), ".") if checkpoint.expires_at else ()
    return note(*mentions, title_link(checkpoint), " is waiting for an answer.", *until)


def outcome(checkpoint: Checkpoint) -> Text:
    """Say what came of it, by whom, when and why."""
    mark, word, _ = OUTCOMES[checkpoint.status]
    answers, who = checkpoint.deciding_answers, "too few" if checkpoint.approvals else "nobody"
    text: list[str | Span] = [f"{mark} " if mark else "", bold(checkpoint.choice or word)]
    if people := [named(answer.by) for answer in answers if answer.by]:
        text += [" by ", *joined(people)]
    elif checkpoint.has_expired:
        text = ["⌛ ", bold("Expired"), f": {who} answered in time"]
    elif checkpoint.status == "cancelled" and checkpoint.requester:
        text.append(f" by {checkpoint.requester}")
    elif checkpoint.via == "override":
        text.append(" by default: optional checkpoints are skipped")
    elif checkpoint.via == "timer" and checkpoint.status != "lapsed":
        text.append(f" by default: {who} answered in time")
    if time := checkpoint.decided_at or (answers and answers[-1].at):
        text += [" · ", moment(time)]
    text += [f"\n“{answer.reason}”" for answer in answers if answer.reason]
    return tuple(filter(None, text))


def who_may(checkpoint: Checkpoint, ask: Ask, audience: str, *, pings: bool = False) -> Text:
    owner = checkpoint.asker
    default = traits_of(checkpoint.channel).default_deciders
    mention = ping if pings else named
    if audience == "owner" and owner:
        return (named(owner),)
    if audience == "timer":
        return ("nobody, as it is the timer’s",)
    if audience == "participants":
        return ("anyone who has spoken here",)
    who: list[str | Span] = [] if ask.approvers else [default]
    who += map(mention, checkpoint.approvers)
    everyone_may = traits_of(checkpoint.channel).everyone_decides and not ask.approvers
    if audience == "team" and owner and not everyone_may:
        who = [named(owner), " or ", *joined(who)]
    else:
        who = list(joined(who, " and " if ask.needs_each else ", "))
    people = {one.id: one for one in (ask.on_behalf_of, owner) if one}
    if barred := [named(people[one]) for one in sorted(ask.barred(checkpoint.owner))]:
        who += [" (", *joined(barred, " and "), " cannot approve)"]
    return tuple(who)


def _decided(checkpoint: Checkpoint, ask: Ask, card: Card, notes: list[Text]) -> Card:
    if ask.traits.lapses:
        untimed = takewhile(lambda part: part != " · ", outcome(checkpoint))
        return Card(tone="muted", body=(card.title, " ", *untimed), lead=card.lead)
    if ask.traits.collects:
        ended = outcome(checkpoint) if checkpoint.status == "cancelled" else ()
        return card.but(tone="muted", lead=ended, notes=tuple(notes))
    tone, lead = OUTCOMES[checkpoint.status][2], [outcome(checkpoint)]
    if ask.edited:
        lead.insert(0, _editor(ask.edited))
    deciding = checkpoint.deciding_answers
    if overtaken := [one for one in checkpoint.approvals if one not in deciding]:
        lead.append(("Before that, ", *_progress(ask, overtaken)))
    if checkpoint.valid_until and not checkpoint.claimed_at:
        lead.append(("Valid until ", moment(checkpoint.valid_until), "."))
    result = checkpoint.result
    if result and (result.exit_code or result.failed):
        tone = "bad"
        lead.insert(0, ("❌ ", bold("Failed."), " ", *_collection(checkpoint)))
    elif checkpoint.requester and checkpoint.status != "cancelled":
        notes.append(_collection(checkpoint))
    return card.but(tone=tone, lead=joined(lead, "\n"), notes=tuple(notes))


def _editor(edited: Edited) -> Text:
    return ("✏️ ", bold("Edited"), " by ", named(edited.by))


def _origin(checkpoint: Checkpoint, ask: Ask, direct: bool) -> list[Text]:
    if not ask.traits.notifies:
        return []
    owner = checkpoint.asker
    text: Text = ("Asked by ",)
    if checkpoint.requester:
        text += (code(checkpoint.requester), *((" (", named(owner), ")") if owner else ()))
    elif owner:
        text += (named(owner),)
    if ask.on_behalf_of:
        text += (" on behalf of ", named(ask.on_behalf_of))
    if ask.agent:
        text += (" for agent ", code(ask.agent))
    if ask.project:
        text += (" in project ", code(ask.project))
    if direct and checkpoint.link:
        text += (" · ", link("Open the thread", checkpoint.link))
    return [text]


def _who(checkpoint: Checkpoint, ask: Ask, direct: bool) -> Text:
    is_open_to_all = ask.audience == "anyone" or not ask.approvers
    if ask.traits.lapses or (ask.traits.collects and is_open_to_all):
        return ()
    pings = ask.traits.notifies and not direct and traits_of(checkpoint.channel).pings_approvers
    verb = "vote" if ask.traits.collects else "decide"
    return (f"Who may {verb}: ", *who_may(checkpoint, ask, ask.audience, pings=pings), ".")


def _silence(checkpoint: Checkpoint, ask: Ask, now: datetime) -> Text:
    default = checkpoint.default
    if ask.traits.lapses:
        return ()
    if checkpoint.expires_at:
        return ("It expires ", moment(checkpoint.expires_at), " if it is not decided.")
    if checkpoint.timeout is None or default is None:
        return ("It waits until someone answers.",) if ask.traits.notifies else ()
    when = moment(checkpoint.deadline or now + timedelta(seconds=checkpoint.timeout))
    if ask.traits.collects:
        return ("Closes ", when, ".")
    silence = "If too few answer: " if ask.quorum > 1 else "If nobody answers: "
    return (silence, bold(default.label), ", ", when, ".")


def _validity(ask: Ask) -> Text:
    return (f"An approval lasts {spell_duration(ask.valid_for)}.",) if ask.valid_for else ()


def _progress(ask: Ask, approvals: list[Answer]) -> Text:
    lines: list[Text] = []
    for option in ask.options:
        agreeing = [one for one in approvals if one.option == option.key]
        if people := [named(one.by) for one in agreeing if one.by]:
            what = "approvals" if option.status == "approved" else f"for {option.label}"
            line = (bold(f"{len(people)} of {ask.quorum}"), f" {what}: ", *joined(people))
            missing = ask.still_needs(agreeing) if len(people) >= ask.quorum else []
            lines.append((*line, ", but not ", *joined(map(named, missing))) if missing else line)
    return joined(lines, "\n")


def _collection(checkpoint: Checkpoint) -> Text:
    if result := checkpoint.result:
        ran = "It ran" if result.exit_code is None else f"It ran, exit {result.exit_code}"
        return (f"{ran}: {result.summary}" if result.summary else f"{ran}.",)
    if checkpoint.claimed_at and checkpoint.status in PASSING:
        return ("Collected and started; no result yet.",)
    if checkpoint.collected_at:
        return ("The answer was collected.",)
    return ("Nobody has collected the answer yet.",)
