"""The cards of `status` and `log`."""

from urllib.parse import parse_qsl, urlencode

from pydantic import ValidationError

from core.detect import filters
from core.engine import checkpoints, log, runs
from core.engine.conversation import channels, visibility
from core.engine.delivery import display
from core.engine.delivery.actions import LONGEST_ACTION, ListApprovals
from core.engine.log import passages, search
from core.engine.transaction import Tx
from core.features import pending
from core.flows.why import PARTIAL, SOME_SERVERS
from core.model.cards import (
    Button,
    Card,
    Span,
    Text,
    bold,
    code,
    cut,
    joined,
    link,
    moment,
    named,
    note,
)
from core.model.errors import RefusedError, describe_invalid
from core.model.events import Click, Command, Message
from core.model.log.amendments import RENAMABLE
from core.model.log.entries import Entry
from core.model.log.queries import Found, InChannel, InPrivate, Query, Reader
from core.model.people import Person
from core.model.platforms import traits_of
from core.store.tables import Channel, Topic

MOST_DECISIONS = 5
LISTED_TITLE = 70
NO_MATCH = "No decision matches that."


def status_card(tx: Tx, topic: Topic) -> Card:
    lines: list[Text] = []
    if lead := runs.lead_in(tx, topic):
        tx.authors |= {who for run in runs.lineage(tx, lead) for who in run.authors}
        states = [runs.state_of(run).status() for run in runs.lineage(tx, lead)]
        lines += [(bold(" › ".join(filter(None, reversed(states)))),)] if any(states) else []
    for checkpoint in checkpoints.open_in(tx, topic)[:10]:
        tx.authors |= checkpoint.authors
        lines.append(pending.line(checkpoint, checkpoint.link))
    facts = []
    if topic.track_id:
        facts.append(f"Implementing track {topic.track_id}.")
    if topic.pace.muted:
        facts.append("Muted: I make no offers here.")
    elif not channels.is_watched(tx, topic.channel):
        facts.append("I am not watching this channel.")
    body = joined(lines, "\n") or ("Nothing is open here.",)
    return Card(body=body, notes=((" ".join(facts),),) if facts else ())


def reader_of(tx: Tx, asked: Command | Click) -> InChannel | InPrivate:
    """A slash command or a click does not say if it is direct, but is answered privately."""
    here = tx.db.get(Channel, asked.channel)
    is_direct = asked.direct if isinstance(asked, Message) else not (here and here.space)
    return InPrivate(asked.channel, asked.author.id) if is_direct else InChannel(asked.channel)


def log_card(tx: Tx, words: str, asked: Command) -> Card:
    query, reader = filters.query_in(words, asked.channel, asked), reader_of(tx, asked)
    query = query.but(q=query.words, words="", limit=MOST_DECISIONS)
    card = (_closest_card if query.q else _latest_card)(tx, reader, query)
    return _with_caveat(tx, reader, card)


def _closest_card(tx: Tx, reader: Reader, query: Query) -> Card:
    found = search.find(tx, reader, query).entries
    title = f"Closest to “{cut(query.q, 60)}”"
    card = _listing(tx, reader, title, found) if found else note(NO_MATCH)
    quoted = [one.quoted for one in passages.closest(tx, reader, query) or ()]
    return card.but(body=joined([card.body, *quoted[: passages.MOST_SHOWN]], "\n\n"))


def approvals_card(tx: Tx, click: Click, written: str) -> Card:
    """Answer the button under the latest decisions."""
    try:
        query = Query.model_validate(dict(parse_qsl(written)))
    except ValidationError as error:
        raise RefusedError(describe_invalid(error)) from error
    query = query.but(only="approvals", limit=MOST_DECISIONS)
    reader = reader_of(tx, click)
    return _with_caveat(tx, reader, _latest_card(tx, reader, query))


def _with_caveat(tx: Tx, reader: Reader, card: Card) -> Card:
    missed = {PARTIAL: visibility.is_partial, SOME_SERVERS: visibility.skips_servers}
    caveats = ((words,) for words, applies in missed.items() if applies(tx, reader))
    return card.but(notes=(*caveats, *card.notes))


def _latest_card(tx: Tx, reader: Reader, query: Query) -> Card:
    """List decisions, with a button for the approvals. With no decisions, list those at once."""
    found = {
        only: search.find(tx, reader, query.but(only=only)).entries
        for only in ([query.only] if query.only else ["decisions", "approvals"])
    }
    narrowed = query.model_dump(mode="json", exclude={"limit"}, exclude_defaults=True)
    if not (shown := [only for only in found if found[only]]):
        return note(NO_MATCH if narrowed else "No decisions yet.")
    card = _listing(tx, reader, f"Latest {shown[0]}", found[shown[0]])
    if len(shown) == 1:
        return card
    action = str(ListApprovals(urlencode(narrowed, safe=":")))
    if len(action) > LONGEST_ACTION:
        return card.but(notes=(("For approvals, add ", code("only:approvals"), "."),))
    return card.but(buttons=(Button(action=action, label="Approvals"),))


def _listing(tx: Tx, reader: Reader, title: str, found: list[Found]) -> Card:
    narrowing = ("To narrow it: ", joined(map(code, filters.EXAMPLES), " "))
    return Card(
        title=title,
        body=joined((decision_line(tx, one) + _fate(tx, reader, one) for one in found), "\n\n"),
        notes=(joined(narrowing, ""),) if len(found) == MOST_DECISIONS else (),
    )


def decision_line(tx: Tx, entry: Entry) -> Text:
    tx.authors |= log.authors_of(tx, entry.seq)
    mark, word, _ = display.outcome_of(entry)
    people = [named(Person(id=one, name=entry.names.get(one, ""))) for one in entry.decided_by]
    others = (f" and {len(people) - 2} more",) if len(people) > 2 else ()
    by: Text = (" · ", *joined(people[:2]), *others) if people else ()
    if not people and entry.chosen_via:
        by = (f" · by {entry.chosen_via}",)
    why = (f"\n“{cut(' '.join(entry.reason.split()), 100)}”",) if entry.reason else ()
    result = bold(cut(" ".join((entry.choice or word or entry.status).split()), 70))
    return (
        link(cut(entry.title, LISTED_TITLE), entry.link),
        f"\n{mark} " if mark else "\n",
        result,
        *((f" · {entry.caveat}",) if entry.caveat else ()),
        *by,
        " · ",
        entry.imported_day or moment(entry.time),
        # For `log edit` and `log undo`.
        *((f" · no. {entry.seq}",) if entry.kind in RENAMABLE else ()),
        *page_link(entry),
        *((" · imported",) if entry.source else ()),
        *why,
    )


def title_link(entry: Entry) -> str | Span:
    """An imported decision has no thread, but may have a page."""
    local = traits_of(entry.channel).local
    address = entry.link or (local.entry_link(entry.seq) if local else "")
    return link(cut(" ".join(entry.title.split()), LISTED_TITLE), address)


def page_link(entry: Entry) -> Text:
    """Only the built-in chat's readers are signed in, and can open an entry's page."""
    local = traits_of(entry.channel).local
    return (" · ", link("Details", local.entry_link(entry.seq))) if local else ()


def _fate(tx: Tx, reader: Reader, found: Found) -> Text:
    lines: list[str | Span] = ["\nReopened since."] if found.reopened else []
    for words, seq in (("Replaces", found.supersedes), ("Replaced by", found.superseded_by)):
        if seq:
            tx.authors |= log.authors_of(tx, seq)
            other = search.entry(tx, reader, seq)
            lines += [f"\n{words} ", title_link(other)]
    return tuple(lines)
