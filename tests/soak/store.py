"""Looking into the servers' database."""

import json
from collections import defaultdict
from contextlib import suppress

from sqlmodel import col, select

from core.engine.transaction import Engine
from core.features import tokens, vitals
from core.features.context import TopicContext
from core.model.errors import UnavailableError
from core.model.log import chain
from core.model.policy import Policy
from core.store.database import Database
from core.store.tables import (
    Checkpoint,
    DeferredEvent,
    Job,
    LogEntry,
    PendingAnswer,
    StoredMessage,
    TrackDocument,
)
from tests.soak.evidence import TITLE, Stored


class Store:
    def __init__(self, location):
        self._engine = Engine(Database(location), Policy(), TopicContext)

    def close(self):
        self._engine.database.close()

    def token(self, name, **limits):
        with self._engine.write() as tx:
            return tokens.create(tx, name, **limits)

    def has_message(self, channel, ref):
        with suppress(UnavailableError), self._engine.read() as tx:
            return tx.db.scalar(select(StoredMessage.id).filter_by(channel=channel, ref=ref))

    def is_done_with(self, person):
        """Tell whether all that was acknowledged to someone has been counted or refused."""
        with suppress(UnavailableError), self._engine.read() as tx:
            # In this order, since an event can turn into an answer.
            return not any(
                tx.db.count(one, person=person) for one in (DeferredEvent, PendingAnswer)
            )

    def undone(self):
        """Name what the servers have yet to do. A job for later, such as a held copy, can wait."""
        with self._engine.read() as tx:
            pressing = col(Job.run_id).is_not(None) | col(Job.leased) | (col(Job.due_at) <= tx.now)
            counts = {
                "jobs": tx.db.count(Job, col(Job.due_at).is_not(None), pressing),
                "events": tx.db.count(DeferredEvent),
                "answers": tx.db.count(PendingAnswer),
                "posts": vitals.measure(tx).unsent_posts,
            }
        return [f"{count} {name} were left undone" for name, count in counts.items() if count]

    def chain(self):
        with self._engine.read() as tx:
            links = select(LogEntry.hash, LogEntry.facts, LogEntry.texts).order_by(LogEntry.seq)
            return [chain.Link(*row) for row in tx.db.exec(links)]

    def checkpoints(self, links):
        logged = defaultdict(list)
        for facts in (json.loads(link.facts) for link in links):
            if facts["listed"]:
                logged[facts.get("id")].append(facts["status"])
        with self._engine.read() as tx:
            return {row.id: _stored(row, logged[row.id]) for row in tx.db.exec(select(Checkpoint))}

    def kept(self, links):
        found = []
        for link in links:
            entry = chain.unseal(link)
            found.append((entry.kind, link.texts))
            if entry.kind == "vote":
                ballots = [(who, entry.choice) for who in entry.decided_by]
                ballots += [(one.person, one.words) for one in entry.dissent]
                found += [("ballot", f"{entry.title} {who}: {what}") for who, what in ballots]
        with self._engine.read() as tx:
            found += [("message", text) for text in tx.db.exec(select(StoredMessage.text))]
            designs = select(TrackDocument.text).where(col(TrackDocument.name).startswith("design"))
            found += [("track", text) for text in tx.db.exec(designs)]
        by_title = defaultdict(list)
        for kind, text in found:
            # Further on it may cite other cases.
            if title := TITLE.search(text):
                by_title[title[0]].append((kind, text))
        return dict(by_title)


def _stored(row, logged):
    deciders = tuple(one.by.id for one in row.deciding_answers if one.by)
    closed_at = row.answers[-1].at if row.decided_at and deciders else row.decided_at
    return Stored(
        title=row.ask.card.title,
        is_gate=row.kind == "gate",
        status=row.status,
        via=row.via,
        outcome=(row.status, row.choice, deciders) if row.decided_at else None,
        takes_answers=row.takes_answers,
        closed_at=closed_at and closed_at.timestamp(),
        closing={one.key for one in row.ask.options if one.closes},
        answers={(one.by.id, one.option): one.at.timestamp() for one in row.answers if one.by},
        claimed=row.claimed_at is not None,
        logged=logged,
    )
