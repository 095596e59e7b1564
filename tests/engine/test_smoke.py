from tests.harness import Bot


def test_it(room):
    i = room.ask()
    room.tap("ana", "Approve")
    assert room.view(i).status == "approved"
    room.ask(level="optional")
    room.wait(4000)
    assert len(room.log()) == 2
    room.thread = "1"
    room.say("ana", "@bot ds foo")
    room.say("ana", "Problem: x")


async def test_bot(tmp_path, database_url):
    async with Bot(tmp_path, database_url=database_url) as bot:
        i = await bot.ask(level="optional")
        await bot.advance(4000)
        assert (await bot.checkpoint(i))["status"] == "approved"
        async with bot.hub.hold("x"):
            pass
