"""Asking the log, with no encoder. `tests/embeddings` has what needs one."""

import json

import pytest
from pydantic import ValidationError

from core.engine import log, lookups
from core.engine.conversation import channels
from core.engine.log import search
from core.engine.lookups import with_lookups
from core.features import questions
from core.flows.why import SOME_SERVERS
from core.model.log.chain import Written
from core.model.log.queries import OnPlatform, Operator, Query
from core.model.people import ChannelInfo, Reach
from tests.log.deciding import elsewhere, gate, hinted, record, vote
from tests.scripted import Room

LOGIN = ("Which sign-in providers?", "Google, because Facebook needs a review")
PRIVATE, DIRECT = "slack:C2", "slack:D1"


def asked(room, text, who="cy", **fields):
    elsewhere(room)
    room.say(who, f"@bot {text}", **fields)
    return room.text


def closest(room, q, reader=None, **query):
    asking = reader or Operator(), Query(q=q, **query)
    return with_lookups(room.engine, room._look_up, search.find, *asking)


def titles(room, q, reader=None, **query):
    return [one.title for one in closest(room, q, reader, **query).entries]


def test_the_best_is_told_in_full_and_two_more_in_a_line_each(room):
    for name in ("Checkout colour", "Checkout font", "Checkout logo"):
        record(room, f"{name}?", "plain")
    seq = vote(room, "Checkout layout: single page | wizard", "single page", "fewer taps")
    lines = asked(room, "why is the checkout no wizard?").splitlines()
    assert lines[:3] == ["The closest decisions", "Checkout layout", "single page"]
    assert "fewer taps" in lines[3]
    assert lines[4:6] == [
        "Not taken: wizard",
        f"Still stands · ana, ben · 07 Jan 2030 · no. {seq}",
    ]
    assert room.card.body[0].ref == room.log()[-1].link
    assert asked(room, "why checkout").splitlines()[-2:] == [
        "Checkout logo?: plain · 07 Jan 2030",
        "Checkout font?: plain · 07 Jan 2030",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "why not Facebook",
        "Why no FACEBOOK?!",
        "what did we say about facebook",
        "did we rule out Facebook",
        "Facebook, anyone? I forget",
        "did @ben want Facebook?",
        "why not Facebook in:here by:@ana",
        "decided on Facebook yet?",
        "why no facebok?",
        "why no fcaebook?",
        "why no faceb?",
        "why not Facebook? " + "Facebook " * 100,
    ],
)
def test_any_question_asks_the_log(lite, text):
    record(lite, *LOGIN)
    assert asked(lite, text).startswith("The closest decisions\nWhich sign-in providers?")


def test_what_is_no_question_or_finds_nothing_is_told_so(lite):
    record(lite, *LOGIN)
    assert asked(lite, "why do cats purr?").startswith("I found no decision on that.")
    assert asked(lite, "why").startswith("Say what about")
    assert asked(lite, "stauts?").startswith("Did you mean status?")
    assert asked(lite, "Facebook rocks").startswith("I don’t know")


def test_under_a_card_only_a_question_that_the_log_knows_leaves_it(lite):
    record(lite, *LOGIN)
    lite.ask("Ship it?")
    lite.say("ben", "@bot why did we drop Facebook?")
    assert "Which sign-in providers?" in lite.text
    for question in ("why do we need this?", "what does Defer do?"):
        lite.say("ben", f"@bot {question}")
        assert "Tap one, or type its name." in lite.cards[-2].as_text()


def test_a_hint_in_the_channel_does_not_take_the_next_question(lite):
    record(lite, *LOGIN)
    vote(lite, "Checkout layout: single page | wizard", "single page")
    lite.thread = ""
    lite.say("ben", "Should we switch the checkout layout to a wizard?")
    assert "Already decided" in lite.text
    lite.say("cy", "@bot which sign-in providers do we have?")
    assert lite.text.startswith("The closest decisions\nWhich sign-in providers?")


def test_a_reason_can_end_in_a_question_mark_and_a_title_is_not_said_twice(lite):
    lite.say("ana", "@bot decided Tabs, because why not?")
    assert asked(lite, "why tabs?").splitlines()[1:3] == ["Tabs", "Why: why not?"]


def test_in_a_session_a_line_that_starts_with_why_is_a_turn(lite):
    lite.say("ana", "@bot ds Checkout")
    lite.say("ana", "@bot Why people leave: the address step")
    assert "Why people leave" in lite.text


