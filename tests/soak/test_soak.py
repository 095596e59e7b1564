"""A short fault run, and proof that each of its checks can fail."""

import asyncio
from copy import deepcopy

import pytest

from tests.harness import need_program
from tests.postgres import find_programs
from tests.soak import checks
from tests.soak.evidence import Attempt, Shown
from tests.soak.faults import DECK
from tests.soak.run import soak

BETWEEN_FAULTS = 5
AT_ONCE = 15


@pytest.mark.timeout(900)
def test_nothing_is_lost_or_done_twice_through_every_kind_of_fault(tmp_path):
    if not find_programs():
        need_program("initdb")
    size = BETWEEN_FAULTS * len(DECK)
    run = soak(tmp_path, checkpoints=size, between_faults=BETWEEN_FAULTS, at_once=AT_ONCE, seed=1)
    evidence = asyncio.run(run)
    assert {check: lines for check, lines in checks.breaches(evidence).items() if lines} == {}
    assert sorted(evidence.faults.elements()) == sorted(DECK)
    assert len(evidence.stored) == size

    # Here, and not in tests of their own, since parallel workers would each repeat the run.
    assert set(HARMS.values()) == set(checks.CHECKS)
    for harm, check in HARMS.items():
        harmed = deepcopy(evidence)
        case = next(one for one in harmed.cases if one.story == "approved_and_claimed")
        harm(harmed, case, *harmed.stored[case.title])
        assert list(check(harmed)), f"{check.__name__} missed {harm.__name__}"


HARMS = {}


def caught_by(check):
    return lambda harm: HARMS.setdefault(harm, check)


@caught_by(checks.nothing_acknowledged_is_lost)
def a_vanished_checkpoint(evidence, case, stored):
    del evidence.stored[case.title]


@caught_by(checks.nothing_acknowledged_is_lost)
def a_forgotten_outcome(evidence, case, stored):
    stored.outcome = None


@caught_by(checks.nothing_acknowledged_is_lost)
def a_forgotten_claim(evidence, case, stored):
    case.claims, stored.claimed = 1, False


@caught_by(checks.nothing_acknowledged_is_lost)
def a_dropped_click(evidence, case, stored):
    early = stored.decided_at - 1
    case.attempts.append(Attempt("slack:UEARLY", "Approve", True, early, early))


@caught_by(checks.nothing_is_decided_twice)
def a_request_that_opened_two(evidence, case, stored):
    evidence.stored[case.title].append(stored)


@caught_by(checks.nothing_is_decided_twice)
def two_outcomes(evidence, case, stored):
    case.outcomes.add(("rejected", None, ("slack:U001",)))


@caught_by(checks.nothing_is_decided_twice)
def two_entries(evidence, case, stored):
    stored.logged *= 2


@caught_by(checks.nothing_is_decided_twice)
def two_claims(evidence, case, stored):
    case.claims = 2


@caught_by(checks.required_passes_only_by_people)
def approved_by_nobody(evidence, case, stored):
    stored.outcome = ("approved", None, ())


@caught_by(checks.required_passes_only_by_people)
def approved_by_the_guest(evidence, case, stored):
    stored.outcome = ("approved", None, ("slack:UGUEST",))


@caught_by(checks.required_passes_only_by_people)
def approved_short_of_a_quorum(evidence, case, stored):
    case.request["quorum"] = 2


@caught_by(checks.no_card_is_posted_twice)
def a_second_card(evidence, case, stored):
    evidence.shown[case.title].append(Shown(case.channel, is_card=True, has_buttons=False))


@caught_by(checks.buttons_are_live_only_while_open)
def a_copy_with_buttons(evidence, case, stored):
    evidence.shown[case.title].append(Shown("DU001", is_card=True, has_buttons=True))


@caught_by(checks.buttons_are_live_only_while_open)
def no_card(evidence, case, stored):
    del evidence.shown[case.title]


@caught_by(checks.the_chain_verifies)
def a_missing_entry(evidence, case, stored):
    del evidence.chain[5]


@caught_by(checks.the_chain_verifies)
def a_changed_text(evidence, case, stored):
    link = evidence.chain[-1]
    evidence.chain[-1] = link._replace(texts=link.texts.replace("soak", "sock"))


@caught_by(checks.everything_goes_on)
def a_story_that_never_ends(evidence, case, stored):
    case.stuck = "answering"


@caught_by(checks.logs_hold_no_text_or_secret)
def a_logged_title(evidence, case, stored):
    evidence.server_logs += f"\nCould not post {case.title}"
