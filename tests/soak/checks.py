"""What must hold after a fault run. Each check gives one line for each breach."""

import json
import math
from collections import Counter
from hashlib import sha256

from core.model.checkpoints import PASSING
from tests.soak.evidence import MARK

# After this long, both platforms tell whoever tapped that it failed.
ACKNOWLEDGE_SECONDS = 3
# Allowed for a tap to reach a server.
TRANSIT_SECONDS = 1


def nothing_acknowledged_is_lost(evidence):
    for case in evidence.cases:
        for missing in case.ids - evidence.stored.keys():
            yield f"{_name(case)}: {missing} was opened, and is gone"
        for one, count in _expected(evidence, case):
            is_owed = one.attempts is None or any(each.is_acknowledged for each in one.attempts)
            if is_owed and count < one.least:
                yield f"{_name(case)}: {count} of {one.least} kept: {one.kind} {one.words!r}"
        for one, stored in _acknowledged(evidence, case):
            # It counted, or else the checkpoint was closed already.
            times = (stored.answers.get((one.person, one.option)), stored.closed_at)
            limit = one.acknowledged_at if one.is_prompt else math.inf
            is_in_time = any(time and time <= limit for time in times)
            # While an answer waits for a look-up, a requester can cancel, and someone who answered
            # at the same moment can reject or give the same answer.
            rivals = {
                other.option
                for other in case.attempts
                if other.person != one.person
                and (other.person, other.option) in stored.answers
                and other.sent_at <= one.acknowledged_at
            }
            is_overtaken = stored.closed_at and not times[0] and rivals & {one.option, "reject"}
            if not (is_in_time or is_overtaken or stored.status == "cancelled"):
                others = [each for each in case.attempts if each.checkpoint == one.checkpoint]
                lost = f"{one.person}'s {one.option} on {one.checkpoint} did nothing"
                yield f"{_name(case)}: {lost}, of {others}, in {stored}"
    for case, stored in _asked(evidence):
        if case.outcomes and not stored.outcome:
            yield f"{_name(case)}: its outcome was given out, and it is open again"
        if case.claims and not stored.claimed:
            yield f"{_name(case)}: its claim is gone"


def nothing_is_done_twice(evidence):
    gates = Counter(one.title for one in evidence.stored.values() if one.is_gate)
    for case in evidence.cases:
        if len(case.ids) > 1 or gates[case.title] > 1:
            yield f"{_name(case)}: one request opened several checkpoints"
        if case.claims > 1:
            yield f"{_name(case)}: claimed {case.claims} times"
        for one, count in _expected(evidence, case):
            if count > one.most:
                yield f"{_name(case)}: kept {count} times: {one.kind} {one.words!r}"
    for case, stored in _asked(evidence):
        if stored.outcome and case.outcomes - {stored.outcome}:
            yield f"{_name(case)}: {case.outcomes} given out, and {stored.outcome} stored"
        if stored.logged != ([stored.status] if stored.outcome else []):
            yield f"{_name(case)}: it is {stored.status}, and the log has {stored.logged}"
    asked = {checkpoint for case in evidence.cases for checkpoint in case.ids}
    posts = (
        (one.channel, key) for one in evidence.shown for key in {one.key} | one.offered & asked
    )
    for (channel, key), count in Counter(posts).items():
        if count > 1:
            yield f"{key} was posted {count} times in {channel}"


def no_timer_beats_an_earlier_answer(evidence):
    for case in evidence.cases:
        for one, stored in _acknowledged(evidence, case):
            if stored.via != "timer":
                continue
            is_taken = one.acknowledged_at - one.sent_at < ACKNOWLEDGE_SECONDS
            lead = (case.deadline or 0) - one.sent_at
            if one.acknowledged_at < stored.closed_at or (is_taken and lead > TRANSIT_SECONDS):
                yield f"{_name(case)}: the timer beat {one.person}, who was {lead:.1f} s early"
    for case, stored in _asked(evidence):
        if stored.via == "timer" and stored.closed_at < (case.deadline or 0):
            yield f"{_name(case)}: its timer fired early"


