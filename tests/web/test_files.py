"""Files on messages: opening them, and how long they are kept."""

import re

import pytest

from adapters.web.markup import readable
from bot.loops.scheduler import clean_up
from core.features import erasure
from core.store.tables import StoredFile
from tests.web.member import on_both_databases, words

FILES = {"plan <b>.md": b"# Plan\n\nShip <b>soon</b>.", "logo.png": b"\x89PNG\0\xff"}


async def attach(member):
    files = [("files", each) for each in FILES.items()]
    for _ in range(2):
        await member.post("/c/general/messages", files, text="@uncircle verify", once="same")
    return f"/c/general/m/{(await member.refs())[0]}"


async def test_anyone_signed_in_reads_and_downloads_an_attachment(ana, join, stranger):
    address, ben = await attach(ana), await join("Ben")
    assert "verify plan <b>.mdRead logo.pngRead" in await ben.read()
    plan, logo = [(await ben.http.get(f"{address}/{n}/read")).json()["dialog"] for n in (0, 1)]
    assert ("<h3>Plan</h3>" in plan, "<b>" in plan) == (True, False)
    assert "not text" in words(logo)
    saved = await ben.http.get(f"{address}/1/file")
    assert saved.content == FILES["logo.png"]
    assert saved.headers["content-disposition"].startswith("attachment")
    for number in (2, -1, 10**30):
        assert (await ben.http.get(f"{address}/{number}/file")).status_code == 404
    assert (await stranger.get(f"{address}/0/file")).status_code == 401


@on_both_databases
@pytest.mark.parametrize("fate", ["deleted", "erased", "expired"])
async def test_files_go_with_their_message(bot, ana, fate):
    address = await attach(ana)
    assert await bot.runtime.read(lambda tx: tx.db.count(StoredFile)) == 2
    if fate == "deleted":
        await ana.post(f"{address}/delete")
        await attach(ana)
    elif fate == "erased":
        await bot.runtime.write(erasure.erase, "web:ana")
    else:
        await bot.advance(31 * 86_400)
        await bot.runtime.write(clean_up)
    assert await bot.runtime.read(lambda tx: tx.db.count(StoredFile)) == 0


@pytest.mark.parametrize(
    "front",
    ["---\ntitle: A\n---\n", "\r\n---\r\n# Set\r\nmy-title: A\r\n...\r\n", "+++\ntitle = 1\n+++\n"],
)
def test_the_reader_folds_front_matter_away_at_the_end(front):
    shown, folded = readable(f"{front}# Plan".encode(), "a.md").split("<details>")
    assert (shown, "title" in folded) == ("<h3>Plan</h3>\n", True)


def test_the_reader_shows_only_the_words_of_a_link_that_leads_nowhere():
    shown = readable(
        "## Risks {: #risks }\n\n[One](../a.md), [two](/docs/b.md), [three](#risks), [four][adr],"
        " [five](ftp://example.org), ![<six>](c.png) [![](d.png)](https://example.org)[^1]\n\n"
        "[adr]: adr/1.md\n[^1]: Slowly.",
        "a.md",
    )
    assert words(shown) == (
        "Risks One, two, three, four, five, [Picture: <six>] [Picture][^1] [^1]: Slowly."
    )
    assert re.findall(r'(?:href|src)="(.*?)"', shown) == ["https://example.org"]
    assert shown.count("</a>") == 1
