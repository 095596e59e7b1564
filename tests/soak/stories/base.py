"""What every story can do. People go by what a card offers, and try again if nothing happens."""

import asyncio
import itertools
import math
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tests.soak.chat import within
from tests.soak.cluster import Cluster
from tests.soak.evidence import Attempt, Expected
from tests.soak.store import Store

# Between a person's tries. It grows, or on a slow machine the tries would crowd each other out.
FIRST_PAUSE, LONGEST_PAUSE = 2, 8
SYLLABLES = [first + second for first in "bdfgklmnprtv" for second in "aiou"]
REMARKS = (
    "the figures for last month are in the sheet",
    "support has had two more tickets about it",
    "i can look at that after lunch",
    "we could keep the old one running for a week",
    "that would need a change to the billing export",
    "does anyone remember who set it up?",
)


class HeadStart:
    """Seconds by which a click goes first. It is tuned to a dead heat, however fast the machine."""

    def __init__(self):
        self.seconds = 0.1

    def learn(self, click_won):
        self.seconds = min(max(self.seconds * (0.85 if click_won else 1.2), 0.002), 1.5)


@dataclass
class Stage:
    """What the stories share."""

    cluster: Cluster
    store: Store
    # A second agent's token, and one that may read only the channels of `READER`.
    other_token: str
    reader_token: str
    # What share of its small talk, or of its routine tool calls, each story has.
    talk: float
    # Seconds for one step.
    patience: float
    operations: Counter = field(default_factory=Counter)
    faults: Counter = field(default_factory=Counter)
    head_starts: dict = field(default_factory=lambda: defaultdict(HeadStart))
    # By platform: the subjects of the decisions so far.
    subjects: dict = field(default_factory=lambda: defaultdict(list))