def no_grant_outlives_its_scope(evidence):
    for case in evidence.cases:
        ends = [one.acknowledged_at for one in case.revocations if one.is_prompt]
        end = min([*ends, case.grant_ends_by or math.inf])
        for call in case.calls:
            if call.allowed and not call.in_scope:
                yield f"{_name(case)}: allowed {call.about}"
            elif call.allowed and call.began_at > end:
                yield f"{_name(case)}: allowed {call.began_at - end:.1f} s after the grant ended"


def no_text_reaches_those_who_may_not_see_it(evidence):
    origins = {case.title: case for case in evidence.cases}
    for title, place in sorted(evidence.sightings):
        case = origins[title]
        if not evidence.readers[place] <= evidence.readers[case.channel]:
            yield f"{_name(case)}: written in {case.channel}, and shown in {place}"


def the_chain_verifies(evidence):
    return broken_links(evidence.chain)


def required_passes_only_by_people(evidence):
    for case, stored in _asked(evidence):
        if case.request["level"] == "required" and stored.status in PASSING:
            _, choice, deciders = stored.outcome
            key = f"o{case.request['options'].index(choice)}" if choice else "approve"
            willing = {one.person for one in case.attempts if one.entitled and one.option == key}
            if len(set(deciders)) < case.request.get("quorum", 1) or set(deciders) - willing:
                yield f"{_name(case)}: passed by {deciders}, though only {willing} chose that"


def buttons_are_live_only_while_open(evidence):
    live = {checkpoint for one in evidence.shown for checkpoint in one.live}
    for checkpoint, stored in evidence.stored.items():
        if checkpoint in live and not stored.takes_answers:
            yield f"{checkpoint} is {stored.status}, and has buttons"
        if checkpoint not in live and not stored.outcome:
            yield f"{checkpoint} is open, and has no buttons"


def everything_goes_on(evidence):
    yield from (f"{_name(case)}: stuck at {case.stuck}" for case in evidence.cases if case.stuck)
    yield from evidence.mishaps


def logs_hold_no_text_or_secret(evidence):
    for line in evidence.server_logs.splitlines():
        if any(private in line for private in (MARK, *evidence.secrets)):
            yield line[:300]


PROMISES = (
    nothing_acknowledged_is_lost,
    nothing_is_done_twice,
    no_timer_beats_an_earlier_answer,
    no_grant_outlives_its_scope,
    no_text_reaches_those_who_may_not_see_it,
    the_chain_verifies,
)
CHECKS = (
    *PROMISES,
    required_passes_only_by_people,
    buttons_are_live_only_while_open,
    everything_goes_on,
    logs_hold_no_text_or_secret,
)


def breaches(evidence):
    return {check.__name__: list(check(evidence)) for check in CHECKS}


def broken_links(chain):
    """Worked out here, so that it does not rest on the product's own `log verify`."""
    previous = "0" * 64
    for seq, link in enumerate(chain, 1):
        facts, texts = json.loads(link.facts), json.loads(link.texts)
        digests = {name: _sha(one["salt"] + one["text"]) for name, one in texts.items()}
        if (facts["seq"], facts["prev"], link.hash) != (seq, previous, _sha(link.facts)):
            yield f"entry {seq} does not follow from the one before"
        if digests != {name: one["digest"] for name, one in facts["texts"].items()}:
            yield f"entry {seq} has another text than was hashed"
        previous = link.hash


def _asked(evidence):
    """Pair each program's request with its checkpoint."""
    ids = ((case, checkpoint) for case in evidence.cases for checkpoint in case.ids)
    return [(case, evidence.stored[one]) for case, one in ids if one in evidence.stored]


def _acknowledged(evidence, case):
    """Pair each answer that should have closed a checkpoint with that checkpoint."""
    for one in case.attempts:
        stored = evidence.stored.get(one.checkpoint)
        if one.is_acknowledged and stored and one.option in stored.closing:
            yield one, stored


def _expected(evidence, case):
    kept = evidence.kept.get(case.title, ())
    for one in case.expected:
        yield one, sum(kind == one.kind and one.words in text for kind, text in kept)


def _name(case):
    return f"{case.title} ({case.story} in {case.channel})"


def _sha(text):
    return sha256(text.encode()).hexdigest()
