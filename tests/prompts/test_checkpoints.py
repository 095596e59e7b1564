"""The micro checkpoint, the rethink prompt, and which of all the prompts comes first."""

import pytest

from core.detect.rethinking import doubts_the_design
from core.engine.conversation import topics
from core.features import tracks
from core.model.cards import File
from core.model.tracks import DESIGN, Create, Edition, Implement
from tests.exports.samples import CIRCLE
from tests.prompts.talk import PLAN, circle, prompts, say_all, turns_until_prompt
from tests.scripted import Room

DOUBT = "we need to rethink the UX"
INLINE = ["Advanced", "Party", "Continue inline"]
IMPLEMENTING = ["Start a design branch", "Get opinions first", "Keep current plan"]


def implement(room):
    def mark(tx):
        topic = topics.at(tx, room.channel, room.thread)
        design = File(name=DESIGN, text="# Search\n\n## Problem\n\nNobody finds it.\n")
        tracks.apply(tx, topic, Create(1, Edition(title="Search", files=(design,), tasks=())))
        tracks.apply(tx, topic, Implement(1))

    room.write(mark)


@pytest.mark.parametrize("key", ["a", "P"])
@pytest.mark.parametrize(
    ("text", "phase"),
    [("Requirements:\n- fast", "define"), (PLAN, "develop"), ("To sum up, tabs", "discover")],
)
def test_advanced_and_party_open_a_session_where_the_work_stands(room, text, phase, key):
    room.say("ana", text)
    assert room.buttons == INLINE
    room.say("ana", key)
    assert prompts(room) == [("micro", "answered")]
    assert phase in " ".join(card.as_text().lower() for card in room.cards[1:])


def test_continue_inline_quiets_three_turns_of_checkpoints_only(room):
    room.say("ana", PLAN)
    room.say("ana", "c")
    assert turns_until_prompt(room, PLAN) == 4
    room.tap("ana", "Continue inline")
    circle(room)
    assert prompts(room)[-1] == ("nudge", "open")


def test_not_now_leaves_micro_checkpoints_alone(room):
    circle(room)
    room.tap("ana", "Not now")
    assert turns_until_prompt(room, PLAN) == 1


def test_an_ignored_micro_checkpoint_lapses_into_its_cooldown(room):
    room.say("ana", PLAN)
    assert turns_until_prompt(room, PLAN) == 6 + 3 + 1


def test_only_a_named_bot_marks_a_boundary_and_it_cannot_answer(tmp_path):
    room = Room(tmp_path, 'boundary_bots = ["slack:planbot"]')
    room.say("otherbot", PLAN)
    assert prompts(room) == []
    room.say("planbot", PLAN)
    room.say("planbot", "c")
    room.tap("planbot", "Continue inline")
    assert prompts(room) == [("micro", "open")]


def test_a_command_comes_first_and_withdraws_a_prompt(room):
    circle(room)
    room.say("ana", f"@bot ask {PLAN}")
    assert prompts(room) == [("nudge", "withdrawn")]
    assert room.cards[0].buttons == ()


def test_checkpoint_raises_one_in_spite_of_cooldown_and_mute(room):
    room.say("ana", PLAN)
    room.say("ana", "c")
    room.say("ana", "@bot mute")
    room.say("ana", "@bot checkpoint")
    assert room.buttons == INLINE


def test_a_session_blocks_every_prompt(room):
    implement(room)
    room.say("ana", "@bot ds Search")
    say_all(room, [*CIRCLE, PLAN, DOUBT])
    room.say("ana", "@bot stop")
    assert prompts(room) == []


@pytest.mark.parametrize(
    ("implementing", "text", "step"),
    [
        (True, f"{PLAN}. But {DOUBT}", "rethink"),
        (False, f"{PLAN}. But {DOUBT}", "micro"),
        (False, DOUBT, "nudge"),
        (True, "what if", "nudge"),
        (True, "Redis was a bad call", "rethink"),
    ],
)
def test_one_turn_raises_only_the_first_that_applies(room, implementing, text, step):
    if implementing:
        implement(room)
    say_all(room, [*CIRCLE[:2], text])
    assert prompts(room) == [(step, "open")]


@pytest.mark.parametrize("first", [DOUBT, PLAN])
@pytest.mark.parametrize("then", [DOUBT, PLAN])
def test_keeping_the_plan_quiets_both_prompts_for_three_turns(room, first, then):
    implement(room)
    room.say("ana", first)
    assert room.buttons == IMPLEMENTING
    room.say("ana", "C")
    assert turns_until_prompt(room, then) == 4


@pytest.mark.parametrize(
    ("text", "doubts"),
    [
        ("this design isn't going to work", True),
        ("the design looks off to me", True),
        ("we picked the wrong approach here", True),
        ("the plan falls apart with 10k rows", True),
        ("the design doc link is wrong", False),
        ("the design is fine, my test is wrong", False),
        ("my laptop isn't going to work until the design review", False),
    ],
)
def test_a_doubt_about_the_design_is_heard_in_many_wordings(text, doubts):
    assert doubts_the_design(text) == doubts


def test_the_daily_cap_spares_a_rethink(tmp_path):
    room = Room(tmp_path, "daily_prompts = 0")
    implement(room)
    say_all(room, [PLAN, DOUBT])
    assert prompts(room) == [("rethink", "open")]


def test_a_rethink_forks_a_branch(room):
    implement(room)
    room.say("ana", DOUBT)
    room.tap("ana", "Start a design branch")
    assert prompts(room) == [("rethink", "answered")]
    assert "branch" in " ".join(card.as_text().lower() for card in room.cards[1:])


def test_opinions_come_first_and_then_it_asks_again(room):
    implement(room)
    room.say("ana", DOUBT)
    room.tap("ana", "Get opinions first")
    assert len(room.cards) > 2
    assert room.buttons == IMPLEMENTING
