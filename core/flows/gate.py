"""A gate: one checkpoint that a person or a program raised."""

import re
from typing import ClassVar

from pydantic import ValidationError

from core.model.base import parse_duration
from core.model.cards import Card, Form, Input
from core.model.checkpoints import REASON, Ask, Escalation, Option, Overrides
from core.model.errors import RefusedError, describe_invalid
from core.model.people import Person
from core.model.requests import GateRequest
from core.model.steps import Answered, Done, Invocation, Scene, Signal, Started, State, Step
from core.model.terms import check_terms

APPROVE = Option(
    key="approve",
    label="Approve",
    status="approved",
    style="primary",
    words=("approved",),
    about="Lets it go ahead.",
)
REJECT = Option(
    key="reject",
    label="Reject",
    status="rejected",
    style="danger",
    words=("rejected",),
    about="Says no, and asks you why.",
    form=Form(title="Reject", submit="Reject", inputs=(Input(key=REASON, label="Reason"),)),
)
REVISE = Option(
    key="revise",
    label="Revise",
    status="revise",
    about="Sends it back, with what to change.",
    form=Form(title="Revise", inputs=(Input(key=REASON, label="What should change?"),)),
)
DEFER = Option(
    key="defer",
    label="Defer",
    status="deferred",
    words=("hold",),
    about="Stops any timer and reminders. It can still be answered.",
)
FORM = Form(
    title="Open a checkpoint",
    submit="Ask",
    inputs=(
        Input(key="title", label="Question", required=True, multiline=False),
        Input(key="details", label="Details"),
        Input(key="options", label="Options", hint="One a line. Leave empty for Approve."),
        Input(
            key="level",
            label="Level",
            hint="required, recommended or optional",
            value="required",
            multiline=False,
        ),
        Input(
            key="timeout", label="Timeout", hint="15m, 2h, 1d. Not if required.", multiline=False
        ),
    ),
)
_LEADING_TERMS = re.compile(
    r"(?:(?P<level>required|recommended|optional):?(?:\s+|$))?"
    r"(?:(?P<timeout>\d[\d.]*[smhd](?:\d+[smh])*)(?:\s+|$))?",
    re.IGNORECASE,
)
_SPELT_DURATION = re.compile(
    r"\d[\d.]* ?(?:[smhdw]|(?:sec|second|min|minute|hr|hour|day|week)s?)(?![\w'’-])", re.IGNORECASE
)


class Gate(State):
    flow: ClassVar[str] = "gate"
    role: ClassVar = "aside"

    # Only until it is asked: from then on the checkpoint holds it.
    ask: Ask | None = None

    def step(self, event: Signal, scene: Scene) -> Step:
        match event:
            case Started():
                return Step(Gate(), self.ask)
            case Answered():
                return Step(self, Done())
        return Step(self)


def asking(request: GateRequest, people: tuple[Person, ...] = ()) -> Ask:
    """Turn a request into a checkpoint. `people` gives names to those of its ids that they can."""
    check_terms(request)
    names = {person.id: person for person in people}

    def persons(ids: tuple[str, ...]) -> tuple[Person, ...]:
        return tuple(names.get(one) or Person(id=one) for one in dict.fromkeys(ids))

    own = [
        Option(key=f"o{index}", label=label, about="Chooses this.")
        for index, label in enumerate(request.options)
    ]
    options = (*(own or [APPROVE]), REJECT, REVISE, DEFER)
    wanted = (request.default or "").casefold()
    explains = request.action is not None and request.details
    escalate = request.escalate
    return Ask(
        step="gate",
        kind="gate",
        level=request.level or "required",
        card=Card(
            title=request.title,
            body=(request.details,) if explains else (),
            details=request.details if request.action is None else request.action,
        ),
        options=options,
        audience="deciders",
        default=next((one.key for one in options if one.label.casefold() == wanted), None),
        timeout=request.timeout,
        overrides=Overrides(
            strict=request.strict,
            fast_track=request.fast_track,
            skip_optional=request.skip_optional,
        ),
        remind=request.remind,
        approvers=persons(request.approvers),
        quorum=request.quorum or 1,
        self_approval=request.self_approval is not False,
        escalation=escalate
        and Escalation(after=escalate.after, approvers=persons(escalate.approvers)),
        name=request.name,
        agent=request.agent,
        project=request.project,
    )


def from_command(invocation: Invocation, scene: Scene) -> Gate:
    """`ask [LEVEL] [DURATION] QUESTION [@approvers]`, or its form."""
    fields: dict[str, object]
    if invocation.values is not None:
        fields = {key: text.strip() for key, text in invocation.values.items() if text.strip()}
        lines = invocation.values.get("options", "").splitlines()
        fields["options"] = [line for line in lines if line.strip()]
        fields = {key: fields[key] for key in fields.keys() & {one.key for one in FORM.inputs}}
    else:
        fields = _typed_fields(invocation)
    if not fields.get("title"):
        raise RefusedError("What is the question? Try: ask Can we ship on Friday?")
    try:
        request = GateRequest.model_validate(fields | {"channel": scene.channel})
    except ValidationError as error:
        raise RefusedError(describe_invalid(error)) from error
    return Gate(ask=asking(request, invocation.mentions))


def _typed_fields(invocation: Invocation) -> dict[str, object]:
    terms = _LEADING_TERMS.match(invocation.words)
    assert terms
    if not terms["timeout"] and (terms["level"] or "required").lower() != "required":
        refuse_spelt_duration(invocation.words[terms.end() :])
    question, approvers = split_mentions(invocation.words[terms.end() :], invocation.mentions)
    title, _, details = question.partition("\n")
    return {
        "title": title,
        "details": details.strip(),
        "level": terms["level"],
        "timeout": terms["timeout"] and parse_or_refuse(terms["timeout"]),
        "approvers": [person.id for person in approvers],
    }


def parse_or_refuse(duration: str) -> float:
    try:
        return parse_duration(duration)
    except ValueError as error:
        raise RefusedError(str(error)) from error


def refuse_spelt_duration(question: str) -> None:
    """Where a duration may stand, "30 days" could be one, or the start of "30 days of notice?"."""
    if spelt := _SPELT_DURATION.match(question):
        raise RefusedError(
            f"If “{spelt[0][:40]}” is how long to wait, write it like 15m, 2h or 7d. "
            "If it is part of the question, start the question with another word."
        )


def split_mentions(text: str, mentions: tuple[Person, ...]) -> tuple[str, list[Person]]:
    """Take the mentions off the end of a text. One inside it is part of the sentence."""
    trailing: list[Person] = []
    text = text.strip()
    while person := next(
        (one for one in mentions if text.casefold().endswith(f"@{one.label}".casefold())), None
    ):
        trailing.insert(0, person)
        text = text[: -len(person.label) - 1].rstrip().removesuffix(" and").rstrip(" ,")
    if stray := re.search(r"(?:^|\s)(@[\w.-]+)$", text):
        # Left as text, it would quietly let everyone decide.
        raise RefusedError(f"I don’t know who {stray[1]} is. Pick them from the mention list.")
    return text, trailing
