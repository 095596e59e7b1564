"""What must hold after a fault run. Each check gives one line for each breach."""

import json
from collections import Counter
from hashlib import sha256

from core.model.checkpoints import PASSING
from tests.soak.evidence import MARK


def nothing_acknowledged_is_lost(evidence):
    for case in evidence.cases:
        if missing := case.ids - {one.id for one in evidence.stored.get(case.title, ())}:
            yield f"{_name(case)}: {min(missing)} was opened, and is gone"
    for case, stored in _pairs(evidence):
        if case.outcomes and not stored.outcome:
            yield f"{_name(case)}: its outcome was given out, and it is open again"
        if case.claims and not stored.claimed:
            yield f"{_name(case)}: its claim is gone"
        for one in case.attempts:
            if one.entitled and one.acknowledged_at and not one.told_to_retry:
                # It counted, or else the checkpoint was closed already.
                times = (stored.answers.get((one.person, one.option)), stored.decided_at)
                if not any(time and time <= one.acknowledged_at for time in times):
                    yield f"{_name(case)}: the acknowledged answer of {one.person} did nothing"


def nothing_is_decided_twice(evidence):
    for case in evidence.cases:
        if len(case.ids) > 1 or len(evidence.stored.get(case.title, ())) > 1:
            yield f"{_name(case)}: one request opened several checkpoints"
        if case.claims > 1:
            yield f"{_name(case)}: claimed {case.claims} times"
    for case, stored in _pairs(evidence):
        if stored.outcome and case.outcomes - {stored.outcome}:
            yield f"{_name(case)}: {case.outcomes} given out, and {stored.outcome} stored"
        if stored.logged != ([stored.status] if stored.outcome else []):
            yield f"{_name(case)}: it is {stored.status}, and the log has {stored.logged}"


def required_passes_only_by_people(evidence):
    for case, stored in _pairs(evidence):
        if case.request["level"] == "required" and stored.status in PASSING:
            _, choice, deciders = stored.outcome
            willing = {
                one.person
                for one in case.attempts
                if one.entitled and one.option == (choice or "Approve")
            }
            if len(set(deciders)) < case.request.get("quorum", 1) or set(deciders) - willing:
                yield f"{_name(case)}: passed by {deciders}, though only {willing} chose that"


def no_card_is_posted_twice(evidence):
    for case in evidence.cases:
        copies = Counter((one.channel, one.is_card) for one in evidence.shown.get(case.title, ()))
        for (channel, _), count in copies.items():
            if count > 1:
                yield f"{_name(case)}: posted {count} times in {channel}"


def buttons_are_live_only_while_open(evidence):
    for case, stored in _pairs(evidence):
        cards = [one for one in evidence.shown.get(case.title, ()) if one.is_card]
        if case.channel not in [one.channel for one in cards]:
            yield f"{_name(case)}: it has no card"
        for card in cards:
            if card.has_buttons == bool(stored.outcome):
                state = "has" if card.has_buttons else "lacks"
                yield f"{_name(case)}: {stored.status}, and {state} buttons in {card.channel}"


def the_chain_verifies(evidence):
    """Worked out here, so that it does not rest on the product's own `log verify`."""
    previous = "0" * 64
    for seq, link in enumerate(evidence.chain, 1):
        facts, texts = json.loads(link.facts), json.loads(link.texts)
        digests = {name: _sha(one["salt"] + one["text"]) for name, one in texts.items()}
        if (facts["seq"], facts["prev"], link.hash) != (seq, previous, _sha(link.facts)):
            yield f"entry {seq} does not follow from the one before"
        if digests != {name: one["digest"] for name, one in facts["texts"].items()}:
            yield f"entry {seq} has another text than was hashed"
        previous = link.hash


def everything_goes_on(evidence):
    yield from (f"{_name(case)}: stuck at {case.stuck}" for case in evidence.cases if case.stuck)
    yield from evidence.crashes
    yield from (f"Slack refused a malformed call: {call}" for call in evidence.malformed_calls)


def logs_hold_no_text_or_secret(evidence):
    for line in evidence.server_logs.splitlines():
        if any(private in line for private in (MARK, *evidence.secrets)):
            yield line[:300]


CHECKS = (
    nothing_acknowledged_is_lost,
    nothing_is_decided_twice,
    required_passes_only_by_people,
    no_card_is_posted_twice,
    buttons_are_live_only_while_open,
    the_chain_verifies,
    everything_goes_on,
    logs_hold_no_text_or_secret,
)


def breaches(evidence):
    return {check.__name__: list(check(evidence)) for check in CHECKS}


def _pairs(evidence):
    return [(case, one) for case in evidence.cases for one in evidence.stored.get(case.title, ())]


def _name(case):
    return f"{case.title} ({case.story})"


def _sha(text):
    return sha256(text.encode()).hexdigest()
