"""People at the chat's real pages, in Chromium."""

from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

from core.engine import signin
from tests.harness import Bot, need_program

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
# Generous, as the tests may share a busy machine.
PATIENCE_MS = 30_000

expect.set_options(timeout=PATIENCE_MS)


class Browsers:
    """Each person has a browser of their own."""

    def __init__(self, bot, chromium):
        self.bot, self.chromium = bot, chromium
        # Script errors, and whatever the Content-Security-Policy had to block.
        self.faults = []

    async def blank(self, device=PHONE, **options):
        context = await self.chromium.new_context(
            base_url=self.bot.url, **{"reduced_motion": "reduce", **device, **options}
        )
        context.set_default_timeout(PATIENCE_MS)
        page = await context.new_page()
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self._note_violation)
        return page

    async def signed_in(self, name, path="/c/general", device=PHONE, **options):
        page = await self.blank(device, **options)
        link = await self.bot.hub.write(signin.invite, name)
        await page.request.post(link, max_redirects=0)
        await page.goto(path)
        return page

    def _note_violation(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)


@asynccontextmanager
async def open_browsers(home):
    program = need_program("chromium")
    async with Bot(home) as bot, async_playwright() as playwright:
        chromium = await playwright.chromium.launch(executable_path=program, args=QUIET)
        browsers = Browsers(bot, chromium)
        try:
            yield browsers
        finally:
            await chromium.close()
    assert browsers.faults == []


async def press(button):
    """Press a button that sends a form, and give the answer once the page has shown it."""
    page = button.page
    async with page.expect_response(lambda response: response.request.method == "POST") as sent:
        await button.click()
    await expect(page.locator("[aria-busy]")).to_have_count(0)
    await page.wait_for_load_state()
    return await sent.value


async def say(page, text):
    await page.locator("#text").fill(text)
    return await press(page.locator("#composer .send"))


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)
