"""What `doctor` asks Discord. It uses none of the day's gateway logins."""

import discord
import httpx

from adapters.discord.connection import API_URL
from adapters.discord.invite import MEND_INTENT, MEND_TOKEN, PORTAL, bare_token, invite_link
from core.model.base import counted

Finding = tuple[bool, str]


async def checkup(token: str, api_url: str | None) -> list[Finding]:
    """Check the token, the intent and the servers. Each fault says how to mend it."""
    refused = (False, f"Discord refused the token: {MEND_TOKEN}")
    token = bare_token(token)
    if not (token and token.isascii() and token.isprintable()):
        return [refused]
    headers = {"Authorization": f"Bot {token}", "User-Agent": "DiscordBot (uncircle, 1)"}
    try:
        async with httpx.AsyncClient(base_url=api_url or API_URL, headers=headers) as api:
            answer = await api.get("/oauth2/applications/@me")
            if answer.status_code == httpx.codes.UNAUTHORIZED:
                return [refused]
            application = answer.raise_for_status().json()
            servers = (await api.get("/users/@me/guilds")).raise_for_status().json()
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        cause = type(error).__name__
        return [(False, f"Could not ask Discord ({cause}): check the network and DISCORD_API_URL")]

    flags = discord.ApplicationFlags._from_value(application.get("flags", 0))
    findings = [
        (True, f"Discord accepts the token of {application['name']}"),
        (True, "The Message Content Intent is on")
        if flags.gateway_message_content or flags.gateway_message_content_limited
        else (False, f"The Message Content Intent is off, so no nudge is raised: {MEND_INTENT}"),
        (True, f"The bot is in {counted(len(servers), 'server')}")
        if servers
        else (False, f"The bot is in no server: open {invite_link(application['id'])}"),
    ]
    if application.get("interactions_endpoint_url"):
        mend = f"clear Interactions Endpoint URL at {PORTAL}/{application['id']}/information"
        findings.append((False, f"Discord sends clicks and commands elsewhere: {mend}"))
    return findings
