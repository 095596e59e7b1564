"""Short fault runs, and proof that each of their checks can fail."""

import asyncio
from collections import Counter
from copy import deepcopy
from pprint import pformat

import pytest

from tests.harness import need_program
from tests.postgres import find_programs
from tests.soak import checks
from tests.soak.evidence import Attempt, Call, Shown
from tests.soak.faults import DECK
from tests.soak.run import Plan, soak
from tests.soak.sabotage import SABOTAGES
from tests.soak.stories import STORIES
from tests.soak.upgrade import upgrade

DATABASES = ("sqlite", "postgresql")
SHORT = tuple(name for name in STORIES if name != "granted_until_it_runs_out")


@pytest.fixture
def folders(tmp_path):
    """Both databases go in one test, so that their waits overlap."""
    if not find_programs():
        need_program("initdb")
    for name in DATABASES:
        (tmp_path / name).mkdir()
    return {name: tmp_path / name for name in DATABASES}


@pytest.mark.timeout(1200)
async def test_every_promise_holds_through_every_kind_of_fault(folders):
    # With one seed odd and one even, each story is told on both platforms.
    runs = await asyncio.gather(
        *(
            soak(folder, Plan(name, seed, 200, 1, len(DECK), 8, SHORT, talk=0.1))
            for seed, (name, folder) in enumerate(folders.items())
        )
    )
    for evidence in runs:
        found = checks.breaches(evidence)
        assert not any(found.values()), pformat(found)
        assert {case.story for case in evidence.cases} == set(SHORT)
    assert sum((one.faults for one in runs), Counter()).keys() >= {"kill", *DECK}

    # Here, and not in tests of their own, since parallel workers would each repeat the runs.
    assert set(HARMS.values()) == set(checks.CHECKS)
    for harm, check in HARMS.items():
        harmed = deepcopy(runs[0])
        case = told(harmed, "approved_and_claimed")
        harm(harmed, case, harmed.stored[min(case.ids)])
        assert list(check(harmed)), f"{check.__name__} missed {harm.__name__}"


async def test_an_upgrade_that_is_killed_midway_loses_nothing(folders):
    await asyncio.gather(*(upgrade(folders[name], name, entries=200, kills=2) for name in folders))


def test_each_promise_has_a_sabotage_that_still_finds_its_target():
    assert {one.check for one in SABOTAGES.values()} == set(checks.PROMISES)
    for sabotage in SABOTAGES.values():
        for patch in sabotage.harm():
            with patch:
                pass


HARMS = {}


def caught_by(check):
    return lambda harm: HARMS.setdefault(harm, check)


def told(evidence, story):
    return next(one for one in evidence.cases if one.story == story)


def kept(evidence, story, kind):
    """Give what is kept of a story, and its first of one kind."""
    everything = evidence.kept[told(evidence, story).title]
    return everything, next(one for one in everything if one[0] == kind)


@caught_by(checks.nothing_acknowledged_is_lost)
def a_vanished_checkpoint(evidence, case, stored):
    del evidence.stored[min(case.ids)]


@caught_by(checks.nothing_acknowledged_is_lost)
def a_forgotten_outcome(evidence, case, stored):
    stored.outcome = None


@caught_by(checks.nothing_acknowledged_is_lost)
def a_forgotten_claim(evidence, case, stored):
    case.claims, stored.claimed = 1, False


@caught_by(checks.nothing_acknowledged_is_lost)
def a_dropped_click(evidence, case, stored):
    early = min(one.sent_at for one in case.attempts) - 1
    case.attempts.append(Attempt("slack:UEARLY", min(case.ids), "approve", True, early, early))


@caught_by(checks.nothing_acknowledged_is_lost)
def a_lost_design(evidence, case, stored):
    everything, design = kept(evidence, "designed_in_full", "design")
    everything.remove(design)


@caught_by(checks.nothing_is_done_twice)
def a_request_that_opened_two(evidence, case, stored):
    evidence.stored["another"] = stored


