"""Finding decisions, on both databases."""

import json

import pytest

from core.engine.log import search
from core.model.log.queries import Operator, Query
from core.model.people import ChannelInfo
from tests.log.deciding import elsewhere, gate, titles, vote

DAY = 86_400


def test_a_title_ranks_above_a_reason_and_a_reason_above_the_details(room):
    gate(room, "Cache the catalogue?")
    gate(room, "Buy a bigger server?", "reject: caching is cheaper")
    gate(room, "Release on Friday?", details="It clears the caches")
    gate(room, "Hire a designer?")
    assert titles(room, words="cache") == [
        "Cache the catalogue?",
        "Buy a bigger server?",
        "Release on Friday?",
    ]


def test_words_are_found_however_they_are_written(room):
    for title in ("Single-page checkout?", "Café menu: résumé?", "使用单页结账流程", "Scale down?"):
        gate(room, title)
    gate(room, "Authentication in api/v2.py?", "approve: Straße")
    for words, title in {
        "Why did we choose a single page?": "Single-page checkout?",
        "PAGES": "Single-page checkout?",
        "cafe resume": "Café menu: résumé?",
        "结账": "使用单页结账流程",
        "down": "Scale down?",
        "auth": "Authentication in api/v2.py?",
        "v2 strasse": "Authentication in api/v2.py?",
    }.items():
        assert titles(room, words=words) == [title], words
    assert titles(room, words="账结") == titles(room, words="single menu") == []


def test_a_query_is_never_syntax(room):
    gate(room, "Put the shop near the station?")
    gate(room, "Close the shop?")
    both = {"Put the shop near the station?", "Close the shop?"}
    for words in (
        '"shop',
        "shop*",
        "=shop",
        "-shop",
        "!shop",
        "^shop",
        "shop:*",
        "shop\0",
        "(shop",
    ):
        assert set(titles(room, words=words)) == both, words
    for words in ("NEAR(shop station)", "shop NOT station", "shop & station", "shop | station"):
        assert titles(room, words=words) == ["Put the shop near the station?"], words
    for words in ("*", '""', "'; DROP TABLE log; --", "title:shop", "%", "\\", "\ud800", "ำ", "½"):
        assert titles(room, words=words) == [], words


def test_each_filter(room):
    room.channels["slack:C2"] = ChannelInfo(id="slack:C2", name="design", space="T1")
    gate(room, "Plan one", project="apollo")
    room.wait(DAY)
    gate(room, "Plan two", "reject", who="ben", level="recommended")
    room.wait(DAY)
    elsewhere(room, "slack:C2")
    room.say("cy", "@bot ask optional 1m Plan three")
    room.wait(60)
    for words in ("", "plan"):
        for filters, expected in (
            ({"channel": "slack:C1"}, ["two", "one"]),
            ({"channel": "slack:#Design"}, ["three"]),
            ({"channel": "slack:#nowhere"}, []),
            ({"person": "slack:ben"}, ["two"]),
            ({"person": "slack:cy"}, ["three"]),
            ({"person": "slack:b_n"}, []),
            ({"project": "apollo"}, ["one"]),
            ({"level": "REQUIRED"}, ["one"]),
            ({"outcome": "Rejected"}, ["two"]),
            ({"outcome": "timer"}, ["three"]),
            ({"since": "2030-01-08"}, ["three", "two"]),
            ({"until": "2030-01-08"}, ["two", "one"]),
            ({"until": "2030-01-08T10:00+02:00"}, ["one"]),
            ({"level": "required", "person": "slack:ben"}, []),
        ):
            got = titles(room, words=words, **filters)
            assert sorted(got) == sorted(f"Plan {one}" for one in expected), filters


@pytest.mark.parametrize("words", ["", "plan"])
def test_pages_give_every_match_once_while_the_log_grows(room, monkeypatch, words):
    monkeypatch.setattr(search, "WINDOW", 4)
    wanted = [gate(room, f"Plan {'long ' * (number % 3)}{number}") for number in range(9)]
    seen, query = [], Query(words=words, limit=3)
    while query:
        page = room.read(search.find, Operator(), query)
        seen += [entry.seq for entry in page.entries]
        query = page.next and query.but(cursor=page.next)
        gate(room, "Plan")
    assert sorted(seen) == wanted


def test_steps_are_left_out_unless_asked_for(lite):
    vote(lite, "Layout: tabs | wizard", "tabs")
    assert len(titles(lite, words="wizard")) == 1
    assert len(titles(lite, words="layout", steps=True)) == 2


def test_the_answer_takes_one_message(lite):
    vote(lite, "Checkout layout: single page | wizard", "single page", "fewer taps")
    decision = lite.log()[-1]
    elsewhere(lite)
    lite.say("cy", "@bot log why is it a single page?")
    assert "Checkout layout\nsingle page · ana, ben" in lite.text
    assert "fewer taps" in lite.text
    assert lite.card.body[0].ref == decision.link

    lite.say("cy", "@bot log checkout layout on tablets")
    assert lite.text.startswith("Closest to “checkout layout on tablets”\nCheckout layout")
    lite.say("cy", "@bot log tablets")
    assert lite.text == "No decision matches that."


def test_filters_in_chat(lite):
    gate(lite, "Plan one", project="big bang")
    gate(lite, "Plan two", "reject", who="ben")
    for line in ("by:me", "plan by:@ben", "@ben in:here", "Outcome:Rejected since:2030-01-07"):
        lite.slash("ben", f"log {line}")
        assert ("Plan two" in lite.told, "Plan one" in lite.told) == (True, False), line
    lite.slash("ben", "log project:“big bang”")
    assert ("Plan two" in lite.told, "Plan one" in lite.told) == (False, True)
    for line, cause in (
        ("since:01/02/2030", "year-month-day"),
        ("since:2030", "year-month-day"),
        ("level:urgent", "'required'"),
        ("by:bob", "mention list"),
        ("@ana @ben", "one person at a time"),
        ("word " * 100, "at most 300"),
    ):
        lite.say("ben", f"@bot log {line}")
        assert cause in lite.told, line


def test_the_command_line(lite, uncircle):
    gate(lite, "Plan [bold]one[/bold]")
    gate(lite, "Plan two", "reject: too dear")
    code, out, _ = uncircle("log search plan --outcome rejected --json")
    assert (code, [one["reason"] for one in json.loads(out)]) == (0, ["too dear"])
    assert "Plan [bold]one[/bold]" in uncircle("log search one")[1]
    assert len(json.loads(uncircle("log search plan --limit 1 --json")[1])) == 1
    assert json.loads(uncircle("log search nothing --json")[1]) == []
    assert [one["seq"] for one in json.loads(uncircle("log list --json")[1])] == [1, 2]
    code, _, remarks = uncircle("log search --since yesterday")
    assert (code, "year-month-day" in remarks) == (2, True)


def test_an_expired_checkpoint_is_listed_as_expired_and_by_nobody(lite, uncircle):
    lite.ask("Ship the parcel?", expires=60)
    lite.wait(61)
    listings = [uncircle("log list")[1], uncircle("why parcel")[1]]
    for command in ("log", "why parcel"):
        lite.slash("ana", command)
        listings.append(lite.told)
    for shown in map(str.lower, listings):
        assert [word in shown for word in ("expired", "cancelled", "timer")] == [True, False, False]