def test_a_successor_leads_where_it_may_be_seen(lite):
    old = vote(lite, "Checkout layout: single page | wizard", "single page")
    lite.write(supersede, old, PRIVATE, "Steps when paying")
    text = asked(lite, "why a single page?")
    assert text.splitlines()[1] == "Steps when paying"
    assert "Replaces: Checkout layout: single page" in text
    assert text.count("Checkout layout") == 1
    lite.channels = {PRIVATE: ChannelInfo(id=PRIVATE, space="T1")}
    assert "Steps when paying" not in asked(lite, "why a single page?")
    assert lite.text.splitlines()[1] == "Checkout layout"


def supersede(tx, old, channel, title):
    channels.remember(tx, ChannelInfo(id=channel, space="T1", public=True, outsiders=False))
    facts = {"kind": "recorded", "listed": True, "status": "answered", "channel": channel}
    texts = {"title": Written(title), "choice": Written("three")}
    log.extend_chain(tx, facts | {"supersedes": old}, texts)


def test_a_direct_message_searches_what_its_author_can_read(lite):
    record(lite, "Office plants?", "ferns")
    lite.channels = {
        PRIVATE: ChannelInfo(id=PRIVATE, space="T1"),
        DIRECT: ChannelInfo(id=DIRECT),
    }
    elsewhere(lite, PRIVATE)
    record(lite, "Office lease?", "Leeds")
    elsewhere(lite, DIRECT)
    lite.joined = {"ben": [PRIVATE], "gus": [PRIVATE]}

    def seen(who):
        text = asked(lite, "why this office", who, direct=True)
        lite.slash(who, "log office")
        assert [one in text for one in ("ferns", "Leeds")] == [
            one in lite.told for one in ("ferns", "Leeds")
        ]
        return [one for one in ("ferns", "Leeds") if one in text]

    assert (seen("ben"), seen("cy"), seen("gus")) == (["ferns", "Leeds"], ["ferns"], ["Leeds"])
    lite.channels["slack:C1"] = ChannelInfo(id="slack:C1", space="T1")
    assert seen("cy") == []


@pytest.mark.parametrize("is_partial", [False, True])
def test_a_private_search_says_if_it_left_servers_out(lite, monkeypatch, is_partial):
    record(lite, "Office plants?", "ferns")
    lite.channels = {DIRECT: ChannelInfo(id=DIRECT)}
    elsewhere(lite, DIRECT)
    monkeypatch.setattr(lookups, "reach", lambda *_: Reach(space="T1", is_partial=is_partial))
    for text in ("why these plants", "why zebras", "log", "log plants"):
        lite.slash("ben", text)
        assert (SOME_SERVERS in lite.told) == is_partial, text


def test_what_a_reader_cannot_see_changes_nothing_for_them(room):
    elsewhere(room, "web:general")
    record(room, "Ledger format?", "columns")
    before = titles(room, "ledgr", OnPlatform("web")), titles(room, "ledgr", room.caller)
    elsewhere(room, "slack:C1")
    record(room, "Ledgr as a name?", "no")
    after = titles(room, "ledgr", OnPlatform("web")), titles(room, "ledgr", room.caller)
    assert before == after == (["Ledger format?"], [])
    assert titles(room, "ledgr") == ["Ledgr as a name?"]


def test_decisions_come_before_approvals_and_filters_and_pages_hold(room):
    record(room, "Which shell for scripts?", "Bash")
    for number in range(3):
        gate(room, f"Use Bash {number}?", project="agent")
    every = ["Which shell for scripts?", "Use Bash 2?", "Use Bash 1?", "Use Bash 0?"]
    assert titles(room, "bash") == every
    assert titles(room, "bash", project="agent") == every[1:]
    assert titles(room, "bash", limit=2, cursor=closest(room, "bash", limit=2).next) == every[2:]
    with pytest.raises(ValidationError, match="not both"):
        Query(q="a", words="b")


def test_it_follows_an_edit_and_an_undo(room):
    seq = record(room, "Which queue?", "RabbitMQ")
    assert titles(room, "rabitmq") == ["Which queue?"]
    room.tap("ana", "Edit", choice="Beanstalk")
    assert (titles(room, "rabitmq"), titles(room, "beanstlak")) == ([], ["Which queue?"])
    room.say("ana", f"@bot log undo {seq}")
    assert titles(room, "beanstalk") == []


