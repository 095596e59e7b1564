"""Cards go out once, whatever happens to the reply."""

from datetime import UTC, datetime, timedelta

import pytest

from core.model.cards import Button, Card, File, named, ping
from core.model.delivery import Outgoing, UndeliveredError
from core.model.people import Person
from tests.slack.blockkit import read

OPEN = Card(title="Ship it?", buttons=(Button(action="a", label="Approve"),))
DESIGN = Card(title="The design", file=File(name="design.md", text="# Désign"))


def outgoing(card=OPEN, **fields):
    return Outgoing(**{"key": "k1", "channel": "slack:C01", "card": card} | fields)


def retried(card=OPEN, **fields):
    return outgoing(card, tried_at=datetime.now(UTC), **fields)


async def refusal(platform, outgoing):
    with pytest.raises(UndeliveredError) as caught:
        await platform.deliver(outgoing)
    return caught.value


async def test_a_post_then_an_edit(slack, platform):
    receipt = await platform.deliver(outgoing())
    assert await platform.deliver(outgoing(Card(label="Approved"), ref=receipt.ref)) == receipt
    (message,) = slack.channels["C01"].messages
    assert (message["text"], read(message).buttons) == ("Approved", [])
    (post,) = slack.called("chat.postMessage")
    assert (post["unfurl_links"], post["unfurl_media"], post["mrkdwn"]) == (False, False, False)


@pytest.mark.parametrize("place", ["channel", "thread", "deleted thread", "direct"])
async def test_a_lost_reply_does_not_post_twice(slack, platform, place):
    root = slack.store("C01", user="U01", text="root")["ts"]
    where = {
        "thread": {"thread": root},
        "deleted thread": {"thread": "1.000001"},
        "direct": {"recipient": "slack:U02"},
    }.get(place, {})
    await platform.deliver(outgoing(key="k0", **where))
    slack.lose_reply("chat.postMessage")
    assert not (await refusal(platform, outgoing(**where))).final
    slack.page_size = 1
    await platform.deliver(outgoing(key="k2", **where))
    receipt = await platform.deliver(retried(Card(title="Approved"), **where))
    assert len(slack.called("chat.postMessage")) == 3
    message = slack.channels[receipt.channel.removeprefix("slack:")].find(receipt.ref)
    assert (message["metadata"]["event_payload"]["key"], message["text"]) == ("k1", "Approved")


async def test_an_attempt_that_never_arrived_is_posted(slack, platform):
    theirs = {"event_type": "x", "event_payload": {"key": "k1"}}
    slack.store("C01", user="U09", bot_id="B09", text="not ours", metadata=theirs)
    await platform.deliver(retried())
    assert len(slack.called("chat.postMessage")) == 1


async def test_an_old_attempt_is_found(slack, platform):
    await platform.deliver(outgoing())
    then = datetime.now(UTC) - timedelta(days=2)
    slack.channels["C01"].messages[0]["ts"] = f"{then.timestamp() - 30:.6f}"
    await platform.deliver(outgoing(tried_at=then))
    assert len(slack.called("chat.postMessage")) == 1


async def test_nothing_is_posted_while_the_first_attempt_cannot_be_looked_for(slack, platform):
    slack.fail("conversations.history", "internal_error")
    await refusal(platform, retried())
    assert not slack.called("chat.postMessage")


@pytest.mark.parametrize(
    "lost", ["chat.postMessage", "files.getUploadURLExternal", "files.completeUploadExternal"]
)
async def test_a_file_is_shared_once(slack, platform, lost):
    root = slack.store("C01", user="U01", text="root")["ts"]
    await platform.deliver(outgoing(DESIGN, key="an earlier design", thread=root))
    slack.lose_reply(lost)
    await refusal(platform, outgoing(DESIGN, thread=root))
    await platform.deliver(retried(DESIGN, thread=root))
    card, share = slack.channels["C01"].messages[3:]
    assert (card["text"], share["thread_ts"]) == ("The design", root)
    assert slack.files[share["files"][0]["id"]].decode() == "# Désign"


async def test_a_file_that_may_have_been_shared_is_given_time_to_show(slack, platform):
    slack.lose_reply("files.completeUploadExternal")
    assert (await refusal(platform, outgoing(DESIGN))).in_doubt
    slack.rate_limit("files.getUploadURLExternal", retry_after=1)
    assert not (await refusal(platform, outgoing(DESIGN, key="another"))).in_doubt


