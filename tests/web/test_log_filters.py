"""What the log's pages show first, what their filters mean, and the way back."""

import html
import re
from datetime import UTC, datetime

import pytest
from httpx import URL

from core.features import tokens
from tests.web.member import on_both_databases, words
from tests.web.test_log import record, titles


def href(page, label):
    """Give the address of the first link with these words in or on it."""
    links = re.findall(r'<a [^>]*?href="([^"]+)"(.*?)</a>', page, re.DOTALL)
    return html.unescape(next(address for address, rest in links if label in rest))


@on_both_databases
async def test_decisions_come_first_and_approvals_are_a_tap_away(bot, ana):
    await bot.ask("Let the agent use Bash?", project="shop")
    await ana.tap("Approve")
    assert await titles(ana) == ["Let the agent use Bash?"]
    assert "No decisions yet" in await ana.read("/log", only="decisions")

    await bot.ask("Bash or Fish?", options=["Bash", "Fish"], project="shop")
    await ana.tap("Fish")
    for filters in ({}, {"words": "bash"}, {"project": "shop"}):
        assert await titles(ana, **filters) == ["Bash or Fish?"]
        approvals = href(await ana.page("/log", **filters), "Approvals")
        assert await titles(ana, approvals) == ["Let the agent use Bash?"]
        assert all(f"{name}={value}" in approvals for name, value in filters.items())
    assert 'name="only" value="approvals"' in await ana.page(approvals)


async def test_the_chart_counts_a_recorded_decision(ana):
    await ana.say("@uncircle decided Use Postgres")
    assert "Decisions1 " in await ana.read("/log/chart")


@pytest.mark.parametrize(
    ("zone", "day"),
    [
        ("Asia/Tokyo", 8),
        ("Asia/Calcutta", 8),
        ("America/Los_Angeles", 7),
        ("Asia", 7),
        ("../nowhere", 7),
    ],
)
async def test_days_are_those_of_the_browser(bot, ana, zone, day):
    bot.ahead = datetime(2026, 1, 7, 20, tzinfo=UTC) - datetime.now(UTC)
    await record(bot, "Late", via="button")
    ana.http.cookies.set("uncircle_zone", zone)
    for other in (6, 7, 8, 9):
        days = dict.fromkeys(("since", "until"), f"2026-01-0{other}")
        assert await titles(ana, **days) == (["Late"] if other == day else [])
    assert f"{day} Jan: 1 by people" in await ana.read("/log/chart")


async def test_the_person_filter_says_why_a_row_is_there(bot, ana, join):
    ben = await join("Ben Okafor")
    await ben.say("@uncircle ask Ship on Friday?")
    await ana.tap("Approve", "/waiting")
    shown = await ana.read("/log", person="web:ben-okafor")
    assert "Decided or asked by" in shown
    assert "Approved by Ana · asked by Ben Okafor" in shown
    assert "· asked by" not in await ana.read("/log", person="web:ana")


@on_both_databases
async def test_the_person_filter_offers_everyone_whose_entries_the_reader_sees(bot, ana, join):
    facts = {"channel": "slack:C1", "decided_by": ["slack:U7"]}
    await record(bot, "Plan", {"name.slack:U7": "Uma"}, **facts)
    # As a token's owner, the last release logged her without a name.
    seq = await record(
        bot, "Deploy?", channel="slack:C1", decided_by=["slack:U8"], asked_by="slack:U7"
    )
    operator = await join("Root", operator=True)
    assert '<option value="slack:U7">Uma (Slack)<' in await operator.page("/log")
    assert re.search("Asked by ?Uma", await operator.read(f"/log/{seq}"))
    assert "U7" not in await ana.page("/log")


@on_both_databases
async def test_the_level_filter_finds_only_what_shows_a_level(bot, ana):
    await record(bot, "A vote", kind="vote", level="required")
    await record(bot, "A question", kind="gate", level="required")
    assert await titles(ana, level="required") == ["A question"]
    assert "Checkpoint, required" in await ana.read("/log", level="required")


@on_both_databases
async def test_a_review_that_passed_is_on_the_pages_and_in_no_other_listing(bot, ana):
    await ana.say("@uncircle review", files={"files": ("plan.md", "# Plan\n\nShip on Friday.\n")})
    await bot.settle()
    assert await titles(ana) == await titles(ana, words="plan") == ["Review of plan.md"]
    report = await ana.page(href(await ana.page("/log"), "Review of plan.md"))
    assert re.search("passed</strong> after.*<details>.*<code>---\nworkflow_id", report, re.DOTALL)
    assert await bot.log() == []


async def test_the_way_back_keeps_the_filters_and_the_page(bot, ana):
    for number in range(25):
        await record(bot, f"Choice {number}.", project="shop", via="timer")
    await record(bot, "Elsewhere")
    second = href(await ana.page("/log", project="shop", words="choice"), "More decisions")
    for start in (second, "/log/chart?project=shop"):
        listed = await titles(ana, start)
        back = href(await ana.page(href(await ana.page(start), listed[0])), "Back to the list")
        assert (URL(back).path, URL(back).params) == (URL(start).path, URL(start).params)
        assert f'id="{back.partition("#")[2]}"' in await ana.page(start)


async def test_a_hint_leads_to_the_page_of_its_decision(bot, ana):
    await ana.say("@uncircle ask Use a single page checkout?")
    await ana.tap("Approve", "/waiting")
    await ana.say("Should we switch the single page checkout to a wizard?")
    hint = await ana.page(f"/c/general/t/{(await ana.refs())[-1]}")
    assert "Already decided" in hint
    assert href(hint, "Details") == "/log/1"


async def test_people_whom_a_program_names_by_id_are_shown_by_name(bot, ana, join):
    ben = await join("Ben Okafor")
    token = await bot.runtime.write(tokens.create, "ci", owner="web:ana")
    bot.api.headers["Authorization"] = f"Bearer {token}"
    await bot.ask("Deploy?", approvers=["web:ben-okafor", "web:cy-li"])
    await join("Cy Li")
    shown = await ana.read()
    assert "Who may decide: @Ben Okafor, @Cy Li" in shown
    assert "Asked by ci (Ana)" in shown
    await ben.tap("Approve")
    assert re.search(r"Asked by ?ci ?\(Ana\)", await ana.read("/log/1"))


async def test_a_wrong_address_is_explained_in_plain_words(ana):
    for address, status, cause in (
        ("/log/abc", 404, "There is no such page."),
        ("/log/1.5/document", 404, "There is no such page."),
        ("/log/chart?frame=perhaps", 404, "There is no such page."),
        ("/log?cursor=x", 422, "There is no such page of results."),
        ("/log?level=high", 422, "Checkpoint level: “high” is not one of the choices."),
        ("/log?only=x&steps=y2", 422, "Steps: “y2” is not one of the choices."),
        ("/log?person=ana", 422, "Decided or asked by: unknown 'ana'"),
        (f"/log?words={'w' * 301}", 422, "Search: use at most 300 characters."),
        (f"/log?project={'w' * 101}", 422, "Project: use at most 100 characters."),
    ):
        response = await ana.http.get(address)
        assert (response.status_code, cause in words(response.text)) == (status, True), address
    assert "“choice” is missing" in (await ana.post("/c/general/clicks")).json()["error"]