@caught_by(checks.nothing_is_done_twice)
def two_outcomes(evidence, case, stored):
    case.outcomes.add(("rejected", None, ("slack:U001",)))


@caught_by(checks.nothing_is_done_twice)
def two_entries(evidence, case, stored):
    stored.logged *= 2


@caught_by(checks.nothing_is_done_twice)
def two_claims(evidence, case, stored):
    case.claims = 2


@caught_by(checks.nothing_is_done_twice)
def two_merges(evidence, case, stored):
    everything, merge = kept(evidence, "designed_and_branched", "merge")
    everything.append(merge)


@caught_by(checks.nothing_is_done_twice)
def a_post_sent_twice(evidence, case, stored):
    evidence.shown.append(evidence.shown[0])


@caught_by(checks.nothing_is_done_twice)
def a_second_card(evidence, case, stored):
    evidence.shown.append(Shown(case.channel, "another", offered=case.ids, live=set()))


@caught_by(checks.no_timer_beats_an_earlier_answer)
def a_timer_that_overtook_a_click(evidence, case, stored):
    stored.via, case.deadline = "timer", stored.closed_at
    times = case.deadline - 2, case.deadline + 0.5
    case.attempts = [Attempt("slack:U001", min(case.ids), "approve", True, *times)]


@caught_by(checks.no_timer_beats_an_earlier_answer)
def an_early_timer(evidence, case, stored):
    stored.via, case.deadline, case.attempts = "timer", stored.closed_at + 1, []


@caught_by(checks.no_grant_outlives_its_scope)
def a_grant_for_another_session(evidence, case, stored):
    case.calls = [Call("in another session", 0, allowed=True, in_scope=False)]


@caught_by(checks.no_grant_outlives_its_scope)
def a_call_after_revoke(evidence, case, stored):
    case.revocations = [Attempt("slack:U001", "root", "r_1", True, 1, 2)]
    case.calls = [Call("", 3, allowed=True, in_scope=True)]


@caught_by(checks.no_grant_outlives_its_scope)
def a_grant_that_never_runs_out(evidence, case, stored):
    case.grant_ends_by, case.calls = 2, [Call("", 3, allowed=True, in_scope=True)]


@caught_by(checks.no_text_reaches_those_who_may_not_see_it)
def a_members_text_before_a_guest(evidence, case, stored):
    case.channel, evidence.sightings = "slack:C000", {(case.title, "slack:UGUEST")}


@caught_by(checks.required_passes_only_by_people)
def approved_by_nobody(evidence, case, stored):
    stored.outcome = ("approved", None, ())


@caught_by(checks.required_passes_only_by_people)
def approved_by_the_guest(evidence, case, stored):
    guest = next(one.person for one in case.attempts if not one.entitled)
    stored.outcome = ("approved", None, (guest,))


@caught_by(checks.required_passes_only_by_people)
def approved_short_of_a_quorum(evidence, case, stored):
    case.request["quorum"] = 2


@caught_by(checks.buttons_are_live_only_while_open)
def a_copy_with_buttons(evidence, case, stored):
    evidence.shown.append(Shown("slack:DU001", "copy", offered=case.ids, live=case.ids))


@caught_by(checks.buttons_are_live_only_while_open)
def an_open_checkpoint_without_buttons(evidence, case, stored):
    stored.outcome = None


@caught_by(checks.the_chain_verifies)
def a_missing_entry(evidence, case, stored):
    del evidence.chain[5]


@caught_by(checks.the_chain_verifies)
def a_changed_text(evidence, case, stored):
    evidence.chain = [
        one._replace(texts=one.texts.replace("soak", "sock")) for one in evidence.chain
    ]


@caught_by(checks.everything_goes_on)
def a_story_that_never_ends(evidence, case, stored):
    case.stuck = "answering"


@caught_by(checks.logs_hold_no_text_or_secret)
def a_logged_title(evidence, case, stored):
    evidence.server_logs += f"\nCould not post {case.title}"
