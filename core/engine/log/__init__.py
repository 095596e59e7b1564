"""Appending to the decision log."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import insert

from core.engine.log import amended, head, indexing, superseding, talk
from core.engine.log.head import lock as lock
from core.engine.transaction import Tx
from core.model.cards import plain
from core.model.checkpoints import HAND_OVER, Answer
from core.model.kinds import GATE
from core.model.log import chain
from core.model.log.chain import Share, Written
from core.model.log.entries import REOPENED
from core.model.people import Person
from core.model.steps import Record
from core.store.batch import Write
from core.store.tables import Checkpoint, LogEntry, Run, Topic

_COPIED = ("kind", "listed", "channel", "supersedes", "successor")
_INSERT = Write(insert(LogEntry.__table__))


def add_answer(tx: Tx, topic: Topic, checkpoint: Checkpoint, answer: Answer | None) -> None:
    """Log an answer, or an ending without one. `checkpoint` is as that left it."""
    ask = checkpoint.ask
    decided = checkpoint.decided_at is not None
    option = ask.option(answer.option) if answer else None
    answers = checkpoint.deciding_answers if decided else [answer] if answer else []
    people = [one.by for one in answers if one.by]
    # A part of a quorum leaves the checkpoint open.
    status = checkpoint.status if decided or not option or option.status == "deferred" else "open"
    asker = [checkpoint.owner] if checkpoint.owner else []
    speaker = [answer.by.id] if answer and answer.by else []
    labelled_by = option.authors if option else ()
    # A menu is headed by its session's subject, which may be someone else's.
    titled_by = asker if ask.traits.listed else [*asker, *checkpoint.authors]
    texts = {
        "title": Written(ask.card.title or ask.card.summary(), titled_by),
        "reason": Written(answer.reason if answer else None, speaker),
        "response": Written(answer.words if answer else None, [*speaker, *labelled_by]),
    }
    if option and (status == "answered" or (status == "open" and option.status == "answered")):
        texts["choice"] = Written(option.label, [*asker, *labelled_by])
        if answer and answer.via == "button" and ask.traits.listed:
            # A button's words are its label.
            texts["response"] = Written(answer.words, speaker + asker)
    if ask.traits.listed:
        shown = "\n\n".join(filter(None, (plain(ask.card.body), ask.card.details)))
        texts["details"] = Written(shown, [*asker, *checkpoint.authors] if ask.edited else asker)
    texts |= _names(who for one in ask.hand_overs for who in (one.by, one.to))
    if ask.edited:
        texts |= {"original": Written(ask.edited.original, asker), **_names([ask.edited.by])}
    # Its options tell a choice that nobody answered from a yes-or-no.
    is_choice = ask.kind == GATE.name and any(one.status == "answered" for one in ask.options)
    if decided and (option or is_choice):
        # Reject, Revise, Defer and other ways to approve are no alternatives that anyone weighed.
        others = [one for one in ask.options if one is not option and one.closes]
        choices = [one for one in others if one.status == "answered" or one is ask.options[0]]
        weighed = choices if ask.traits.listed else others
        for index, one in enumerate(weighed):
            texts[f"alternative.{index}"] = Written(one.label, [*asker, *one.authors])
    facts = _about(checkpoint) | {
        "kind": ask.kind,
        "listed": ask.traits.listed and status != "open",
        "status": status,
        "via": answer.via if answer and (answer.option or checkpoint.has_expired) else None,
    }
    # A default that nobody chose settles nothing.
    append(tx, topic, facts, texts, people, checkpoint.asker, checkpoint.token_id, bool(people))


def add_hand_over(tx: Tx, topic: Topic, checkpoint: Checkpoint) -> None:
    """Log a checkpoint's latest hand-over as a step."""
    ask = checkpoint.ask
    giver, taker = ask.hand_overs[-1].by, ask.hand_overs[-1].to
    texts = {
        "title": Written(ask.card.title, filter(None, [checkpoint.owner])),
        "choice": Written(f"Handed over to {taker.label}", [taker.id]),
        **_names(who for one in ask.hand_overs for who in (one.by, one.to)),
    }
    facts = _about(checkpoint) | {"kind": HAND_OVER, "listed": False, "status": "open"}
    append(tx, topic, facts, texts, [giver], checkpoint.asker, checkpoint.token_id)


def add_record(tx: Tx, topic: Topic, record: Record, run: Run) -> None:
    answer = record.answered.answer if record.answered else None
    checkpoint = tx.db.get_one(Checkpoint, record.answered.checkpoint) if record.answered else None
    speaker = [answer.by] if answer and answer.by else []
    said_by = tuple(person.id for person in speaker)
    option = checkpoint.ask.option(answer.option) if checkpoint and answer else None
    # An answer's words may repeat its label.
    worded_by = said_by + (option.authors if option else ())
    texts = {
        **_texts_of(record, answer, said_by, run),
        "response": Written(answer.words if answer else None, worded_by),
        **_names([*record.authors, *record.consulted, *(who for who, _ in record.dissent)]),
    }
    if record.listed and record.settles and not record.document:
        texts |= talk.context_of(tx, topic)
    facts = (_about(checkpoint) if checkpoint else {}) | {
        "kind": record.kind,
        "listed": record.listed,
        "status": record.status,
        "via": answer and answer.via,
        "supersedes": record.supersedes,
        "consulted": [person.id for person in record.consulted] or None,
    }
    owner = checkpoint.asker if checkpoint else None
    append(
        tx, topic, facts, texts, record.decided_by or speaker, owner, run.token_id, record.settles
    )


