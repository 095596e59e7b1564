"""What happens to each checkpoint. People go by the card, and try again if nothing comes of it."""

import asyncio
import time
from contextlib import suppress
from copy import deepcopy
from datetime import datetime

from core.model.checkpoints import ANSWERABLE
from tests.slack.blockkit import read
from tests.slack.standin import UnacknowledgedError
from tests.slack.user import User
from tests.soak.evidence import Attempt
from tests.soak.slack import GUEST, MEMBERS

# Several leases may run out, one after another, before a card arrives.
PATIENCE = 240
# Between a person's tries. It grows, or on a slow machine the tries would crowd each other out.
FIRST_PAUSE, LONGEST_PAUSE = 2, 16
OPTIONS = ["Left", "Right"]


def outcome_of(view):
    final = view["status"] not in ANSWERABLE
    return (view["status"], view["choice"], tuple(view["decided_by"])) if final else None


class HeadStart:
    """Seconds by which a click goes first. It is tuned to a dead heat, however fast the machine."""

    def __init__(self):
        self.seconds = 0.1

    def learn(self, click_won):
        self.seconds = min(max(self.seconds * (0.85 if click_won else 1.2), 0.002), 1.5)


class Story:
    def __init__(self, case, cluster, slack, rng, head_start):
        self.head_start = head_start
        self.case, self.cluster, self.slack, self.rng = case, cluster, slack, rng
        self.ana, self.ben, self.cy = rng.sample(MEMBERS, 3)
        self.decided = asyncio.Event()

    async def play(self):
        self.step = "opening"
        try:
            async with asyncio.timeout(PATIENCE), asyncio.TaskGroup() as self.tasks:
                await getattr(self, self.case.story)()
        except TimeoutError:
            self.case.stuck = self.step
        except ExceptionGroup as group:
            self.case.stuck = f"{self.step}: {group.exceptions[0]!r}"

    async def two_people_race(self):
        await self.open(level="required", options=OPTIONS)
        await self.until_decided((self.ana, "Left"), (self.ben, "Right"), (self.ana, "Left"))

    async def approved_and_claimed(self):
        await self.open(level="required")
        await self.answer(GUEST, "Approve")
        await self.until_decided((self.ana, "Approve"), (self.ben, "Approve"))
        self.step = "claiming"
        claim = {"json": {"action": self.case.title}}
        replies = await asyncio.gather(*(self.call("POST", "/claim", **claim) for _ in range(2)))
        self.case.claims = sum(status == 200 for status, _ in replies)

    async def quorum_of_two(self):
        approvers = [f"slack:{one}" for one in (self.ana, self.ben)]
        await self.open(level="required", approvers=approvers, quorum=2)
        await asyncio.gather(*(self.answer(one, "Approve") for one in (self.cy, *[self.ana] * 2)))
        await self.until_decided((self.ana, "Approve"), (self.ben, "Approve"))

    async def click_races_timer(self):
        await self.open(level="recommended", options=OPTIONS, default="Left", timeout=2)
        _, view = await self.call("GET")
        while not (view["delivered"] or outcome_of(view)):
            await asyncio.sleep(0.5)
            _, view = await self.call("GET")
        if view["deadline"]:
            left = datetime.fromisoformat(view["deadline"]).timestamp() - time.time()
            await asyncio.sleep(left - self.head_start.seconds)
        await self.answer(self.ana, "Right")
        await self.until_raced()

    async def left_to_the_timer(self):
        await self.open(level="optional", timeout=1)
        await self.until_decided()

    async def cancel_races_click(self):
        await self.open(level="required")
        await asyncio.gather(self.answer(self.ana, "Approve"), self.cancel())
        await self.until_raced()

    async def typed_replies_race(self):
        await self.open(level="required")
        await self.until_decided((self.ana, "Approve"), (self.ben, "Reject"), typed=True)

    async def nobody_entitled_answers(self):
        await self.open(level="required", waits=False)
        await asyncio.gather(*(self.answer(GUEST, "Approve", typed) for typed in (False, True)))

    async def open(self, waits=True, **fields):
        case = self.case
        case.request = {"title": case.title, "channel": f"slack:{case.channel}", **fields}
        request = {"json": case.request, "headers": {"Idempotency-Key": case.title}}
        # Now and then the request reaches two replicas at once.
        copies = range(self.rng.choice((1, 1, 1, 2)))
        for status, view in await asyncio.gather(
            *(self.cluster.call("POST", "", **request) for _ in copies)
        ):
            assert status == 201, (status, view)
            case.ids.add(view["id"])
        if waits:
            self.tasks.create_task(self.wait())
        self.step = "waiting for the card"
        # A person's screen may be out of date, so its buttons stay pressable here.
        self.card = deepcopy(await asyncio.shield(self.slack.cards[case.title]))
        self.step = "answering"
        await asyncio.sleep(self.rng.uniform(0, 0.5))

    async def call(self, method, path="", **request):
        status, view = await self.cluster.call(method, f"/{min(self.case.ids)}{path}", **request)
        assert status in (200, 409), (status, view)
        if status == 200 and (outcome := outcome_of(view)):
            self.case.outcomes.add(outcome)
            self.decided.set()
        return status, view

    async def wait(self):
        while not self.decided.is_set():
            await self.call("GET", params={"wait": 20})

    async def cancel(self):
        await asyncio.sleep(self.head_start.seconds)
        await self.call("DELETE")

    async def until_raced(self):
        await self.until_decided()
        if any(attempt.acknowledged_at for attempt in self.case.attempts):
            self.head_start.learn(any(deciders for *_, deciders in self.case.outcomes))

    async def until_decided(self, *answers, typed=False):
        self.step = "waiting for the outcome"
        pause = FIRST_PAUSE
        while not self.decided.is_set():
            await asyncio.gather(*(self.answer(*one, typed) for one in answers))
            with suppress(TimeoutError):
                await asyncio.wait_for(self.decided.wait(), pause)
            pause = min(2 * pause, LONGEST_PAUSE)

    async def answer(self, who, label, typed=False):
        person, channel, user = f"slack:{who}", self.case.channel, User(self.slack, who)
        entitled = who != GUEST and person in self.case.request.get("approvers", [person])
        buttons = [one for one in read(self.card).buttons if label in one["text"]["text"]]
        if not buttons:
            # The timer was quicker than the eye.
            return
        attempt = Attempt(person, label, entitled, time.time(), card=self.card["ts"])
        self.case.attempts.append(attempt)
        with suppress(UnacknowledgedError):
            if typed:
                await user.say(channel, label.lower(), self.card["ts"])
            else:
                await user.click(channel, self.card, buttons[0])
            attempt.acknowledged_at = time.time()


STORIES = [
    story.__name__
    for story in (
        Story.two_people_race,
        Story.approved_and_claimed,
        Story.quorum_of_two,
        Story.click_races_timer,
        Story.click_races_timer,
        Story.click_races_timer,
        Story.left_to_the_timer,
        Story.cancel_races_click,
        Story.typed_replies_race,
        Story.nobody_entitled_answers,
    )
]
