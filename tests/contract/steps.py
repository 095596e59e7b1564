"""Steps that several scenarios share."""

CIRCLING = (
    ("ana", "What if we put the settings in tabs?"),
    ("ben", "I'm still not sure about tabs. What if we use one long page?"),
    ("ana", "Let's try a different layout, with a sidebar."),
)


async def circle(chat, thread=""):
    """Go round in circles, in a new thread unless one is given, and give its root."""
    for who, text in CIRCLING:
        said = await chat.say(who, text, thread)
        thread = thread or said
    return thread


async def gate(chat, title="Ship it?", **fields):
    """Ask as a program would, and give the checkpoint's id and its card."""
    checkpoint = await chat.bot.ask(title, channel=chat.channel, **fields)
    return checkpoint, await card(chat, title)


async def card(chat, words, thread=""):
    """Give the one card that has these words, as it now stands."""
    cards = await chat.cards(thread)
    found = [one for one in cards if words in one.text]
    assert len(found) == 1, f"{words!r} in {[one.text for one in cards]}"
    return found[0]


async def live(chat, thread=""):
    """List the cards that still have buttons."""
    return [one for one in await chat.cards(thread) if one.buttons]


async def status(chat, checkpoint):
    return (await chat.bot.checkpoint(checkpoint))["status"]
