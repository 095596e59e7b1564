"""A vote: one ballot each, hidden until it closes, then the result or the owner's call."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import ClassVar

from core.flows.gate import parse_or_refuse, split_mentions
from core.model.base import Value, counted
from core.model.cards import Card, Field, Form, Input, Text, bold, cut, joined, named, note
from core.model.checkpoints import REASON, Ask, Option
from core.model.errors import RefusedError
from core.model.people import Person
from core.model.policy import DAY
from core.model.requests import LONGEST_OPTION, LONGEST_TITLE, MOST_OPTIONS
from core.model.steps import (
    Answered,
    Conclude,
    Contributed,
    Done,
    Invocation,
    Record,
    Scene,
    Signal,
    Started,
    State,
    Step,
    Tell,
)

# Slack allows about 50 edits a minute, for all cards together.
SECONDS_BETWEEN_EDITS = 5
LONGEST_REASON = 500
WHY = Option(
    key="why",
    label="Add a reason",
    closes=False,
    words=("reason", "because"),
    about="Keeps your reason with your ballot.",
    form=Form(title="Your reason", inputs=(Input(key=REASON, label="Why?", required=True),)),
)
CLOSE = Option(
    key="close",
    label="Close vote",
    audience="owner",
    words=("close",),
    about="Ends the vote now. For whoever opened it.",
)
_RULE = re.compile(
    r"(?:(?P<kind>binding|advisory)|min(?:imum)?[ =]?(?P<least>\d{1,5})"
    r"|(?P<duration>\d[\d.]*[smhd](?:\d+[smh])*))(?:[\s,]+|$)",
    re.IGNORECASE,
)
_USAGE = "Try: decide Which database: Postgres | SQLite"


class Ballot(Value):
    by: Person
    choice: int
    reason: str = ""


class Vote(State):
    flow: ClassVar[str] = "vote"
    role: ClassVar = "aside"

    question: str
    options: tuple[str, ...]
    binding: bool = False
    # With fewer ballots than this, even a binding vote goes to its owner.
    least: int = 2
    duration: float = DAY
    voters: tuple[Person, ...] = ()
    ballots: tuple[Ballot, ...] = ()

    def step(self, event: Signal, scene: Scene) -> Step:
        match event:
            case Started():
                return Step(self, self._poll())
            case Contributed():
                return self._cast(event)
            case Answered(option=CLOSE.key):
                return self._count(event, scene)
            case Answered():
                return self._settle(int(event.option.removeprefix("o")), event, scene)
        return Step(self)

    def status(self) -> str:
        return f"Vote, {counted(len(self.ballots), 'ballot')} so far"

    def _poll(self) -> Ask:
        rule = "Binding: the most ballots win" if self.binding else "Advisory: its owner decides"
        card = Card(
            label="🗳️ VOTE",
            title=self.question,
            body=(f"{rule}. Tallies are hidden until it closes, and you can change your ballot.",),
            lead=(f"{counted(len(self.ballots), 'ballot')} so far.",),
        )
        choices = (
            option.but(closes=False, about="Casts your ballot for this.")
            for option in self._choices()
        )
        return Ask(
            step="vote",
            kind="sheet",
            level="optional",
            card=card,
            options=(*choices, WHY, CLOSE),
            audience="listed",
            approvers=self.voters,
            default=CLOSE.key,
            timeout=self.duration,
            calm=SECONDS_BETWEEN_EDITS,
        )

    def _choices(self) -> list[Option]:
        return [Option(key=f"o{index}", label=label) for index, label in enumerate(self.options)]

    def _cast(self, event: Contributed) -> Step:
        earlier = next((ballot for ballot in self.ballots if ballot.by.id == event.by.id), None)
        if event.option != WHY.key:
            choice = int(event.option.removeprefix("o"))
            same = earlier is not None and earlier.choice == choice
            ballot = earlier if earlier and same else Ballot(by=event.by, choice=choice)
        elif earlier is None:
            raise RefusedError("Choose an option first, then add your reason.")
        elif len(reason := event.values.get(REASON, "").strip()) > LONGEST_REASON:
            raise RefusedError(f"A reason can have {LONGEST_REASON} characters at most.")
        else:
            ballot = earlier.but(reason=reason)
        state = self.but(ballots=(*(one for one in self.ballots if one is not earlier), ballot))
        receipt = note(
            "Your ballot: ", bold(self.options[ballot.choice]), ballot.reason and ", with a reason"
        )
        return Step(state, state._poll(), [Tell(receipt)])

    def _count(self, event: Answered, scene: Scene) -> Step:
        ranked = Counter(ballot.choice for ballot in self.ballots).most_common(2)
        if len(self.ballots) < (self.least if self.binding else 1):
            why = "Too few ballots"
        elif len(ranked) == 2 and ranked[0][1] == ranked[1][1]:
            why = "It is a tie"
        elif self.binding:
            return self._settle(ranked[0][0], event, scene)
        else:
            why = "The vote was advisory"
        choices = self._choices()
        if ranked and why == "The vote was advisory":
            choices[ranked[0][0]] = choices[ranked[0][0]].but(style="primary")
        card = Card(title=self.question, body=(f"{why}, so its owner makes the call.",))
        call = Ask(step="call", card=card, options=tuple(choices), audience="owner")
        return Step(self, call, [Conclude(self._results())])

    def _settle(self, winner: int, event: Answered, scene: Scene) -> Step:
        by_ballot = event.option == CLOSE.key
        tally = Counter(ballot.choice for ballot in self.ballots)
        counts = ", ".join(f"{label} {tally[index]}" for index, label in enumerate(self.options))
        winning = [ballot for ballot in self.ballots if ballot.choice == winner]
        reasons = [ballot for ballot in winning if ballot.reason][:10]
        record = Record(
            kind="vote",
            title=self.question,
            answered=event,
            choice=self.options[winner],
            reason="\n".join(
                [
                    f"{'Binding vote' if by_ballot else 'The owner’s call after a vote'}: {counts}",
                    *(f"{ballot.by.label}: {ballot.reason}" for ballot in reasons),
                ]
            ),
            alternatives=self.options[:winner] + self.options[winner + 1 :],
            dissent=tuple(
                (ballot.by, ": ".join(filter(None, (self.options[ballot.choice], ballot.reason))))
                for ballot in self.ballots
                if ballot.choice != winner
            ),
            authors=(*filter(None, [scene.owner]), *(ballot.by for ballot in reasons)),
            decided_by=tuple(ballot.by for ballot in winning) if by_ballot else (),
        )
        if not by_ballot:
            return Step(self, Done(), [record])
        result = self._results().but(body=("Decided: ", bold(self.options[winner])))
        return Step(self, Done(), [Conclude(result), record])

    def _results(self) -> Card:
        tally = Counter(ballot.choice for ballot in self.ballots)
        ranked = sorted(range(len(self.options)), key=lambda index: -tally[index])
        fields = (
            Field(name=self.options[index], text=self._support(index, tally[index]))
            for index in ranked
        )
        return Card(label="🗳️ VOTE", title=self.question, fields=tuple(fields))

    def _support(self, choice: int, count: int) -> Text:
        reasons = [
            (named(ballot.by), f": {cut(ballot.reason, 200)}")
            for ballot in self.ballots
            if ballot.choice == choice and ballot.reason
        ]
        return joined([counted(count, "ballot"), *reasons[:20]], "\n")


def tidy_options(written: Iterable[str]) -> tuple[str, ...]:
    """Drop bullets, blanks and repeats."""
    labels = (" ".join(re.sub(r"^\s*([-*•]|\d+[.)])\s+", "", one).split()) for one in written)
    distinct: dict[str, str] = {}
    for label in filter(None, labels):
        distinct.setdefault(label.casefold(), label)
    return tuple(distinct.values())


def form(options: Iterable[str] = ()) -> Form:
    return Form(
        title="Open a vote",
        submit="Open vote",
        inputs=(
            Input(key="question", label="Question", required=True, multiline=False),
            Input(
                key="options",
                label="Options",
                hint="One a line",
                value="\n".join(options),
                required=True,
            ),
            Input(
                key="rules",
                label="Rules",
                hint="advisory or binding, how long it runs, and the fewest ballots: binding 2h min 3",
                value="advisory 1d",
                multiline=False,
            ),
        ),
    )


def from_form(values: dict[str, str], scene: Scene) -> Vote:
    rules, rest = _rules(values.get("rules", "").strip())
    if rest:
        raise RefusedError(f"Rules: I can’t read “{cut(rest, 40)}”. Try: binding 2h min 3")
    return _vote(values.get("question", ""), re.split(r"[\n|]", values.get("options", "")), rules)


def from_command(invocation: Invocation, scene: Scene) -> Vote:
    """`decide [binding|advisory] [DURATION] [min N] QUESTION: a | b | c [@voters]`, or its form."""
    if invocation.values is not None:
        return from_form(invocation.values, scene)
    rules, rest = _rules(invocation.words)
    text, voters = split_mentions(rest, invocation.mentions)
    head, *others = text.split("|")
    # The question ends at the last colon or question mark before the first option.
    parts = re.fullmatch(r"(.*)(?::\s|(?<=\?)\s)(.*)", head.strip(), re.DOTALL)
    question, first = parts.groups() if parts else head.rpartition(":")[::2]
    return _vote(question, [first, *others], rules | {"voters": tuple(voters)})


def _rules(text: str) -> tuple[dict[str, object], str]:
    rules: dict[str, object] = {}
    while rule := _RULE.match(text):
        if rule["kind"]:
            rules["binding"] = rule["kind"].lower() == "binding"
        elif rule["least"]:
            rules["least"] = max(1, int(rule["least"]))
        else:
            rules["duration"] = parse_or_refuse(rule["duration"])
        text = text[rule.end() :]
    return rules, text


def _vote(question: str, written: Iterable[str], rules: dict[str, object]) -> Vote:
    question, options = " ".join(question.split()), tidy_options(written)
    if not question or len(options) < 2:
        raise RefusedError(f"A vote needs a question and two options or more. {_USAGE}")
    if len(question) > LONGEST_TITLE:
        raise RefusedError(f"A question can have {LONGEST_TITLE} characters at most.")
    if len(options) > MOST_OPTIONS or max(map(len, options)) > LONGEST_OPTION:
        raise RefusedError(
            f"A vote can have {MOST_OPTIONS} options at most, of {LONGEST_OPTION} characters each."
        )
    return Vote.model_validate({"question": question, "options": options} | rules)
