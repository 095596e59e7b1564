"""The whole service against the Discord on loopback."""

from pydantic import SecretStr

from tests.discord.loopback import TOKEN
from tests.harness import Bot, eventually


def bot_for(server, home, token=TOKEN, **settings):
    urls = {"discord_api_url": server.api_url, "discord_gateway_url": server.gateway_url}
    return Bot(home, discord_token=SecretStr(token), **urls | settings)


async def online(bot):
    await bot.online("discord")


def cards_in(server):
    messages = (one for room in server.world.messages for one in server.posted(room))
    return [message for message in messages if message.components]


async def ask_and_approve(server):
    server.say(f"<@{server.world.bot_user.id}> ask Ship the secret plan?")
    [card] = await eventually(lambda: cards_in(server))
    click = server.click(card, "Approve")
    await eventually(lambda: click.responded and not cards_in(server))
