from unittest.mock import Mock

import pytest

from core import rules
from core.features import prerequisites
from core.features.agents.asking import prepare
from core.features.agents.requests import VerdictRequest
from core.model.errors import ConflictError, ForbiddenError, NotFoundError, RefusedError
from core.store.tables import Checkpoint
from tests.sessions.conftest import POLICY


def test_rules_answer_at_once_and_are_logged_outside_the_listings(stored_coder):
    coder, room = stored_coder, stored_coder.room
    assert coder.run("npm test").decision == "allow"
    assert coder.again().decision == "allow", "a repeat after a lost response counts once"
    denied = coder.run("git push --force")
    assert (denied.decision, denied.rules) == ("deny", ("Bash(git push --force *)",))
    assert "git push --force *" in denied.reason
    assert len(room.cards) == 1
    assert room.job is None
    assert "coder in shop\n1 allowed · 0 asked · 1 denied" in coder.root.as_text()
    assert room.log() == []
    assert [(one.kind, one.status, one.details, one.reason) for one in room.log(True)] == [
        ("rule", "approved", "npm test", "Bash(npm test *)"),
        ("rule", "rejected", "git push --force", "Bash(git push --force *)"),
    ]


def test_an_approval_is_for_one_call_and_is_used_once(stored_coder):
    coder, room = stored_coder, stored_coder.room
    asked = coder.run("npm publish", key="k")
    assert coder.again() == asked
    assert "Waiting for an answer" in coder.root.as_text()
    room.tap("ana", "Approve")
    assert "Nothing to answer" in coder.root.as_text()
    with pytest.raises(ConflictError, match="different request"):
        coder.run("npm publish --tag x", key="k")
    assert coder.run("npm publish", key="k").reason == "Approved by slack:ana"
    coder.report("npm publish")
    assert "It ran: succeeded" in room.text
    assert "this session" not in room.text
    with pytest.raises(ConflictError, match="only once"):
        coder.again()
    assert coder.run("npm publish").decision == "ask"


def test_a_failure_turns_the_card_red(coder):
    coder.run("make")
    coder.room.tap("ana", "Approve")
    coder.again()
    coder.report("make other", failed=True)
    assert coder.room.card.tone == "good"
    coder.report("make", failed=True)
    assert coder.room.card.tone == "bad"


def test_neither_a_rule_nor_a_grant_passes_a_named_checkpoint(coder):
    room = coder.room
    coder.run("make")
    room.tap("ana", "Allow for this session")
    for command in ("npm test", "make"):
        assert coder.run(command).decision == "allow"
        assert coder.run(command, name="deploy").decision == "ask"
        assert "Allow for this session" not in room.buttons
    assert room.read(prerequisites.status).passed == []
    assert coder.run("git push --force", name="deploy").decision == "deny"
    with pytest.raises(ForbiddenError):
        coder.run("npm test", caller=room.token("narrow", names=["deploy"]))


def test_a_rule_does_not_get_round_an_agents_prerequisites(coder):
    with pytest.raises(ConflictError, match="missing: deploy"):
        coder.run("ls", agent="deployer")


def test_a_bound_token_cannot_name_a_looser_agent(coder):
    bound = coder.room.token("laptop", agent="coder")
    with pytest.raises(ForbiddenError, match="only ask as the agent coder"):
        coder.run("rm -r x", agent="loose", caller=bound)
    with pytest.raises(ForbiddenError):
        coder.room.ask(agent="loose", caller=bound)
    assert coder.run("git push --force", agent=None, caller=bound).decision == "deny"


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"agent": "codr"}, NotFoundError),
        ({"channel": "slack:C2"}, RefusedError),
        ({"approvers": ["slack:gus"]}, RefusedError),
    ],
)
def test_a_request_cannot_loosen_its_agents_terms(coder, fields, error):
    with pytest.raises(error):
        coder.run("npm test", **fields)
    assert coder.room.cards == []


def test_a_token_keeps_to_its_channels(coder):
    with pytest.raises(ForbiddenError):
        coder.run("npm test", caller=coder.room.token("far", channels=["slack:C2"]))


def test_with_no_agent_every_call_asks_in_a_thread_of_its_own(coder):
    for _ in range(2):
        assert coder.run("npm test", agent=None, channel="slack:C1").decision == "ask"
        assert "Allow for this session" not in coder.room.buttons
    assert [post.thread for post in coder.room.posts()] == ["", ""]


def test_an_edited_command_goes_back_unless_a_rule_denies_it(stored_coder):
    coder, room = stored_coder, stored_coder.room
    coder.use("Bash", {"command": "git push origin main", "timeout": 5})
    refusal = room.tap("ana", "Edit and approve", new_text="git push --force")
    assert "Bash(git push --force *)" in refusal.note.as_text()
    assert coder.again().decision == "ask"
    room.tap("ana", "Edit and approve", new_text="git push origin topic")
    assert "main" not in room.card.title
    verdict = coder.again()
    assert verdict.decision == "allow"
    assert verdict.input == {"command": "git push origin topic", "timeout": 5}
    (entry,) = room.log()
    assert (entry.original, entry.is_approval) == ("git push origin main", True)
    assert entry.details.endswith("git push origin topic")


def test_no_edit_is_offered_if_it_could_not_be_taken_or_something_is_masked(coder):
    secret = "ghp_" + "a1B2" * 9
    coder.run("make", can_edit=False)
    coder.run(f"deploy --token {secret}")
    coder.use("Bash", {"command": "make", "description": f"With {secret}"})
    for card in coder.room.cards[1:]:
        assert "Edit and approve" not in [button.label for button in card.buttons]
        assert secret not in card.as_text()
    coder.run(f"npm test --token {secret}")
    assert secret not in coder.room.log(True)[-1].model_dump_json()


def test_a_deny_rule_added_meanwhile_beats_the_approval(coder):
    coder.run("make")
    coder.room.tap("ana", "Approve")
    coder.room.configure(POLICY.replace('deny = ["', 'deny = ["Bash(make *)", "'))
    assert coder.again().rules == ("Bash(make *)",)


def test_a_card_whose_requester_died_expires_and_the_next_is_announced(coder):
    coder.run("make", expires=60)
    coder.room.wait(61)
    assert "Nothing to answer" in coder.root.as_text()
    assert coder.again().reason == "Nobody approved this in time"
    card = coder.run("make").checkpoint
    assert not coder.room.read(lambda tx: tx.db.get_one(Checkpoint, card).ask.in_burst)


@pytest.mark.parametrize(("answer", "times"), [("Approve", 1), ("Defer", 0), (None, 0)])
def test_collecting_applies_the_rules_again_only_to_an_approval(coder, monkeypatch, answer, times):
    coder.run("npm publish")
    if answer:
        coder.room.tap("ana", answer)
    judging = Mock(wraps=rules.verdict)
    monkeypatch.setattr(rules, "verdict", judging)
    assert coder.again().decision == ("allow" if times else "ask")
    assert judging.call_count == times


def test_no_rule_is_worked_out_for_a_call_that_none_could_pass(coder):
    call = VerdictRequest(tool="Bash", input={"command": "make all"}, agent="coder")
    assert prepare(coder.room.policy, call, {}).suggestion == "Bash(make all *)"
    assert prepare(coder.room.policy, call.but(name="deploy"), {}).suggestion is None