@pytest.fixture
def with_model(tmp_path):
    room = Room(tmp_path, model=True, restarts=True)
    record(room, *LOGIN)
    asked(room, "why not Facebook?")
    yield room
    room.engine.database.close()


def test_a_model_answers_from_the_entries_and_cites_them(with_model):
    assert "[1] Decision no. 1: Which sign-in providers?" in with_model.job.payload["material"]
    with_model.finish_job({"answer": "It needs a review.", "cited": [1, 1, 7]})
    assert with_model.text.splitlines()[1:] == [
        "It needs a review.",
        "[1] Which sign-in providers?: Google · 07 Jan 2030",
    ]
    assert with_model.card.notes[0][1].ref == with_model.log()[0].link


@pytest.mark.parametrize("said", [{"answer": "", "cited": []}, {"answer": "Made up", "cited": [9]}])
def test_an_answer_without_a_source_is_not_shown(with_model, said):
    with_model.finish_job(said)
    assert with_model.text.startswith("The log does not answer that.")
    assert "Made up" not in with_model.text
    assert "Google" in with_model.text


def test_without_the_model_the_closest_are_shown(with_model):
    with_model.fail_job()
    assert with_model.text.startswith("The closest decisions\nWhich sign-in providers?")
    asked(with_model, "why do cats purr?")
    assert with_model.job is None


def test_the_docs_are_marked_and_kept_from_guests(lite, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "pay.md").write_text("# Bands\nSalary bands are public.")
    lite.configure(f"docs = '{docs}'")
    quoted = "From the docs, pay.md: Bands: “Salary bands are public.”"
    assert quoted in asked(lite, "why salary bands?")
    assert quoted in asked(lite, "log salary bands")
    assert "Salary" not in asked(lite, "log salary bands by:me")

    def researches():
        asked(lite, "ds Salary bands")
        return lite.job is not None

    lite.channels = {lite.channel: ChannelInfo(id=lite.channel, space="T1", public=True)}
    assert "Salary" not in asked(lite, "why salary bands?")
    assert "Salary" not in asked(lite, "log salary bands")
    assert "Salary" not in asked(lite, "why salary bands?", "gus", direct=True)
    assert "Salary" not in asked(lite, "log salary bands", "gus", direct=True)
    assert quoted in asked(lite, "why salary bands?", "ben", direct=True)
    assert not researches()
    lite.configure(f"[channels.'{lite.channel}']\ndocs = '{docs}'")
    assert quoted in asked(lite, "why salary bands?")
    assert researches()
    granted = lite.token("reader", channels=[lite.channel])
    for caller, count in ((lite.caller, 0), (granted, 1)):
        asking = questions.for_program, caller, Query(q="salary bands")
        assert len(with_lookups(lite.engine, lite._look_up, *asking).passages) == count

    (docs / "pay.md").write_text("Salary bands are gone.")
    assert "are gone" in asked(lite, "why salary bands?")
    lite.configure(f"[channels.'{lite.channel}']\ndocs = '{docs}/missing'")
    assert asked(lite, "why salary bands?").endswith("The docs folder could not be searched.")


def test_a_hint_prefers_a_decision_to_an_approval(lite):
    vote(lite, "Checkout layout: single page | wizard", "single page")
    gate(lite, "Switch the checkout layout to a wizard?")
    assert "single page" in hinted(lite, "Should we switch the checkout layout to a wizard?")


def test_the_command_line(lite, uncircle, monkeypatch):
    monkeypatch.setenv("UNCIRCLE_EMBEDDINGS", "off")
    record(lite, *LOGIN)
    code, out, _ = uncircle("why no facebok")
    assert (code, out.splitlines()[:3]) == (
        0,
        ["The closest decisions", f"Which sign-in providers? <{lite.log()[0].link}>", "Google"],
    )
    assert [one["seq"] for one in json.loads(uncircle("why facebook --json")[1])] == [1]
    assert uncircle("why facebook --channel slack:C9") == (0, "", "No decision matches that.\n")
    assert uncircle("why is that")[0] == uncircle(f"why {'long ' * 100}")[0] == 2


def test_the_command_line_links_to_the_built_in_chat_in_full(lite, uncircle, monkeypatch):
    monkeypatch.setenv("UNCIRCLE_EMBEDDINGS", "off")
    monkeypatch.setenv("UNCIRCLE_URL", "https://chat.example/")
    elsewhere(lite, "web:general")
    seq = record(lite, *LOGIN)
    assert f"Details <https://chat.example/log/{seq}>" in uncircle("why facebook")[1]
