"""The contract suite's chat: the real pages, in Chromium at phone width.

Starting a browser costs more than a test does, so one serves them all. Each test has an event loop
of its own, so the browser lives on another, in a thread.
"""

import asyncio
import atexit
import functools
import threading
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta
from unittest.mock import patch

from adapters.web import paths
from adapters.web.guard import COOKIE
from core.features import chat, signin
from core.features.chat import DEFAULT_CHANNEL
from tests.contract.driver import Outcome, Seen
from tests.harness import Bot, need_program
from tests.web.browser import button, new_page, open_chromium, press, say

PEOPLE = ("ana", "ben", "cy", "gus")

READ_CARDS = """articles => Promise.all(articles.map(async (article) => {
  const all = (selector) => [...article.querySelectorAll(selector)];
  const download = async (file) =>
    [file.querySelector(".name").textContent, await (await fetch(file.querySelector("a"))).text()];
  return {
    id: article.id.slice(2),
    text: all(".card > :not(.buttons, .file)").map((part) => part.innerText).join("\\n"),
    buttons: all(".buttons span").map((label) => label.textContent),
    pings: [...new Set(all("[data-ping]").map((ping) => ping.textContent.slice(1)))],
    files: Object.fromEntries(await Promise.all(all(".file").map(download))),
    handle: article.querySelector(".buttons")?.outerHTML,
  };
}))"""
READ_OUTCOME = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const labels = all("dialog[open] label");
  const shown = all(".note .card, .problem, dialog[open] .pane > .card");
  return {
    private: shown.map((part) => part.innerText).join("\\n"),
    form: labels.length
      ? Object.fromEntries(labels.map((label) => [label.textContent, label.control.value]))
      : null,
    handle: document.getElementById("dialog").innerHTML,
  };
}"""
# Put away what the last action left, and catch up. False if this is not a whole conversation.
FRESHEN = """async () => {
  if (!document.getElementById("composer")) return false;
  document.getElementById("dialog").close();
  for (const part of document.querySelectorAll("#private, .feedback")) part.replaceChildren();
  await (await import(new URL("live.js", document.scripts[0].src))).refresh();
  return !document.getElementById("later");
}"""
# As on a page that has been left open, and has missed a change.
SHOW_OLD_BUTTONS = "html => { document.getElementById('private').innerHTML = html; }"
SHOW_OLD_FORM = """html => {
  const dialog = document.getElementById("dialog");
  dialog.innerHTML = html;
  dialog.showModal();
}"""


class Browser:
    """Chromium on its own loop, with a page for each person that outlasts the tests."""

    def __init__(self):
        self.loop = asyncio.new_event_loop()
        self.faults, self.pages = [], {}
        self._exit = AsyncExitStack()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        self._chromium = self.run(self._exit.enter_async_context(open_chromium())).result()
        atexit.register(lambda: self.run(self._exit.aclose()).result(30))

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop)

    async def page(self, name):
        if name not in self.pages:
            self.pages[name] = await new_page(self._chromium, self.faults)
        return self.pages[name]


shared_browser = functools.cache(Browser)


def in_browser(method):
    @functools.wraps(method)
    async def crossing(*args, **kwargs):
        return await asyncio.wrap_future(shared_browser().run(method(*args, **kwargs)))

    return crossing


@asynccontextmanager
async def open_chat(tmp_path):
    need_program("chromium")
    browser = shared_browser()
    browser.faults.clear()
    async with Bot(tmp_path) as bot:
        driver = WebChat(browser, bot)
        # Scenarios move the clock on by a year. A page whose session has expired reloads itself,
        # which would cut across the test's own steps.
        with patch.dict(signin.LIFETIME, session=timedelta(days=10_000)):
            await driver.sign_in()
        try:
            yield driver
        finally:
            await driver.leave()
    assert browser.faults == []


class WebChat:
    platform = "web"
    channel = DEFAULT_CHANNEL
    group = None

    def __init__(self, browser, bot):
        self.browser, self.bot = browser, bot
        self._sessions, self._with_cookie, self._told = {}, set(), {}
        # Whose page shows the cards: whoever acted last is usually there already.
        self._latest = PEOPLE[0]

    def person(self, who):
        return f"web:{who}"

    async def sign_in(self):
        runtime = self.bot.runtime
        for who in PEOPLE:
            link = (await runtime.write(signin.invite, who)).rpartition("/")[2]
            self._sessions[who] = await runtime.write(signin.redeem, link)

    @in_browser
    async def leave(self):
        for who in self._with_cookie:
            await self.browser.pages[who].goto("about:blank")

    async def restart(self, down_for=0):
        await self.bot.restart(down_for)
        await self.bot.online("web")
        await self.bot.settle()

    async def say(self, who, text, thread="", to_bot=False, files=None):
        text = "@uncircle " * to_bot + text
        outcome = await self._act(who, thread, _send, text, files or {})
        self._told[who] = outcome.private
        return await self._newest_of(who)

    async def attach(self, who, text, files, thread=""):
        return await self.say(who, text, thread, to_bot=True, files=files)

    async def edit(self, who, message, text):
        await self._act(who, await self._thread_of(message), _change, message, "Save", text)

    async def delete(self, who, message):
        await self._act(who, await self._thread_of(message), _change, message, "Delete")

    async def told(self, who):
        return self._told.get(who, "")

    async def slash(self, who, text):
        return await self._act(who, "", say, f"/uncircle {text}")

    async def choose(self, who, message, label):
        return await self._act(who, await self._thread_of(message), _choose, message, label)

    async def click(self, who, card, label):
        thread, html = card.handle
        return await self._act(who, thread, _click, card, html, label)

    async def submit(self, who, opened, values):
        thread, html = opened.handle
        return await self._act(who, thread, _submit, html, values)

    async def direct(self, who):
        return []

    async def cards(self, thread=""):
        return await self._read(thread)

    async def _thread_of(self, message):
        return (await self.bot.runtime.read(chat.item, self.channel, message)).thread

    async def _act(self, who, thread, action, *args):
        self._latest = who
        outcome = await self._do(who, thread, action, *args)
        await self.bot.settle()
        return outcome

    @in_browser
    async def _do(self, who, thread, action, *args):
        page = await self._visit(who, thread)
        await action(page, *args)
        shown = await page.evaluate(READ_OUTCOME)
        return Outcome(**shown | {"handle": (thread, shown["handle"])})

    @in_browser
    async def _newest_of(self, who):
        mine = self.browser.pages[who].locator("article.mine")
        return await mine.evaluate_all("all => all.at(-1)?.id.slice(2) ?? ''")

    @in_browser
    async def _read(self, thread):
        if not (page := await self._visit(self._latest, thread, must_exist=False)):
            return []
        found = []
        while True:
            cards = page.locator(f"{'#divider ~ ' if thread else ''}article.from-bot")
            found = await cards.evaluate_all(READ_CARDS) + found
            if not await page.locator("#earlier").count():
                return [Seen(**one | {"handle": (thread, one["handle"])}) for one in found]
            await page.goto(self.bot.url + await page.locator("#earlier a").get_attribute("href"))

    async def _visit(self, who, thread, must_exist=True):
        page = await self.browser.page(who)
        address = self.bot.url + paths.place(self.channel, thread)
        if who not in self._with_cookie:
            self._with_cookie.add(who)
            cookie = {"name": COOKIE, "value": self._sessions[who], "url": self.bot.url}
            await page.context.add_cookies([cookie])
        elif page.url == address and await page.evaluate(FRESHEN):
            return page
        response = await page.goto(address)
        assert response.ok or not must_exist, f"{address}: {response.status}"
        return page if response.ok else None


async def _send(page, text, files):
    if files:
        chosen = [{"name": n, "mimeType": "text/plain", "buffer": b} for n, b in files.items()]
        await page.locator("input[type=file]").set_input_files(chosen)
        # The page itself turns a large file away.
        if await page.locator("#composer .problem").count():
            return
    await say(page, text)


async def _change(page, message, verb, text=None):
    await button(page.locator(f"#m-{message}"), "Edit or delete").click()
    if text is None:
        await button(page.locator("dialog"), "Delete message").press("Enter")
    else:
        await page.locator("dialog textarea").fill(text)
    await press(button(page.locator("dialog"), verb))


async def _choose(page, message, label):
    await button(page.locator(f"#m-{message}"), "More actions").tap()
    await press(page.locator("dialog").get_by_role("button", name=label))


async def _click(page, card, html, label):
    buttons = page.locator(f"#m-{card.id} .buttons")
    if await buttons.evaluate_all("all => all[0]?.outerHTML") != html:
        await page.evaluate(SHOW_OLD_BUTTONS, html)
        buttons = page.locator("#private .buttons")
    await press(buttons.locator("button").nth(card.buttons.index(label)))


async def _submit(page, html, values):
    await page.evaluate(SHOW_OLD_FORM, html)
    for label, text in values.items():
        await page.locator("dialog").get_by_label(label, exact=True).fill(text)
    # What the browser would refuse to send, the server has to refuse too.
    await page.locator("dialog form").evaluate("form => { form.noValidate = true; }")
    await press(page.locator("dialog footer .primary"))
