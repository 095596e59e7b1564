"""Putting a question to the log and the docs folder, and wording what was found."""

from core.engine import log
from core.engine.conversation import visibility
from core.engine.delivery import display
from core.engine.log import matching, passages, search
from core.engine.log.superseding import SETTLING
from core.engine.transaction import Tx
from core.features.listings import page_link, title_link
from core.flows.why import Source, Why
from core.model.cards import Card, Field, Span, Text, bold, cut, joined, link, moment, named, plain
from core.model.log.queries import Found, InChannel, InPrivate, Operator, Page, Query
from core.model.people import Person
from core.model.requests import Caller

MOST_DECISIONS, MOST_NAMES = 3, 3
Asker = InChannel | InPrivate | Operator


def has_subject(question: str) -> bool:
    return bool(matching.subject(question[:2000]))


def closest(tx: Tx, reader: Asker, query: Query) -> Why:
    if not has_subject(query.q):
        return Why(question=query.q)
    found = decisions(tx, reader, query)
    tx.authors |= {who for one in found for who in log.authors_of(tx, one.seq, document=True)}
    docs = passages.closest(tx, reader, query)
    quoted = [Source(line=(one.quoted,), text=one.quoted) for one in docs or ()]
    told = (_decision(one).but(is_in_best=one.seq == found[0].supersedes) for one in found)
    return Why(
        question=query.q,
        sources=(*told, *quoted[: passages.MOST_SHOWN]),
        best=_in_full(tx, reader, found[0]) if found else None,
        missed_docs=docs is None,
        missed_channels=visibility.is_partial(tx, reader),
        missed_servers=visibility.skips_servers(tx, reader),
    )


def for_program(tx: Tx, caller: Caller, query: Query) -> Page:
    page = search.find(tx, caller, query)
    return page.but(passages=passages.closest(tx, caller, query) or [])


def decisions(tx: Tx, reader: Asker, query: Query) -> list[Found]:
    """Give the closest, each after the latest successor of it that the reader may see."""
    found: dict[int, Found] = {}
    for one in search.find(tx, reader, query.but(limit=MOST_DECISIONS)).entries:
        latest, passed = one, {one.seq}
        while latest.superseded_by and latest.superseded_by not in passed:
            passed.add(latest.superseded_by)
            latest = search.entry(tx, reader, latest.superseded_by)
        found |= {latest.seq: latest, one.seq: one}
    return list(found.values())[:MOST_DECISIONS]


def _in_full(tx: Tx, reader: Asker, entry: Found) -> Card:
    told = {
        "Why" if entry.own_reason else "Context": entry.reason,
        "Not taken": ", ".join(entry.alternatives) if entry.choice else "",
        "Dissent": "; ".join(f"{entry.name_of(one.person)}: {one.words}" for one in entry.dissent),
    }
    fields = [Field(name=name, text=(_short(text, 300),)) for name, text in told.items() if text]
    if entry.supersedes:
        tx.authors |= log.authors_of(tx, entry.supersedes)
        older = search.entry(tx, reader, entry.supersedes)
        fields.append(Field(name="Replaces", text=_in_brief(older)))
    facts = (_standing(entry), _deciders(entry), (_day(entry),), (f"no. {entry.seq}",))
    title, outcome = link(_short(entry.title, 200), entry.link), _outcome(entry, 200)
    return Card(
        body=(title, "\n", bold(outcome)) if outcome else (title,),
        fields=tuple(fields),
        lead=(*joined(filter(None, facts), " · "), *page_link(entry)),
    )


def _decision(entry: Found) -> Source:
    standing = _standing(entry)
    is_doubtful = entry.superseded_by or entry.reopened
    line = (*_in_brief(entry), " · ", _day(entry))
    told = {
        f"{'Approval' if entry.is_approval else 'Decision'} no. {entry.seq}": entry.title,
        "Outcome": _outcome(entry, 1000),
        "Standing": plain(standing),
        "Decided": f"{entry.time:%Y-%m-%d} {plain(_deciders(entry))}",
        "Why": entry.own_reason,
        "Not taken": ", ".join(entry.alternatives),
        "Dissent": "; ".join(one.words for one in entry.dissent),
        "Context": entry.context,
        "Details": entry.details or (entry.document and entry.document.text),
    }
    return Source(
        line=(*line, " · ", *standing) if is_doubtful else line,
        text="\n".join(f"{name}: {_short(text, 2000)}" for name, text in told.items() if text),
    )


def _in_brief(entry: Found) -> Text:
    outcome = _outcome(entry, 70)
    return (title_link(entry), f": {outcome}") if outcome else (title_link(entry),)


def _outcome(entry: Found, longest: int) -> str:
    """It is empty if the title says it all."""
    _, word, _ = display.outcome_of(entry)
    status = "" if entry.status == "answered" else entry.caveat or word or entry.status
    choice = entry.choice if entry.choice != entry.title else None
    return _short(": ".join(filter(None, (status, choice))), longest)


def _standing(entry: Found) -> Text:
    if entry.superseded_by:
        return (f"Replaced by no. {entry.superseded_by}",)
    if entry.reopened:
        return ("Reopened since",)
    stands = entry.status in SETTLING and not (entry.is_approval or entry.caveat)
    return ("Still stands",) if stands else ()


def _deciders(entry: Found) -> Text:
    people = [named(Person(id=one, name=entry.names.get(one, ""))) for one in entry.decided_by]
    if not people:
        return (f"by {entry.chosen_via}",) if entry.chosen_via else ()
    more = len(people) - MOST_NAMES
    return (*joined(people[:MOST_NAMES]), *([f" and {more} more"] if more > 0 else []))


def _day(entry: Found) -> str | Span:
    return entry.imported_day or moment(entry.time).but(text=f"{entry.time:%d %b %Y}")


def _short(text: str, longest: int) -> str:
    return cut(" ".join(text.split()), longest)