class Story:
    def __init__(self, case, stage, chat, room, rng):
        self.case, self.stage, self.chat, self.room, self.rng = case, stage, chat, room, rng
        self.title, self.cluster = case.title, stage.cluster
        self.ana, self.ben, self.cy = rng.sample(room.members, 3)
        self.thread = ""
        # Words that no other case has, to ask about it by.
        self.subject = f"{self.word()} {self.word()}"
        self._lines = itertools.count(1)
        # The commands whose result is yet to be seen: when each was sent, its id, and what it was.
        self._commands = []

    async def play(self):
        try:
            async with asyncio.timeout(None) as self._limit, asyncio.TaskGroup() as self.tasks:
                self.at("the start")
                await getattr(self, self.case.story)()
        except TimeoutError:
            offers = [[*card.options] for card in self.cards() if card.options]
            self.case.stuck = f"{self._step}, with {offers} on offer"
        except ExceptionGroup as group:
            self.case.stuck = f"{self._step}: {group.exceptions[0]!r}"

    def at(self, step):
        self._step = step
        if not self._limit.expired():
            self._limit.reschedule(asyncio.get_running_loop().time() + self.stage.patience)

    def word(self):
        return "".join(self.rng.choices(SYLLABLES, k=4))

    def marked(self, text):
        """Give a text that occurs nowhere else."""
        return f"{text} ({self.title} n{next(self._lines)})"

    def expect(self, kind, words="", **terms):
        self.case.expected.append(Expected(kind, words, **terms))

    def decided(self):
        self.stage.subjects[self.chat].append(self.subject)

    def cards(self):
        cards = self.chat.cards[self.thread or self.title].values()
        return [card for card in cards if card.channel == self.room.id]

    def offering(self, *keys):
        """Give the newest card that offers any of these."""
        return next((one for one in self.cards()[::-1] if one.options.keys() & keys), None)

    def still_offers(self, card, key):
        now = self.chat.cards[card.checkpoint].get(card.id)
        return now and now.checkpoint == card.checkpoint and key in now.options

    async def see(self, what, condition):
        """A command that the bot asks for again is repeated, and so are those after it."""
        while True:
            self.at(f"waiting for {what}")
            await within(math.inf, lambda: condition() or self._refused())
            found, refused, self._commands = condition(), self._refused(), []
            if found:
                return found
            for *_, command in refused:
                await self.command(*command)

    async def until(self, condition, *acts):
        """Do all these at once, and again after a while, until a condition holds."""
        pause = FIRST_PAUSE
        while not condition():
            await asyncio.gather(*(act() for act in acts))
            await within(pause, condition)
            pause = min(2 * pause, LONGEST_PAUSE)

    async def say(self, who, text, counted_as="messages"):
        """The first message starts the story's thread."""
        self.at("talking")
        text = self.marked(text)
        ref, deliver = self.chat.write(self.room.id, who, text, self.thread)
        self.thread = self.thread or ref
        # Discord acknowledges nothing, so there only what has been stored counts.
        if await deliver() or await self._is_stored(self.room.id, ref, FIRST_PAUSE):
            self.expect("message", text)
            self.stage.operations[counted_as] += 1

    async def talk(self, lines, counted_as="messages"):
        for _ in range(math.ceil(lines * self.stage.talk)):
            await self.say(self.rng.choice(self.room.members), self.rng.choice(REMARKS), counted_as)

    async def command(self, who, text, files=None, channel=None, to_bot=True):
        """Deliver one message until it is taken, and now and then once more."""
        self.at(f"saying {text.split()[0]}")
        channel, thread = (channel, "") if channel else (self.room.id, self.thread)
        ref, deliver = self.chat.write(channel, who, text, thread, to_bot, files)
        if channel == self.room.id:
            self._commands.append((time.time(), ref, (who, text, files, None, to_bot)))
        acknowledged = await deliver()
        while not await self._is_stored(channel, ref, FIRST_PAUSE):
            # What was acknowledged is never sent again, so its loss shows as a story that sticks.
            acknowledged = acknowledged or await deliver()
        self.stage.operations["commands"] += 1
        if self.rng.random() < 0.2:
            await deliver()

    async def answer(self, who, card, key, fill=None, entitled=True):
        """Tap once. `fill` gives the text for each input of its form, or None to leave it."""
        sending = self.chat.press(who, card, key, opens_form=bool(fill))
        if fill:
            opened = await sending
            self.stage.operations["taps"] += opened.acknowledged
            if not opened.form:
                return None
            values = {name: text for name in opened.inputs if (text := fill(name))}
            sending = self.chat.submit(who, card, opened.form, values)
        attempt = Attempt(who, card.checkpoint, key, entitled, time.time())
        self.case.attempts.append(attempt)
        if (await sending).acknowledged:
            attempt.acknowledged_at = time.time()
            self.stage.operations["forms" if fill else "taps"] += 1
        return attempt

    async def choose(self, card, *choices, fill=None):
        """Each (person, key) is tapped at once, until the card has moved on."""
        self.at(f"choosing {choices[0][1]}")
        taps = [lambda one=one: self.answer(one[0], card, one[1], fill) for one in choices]
        await self.until(lambda: not self.still_offers(card, choices[0][1]), *taps)

    async def contribute(self, who, card, key, fill=None):
        """Give what leaves a card open, until that has been taken in. List the attempts."""
        self.at(f"giving {key}")
        attempts = []

        async def attempt():
            attempts.extend(filter(None, [await self.answer(who, card, key, fill)]))

        def is_over():
            taken = (one.acknowledged_at and not self.chat.told_to_retry(one) for one in attempts)
            return any(taken) or not self.still_offers(card, key)

        await self.until(is_over, attempt)
        # It may only be stored so far. If the story closed the card now, it would be handed back.
        while not await asyncio.to_thread(self.stage.store.is_done_with, who):  # noqa: ASYNC110
            await asyncio.sleep(0.2)
        return attempts

    async def reach(self, *keys):
        """Wait for a card that offers one of these, past any work that fails."""
        while True:
            card = await self.see(" or ".join(keys), lambda: self.offering("retry", *keys))
            if "retry" not in card.options:
                return card
            await self.get_past(card)

    async def get_past(self, failure):
        await self.choose(failure, (self.ana, self.rng.choice(("retry", "skip"))))

    async def request(self, method, path, **request):
        reply = await self.cluster.call(method, path, **request)
        # Asking whether anything has happened yet is no operation.
        self.stage.operations["requests"] += not (method == "GET" and "checkpoints" in path)
        return reply

    def _refused(self):
        """A direct message links to the command. A note in the thread is about the latest."""
        for number, (sent_at, ref, (who, *_)) in enumerate(self._commands):
            next_at = min((one[0] for one in self._commands[number + 1 :]), default=math.inf)
            for at, text in self.chat.refusals[who]:
                if ref.replace(".", "") in text or (sent_at < at < next_at and self.thread in text):
                    return self._commands[number:]
        return []

    async def _is_stored(self, channel, ref, seconds):
        end, pause = time.monotonic() + seconds, 0.05
        while time.monotonic() < end:
            await asyncio.sleep(pause := pause * 2)
            if await asyncio.to_thread(self.stage.store.has_message, channel, ref):
                return True
        return False