async def test_a_rate_limit_on_posts_holds_one_channel_and_one_on_edits_holds_all(slack, platform):
    slack.add_channel("C02", "other", ["UBOT"])
    sent = [await platform.deliver(outgoing(channel=one)) for one in ("slack:C01", "slack:C02")]
    slack.rate_limit("chat.postMessage", retry_after=600)
    assert (await refusal(platform, outgoing())).retry_after == 600
    assert 0 < (await refusal(platform, outgoing())).retry_after <= 600
    await platform.deliver(outgoing(channel="slack:C02"))
    assert [args["channel"] for args in slack.called("chat.postMessage")[2:]] == ["C01", "C02"]

    slack.rate_limit("chat.update", retry_after=600)
    for receipt in sent:
        assert (
            await refusal(platform, outgoing(channel=receipt.channel, ref=receipt.ref))
        ).retry_after
    assert len(slack.called("chat.update")) == 1


@pytest.mark.parametrize(
    ("fields", "advice", "final"),
    [
        ({"channel": "slack:CPUBLIC"}, "/invite @Uncircle", False),
        ({"channel": "slack:CNONE"}, "Check its id", False),
        ({"channel": "slack:COLD"}, "unarchive", False),
        ({"ref": "1.000001"}, "deleted", True),
        ({"recipient": "slack:U99"}, "check its id", True),
        ({"recipient": "slack:UBOT"}, "takes no direct messages", True),
    ],
)
async def test_a_refusal_says_how_to_mend_it(slack, platform, fields, advice, final):
    slack.add_channel("CPUBLIC", "public", ["U01"])
    slack.add_channel("COLD", "old", ["UBOT"], is_archived=True)
    error = await refusal(platform, outgoing(**fields))
    assert (advice in str(error), error.final) == (True, final)


async def test_a_missing_scope_and_an_outage_are_named(slack, platform):
    slack.scopes.remove("chat:write")
    assert "scope chat:write" in str(await refusal(platform, outgoing()))
    slack.down = True
    assert "could not be reached" in str(await refusal(platform, outgoing()))


async def test_people_known_only_by_id_get_their_names(slack, platform):
    ben, group, cy = (Person(id=f"slack:{who}") for who in ("U02", "S01", "U03"))
    card = Card(body=(named(ben), " ", named(group)), notes=((ping(cy),),))
    await platform.deliver(outgoing(card))
    reading = read(slack.channels["C01"].messages[0], {"U03": "cy"})
    assert (reading.text, reading.pings) == ("ben oncall\n@cy", ["U03"])


@pytest.mark.parametrize(
    ("method", "code", "is_lasting"),
    [
        ("files.getUploadURLExternal", "storage_limit_reached", True),
        ("files.getUploadURLExternal", "file_upload_size_restricted", True),
        ("files.getUploadURLExternal", "missing_scope", True),
        ("files.completeUploadExternal", "posting_to_channel_denied", True),
        ("files.completeUploadExternal", "internal_error", False),
        ("chat.postMessage", "slack_connect_file_link_sharing_blocked", True),
        ("chat.postMessage", "invalid_blocks_format", True),
        ("chat.postMessage", "a_code_that_is_new", True),
        ("chat.postMessage", "service_unavailable", False),
        ("chat.postMessage", "token_revoked", False),
        ("chat.postMessage", "not_in_channel", False),
        ("conversations.history", "a_code_that_is_new", False),
    ],
)
async def test_a_refusal_of_the_content_is_told_from_one_that_passes(
    slack, platform, method, code, is_lasting
):
    slack.fail(method, code)
    error = await refusal(platform, retried(DESIGN))
    assert (error.bad_content, error.final) == (is_lasting, False)


async def test_a_card_as_text_only_has_no_blocks(slack, platform):
    card = Card(title="Ship <it>?", details="make deploy")
    await platform.deliver(outgoing(card, is_fallback=True, text_only=True))
    (message,) = slack.channels["C01"].messages
    assert (message["text"], message["blocks"]) == ("Ship &lt;it&gt;?\nmake deploy", [])


async def test_of_two_earlier_attempts_that_landed_one_stays(slack, platform):
    first, _ = [await platform.deliver(outgoing()) for _ in range(2)]
    assert await platform.deliver(retried()) == first
    assert len(slack.channels["C01"].messages) == 1