def add_step(
    tx: Tx,
    topic: Topic,
    by: Person,
    title: str,
    facts: dict[str, Any],
    texts: Mapping[str, Written] | None = None,
) -> None:
    """Log what someone did about a decision. The title is in the bot's words."""
    facts = facts | {"listed": False, "status": "answered"}
    append(tx, topic, facts, {"title": Written(title), **(texts or {})}, [by], None, None)


def append(
    tx: Tx,
    topic: Topic,
    facts: dict[str, Any],
    texts: Mapping[str, Written],
    decided_by: Iterable[Person],
    asker: Person | None,
    token_id: int | None,
    settles: bool = True,
) -> None:
    people = list(decided_by)
    if facts["kind"] == REOPENED:
        superseding.reopen(tx, topic, facts["supersedes"])
    facts |= {
        "channel": topic.channel,
        "decided_by": [person.id for person in people],
        "asked_by": asker and asker.id,
    }
    texts = {**texts, **_names([*filter(None, [asker]), *people])}
    extend_chain(tx, facts, texts, topic_id=topic.id, token_id=token_id)
    settles = settles and facts["listed"] and facts["status"] in superseding.SETTLING
    # Most entries are a program's approvals, which can replace only what was reopened.
    is_routine = indexing.is_approval_by(facts, texts) and not (topic.reopened or facts.get("name"))
    if settles and not (is_routine or facts.get("supersedes")):
        superseding.note_settled(tx, lock(tx).seq)


def extend_chain(
    tx: Tx, facts: dict[str, Any], texts: Mapping[str, Written], **origin: int | None
) -> None:
    last = lock(tx)
    seq = last.seq + 1
    link = chain.seal({"seq": seq, "prev": last.hash, "time": tx.now.isoformat()} | facts, texts)
    head.move(tx, last._replace(seq=seq, hash=link.hash))
    copies = {name: facts.get(name) for name in _COPIED}
    # An imported entry has the time of its decision.
    time = datetime.fromisoformat(facts["time"]) if "time" in facts else tx.now
    row = {"seq": seq, "time": time, **link._asdict(), **copies, **origin}
    tx.db.write(_INSERT, row, ("entry", seq))
    is_approval = indexing.is_approval_by(facts, (name for name in texts if texts[name].text))
    indexing.follow(tx, may_wait=is_approval)


def authors_of(tx: Tx, seq: int, *, document: bool = False) -> set[str]:
    """Give those who wrote or amended an entry, leaving out its long texts unless asked for."""
    row = tx.db.get_one(LogEntry, seq)
    return {
        author
        for one in (row, *amended.amendments_of(tx, [row])[seq])
        for name, text in json.loads(one.facts)["texts"].items()
        if document or not chain.whole_name(name).startswith(("document.", "context"))
        for author in text["by"]
    }


def _about(checkpoint: Checkpoint) -> dict[str, Any]:
    ask = checkpoint.ask
    shown = [ask.card.as_text(), *(option.label for option in ask.options)]
    return {
        "id": checkpoint.id,
        "name": ask.name,
        "level": ask.level,
        "project": ask.project,
        "agent": ask.agent,
        "requester": checkpoint.requester,
        "asked_at": checkpoint.created_at.isoformat(),
        "shown_hash": chain.digest("\n".join(shown)),
        "action_hash": checkpoint.action_hash,
        "edited_by": ask.edited and ask.edited.by.id,
        "hand_overs": [{"by": one.by.id, "to": one.to.id} for one in ask.hand_overs] or None,
        "link": checkpoint.link,
    }


def _texts_of(
    record: Record, answer: Answer | None, said_by: tuple[str, ...], run: Run
) -> dict[str, Written]:
    anyone = (*(person.id for person in record.authors), *filter(None, [run.owner]), *run.authors)
    shares: dict[str, Sequence[Share]] = {
        "reason": [
            Share(said_by if answer and answer.reason == record.reason else anyone + said_by)
        ],
        **{f"dissent.{who.id}": [Share((who.id,))] for who, _ in record.dissent},
        **record.shares,
    }
    stated = {"title": record.title, "choice": record.choice, "reason": record.reason}
    stated |= {f"alternative.{index}": text for index, text in enumerate(record.alternatives)}
    stated |= {f"dissent.{who.id}": words for who, words in record.dissent}
    if record.document:
        stated[f"document.{record.document.name}"] = record.document.text
    texts: dict[str, Written] = {}
    for name, text in stated.items():
        known = shares.get(name) or shares.get(name.partition(".")[0])
        texts |= chain.in_shares(name, text, known or [Share(anyone)])
    return texts


def _names(people: Iterable[Person]) -> dict[str, Written]:
    return {f"name.{one.id}": Written(one.name, [one.id]) for one in people if one.name}
