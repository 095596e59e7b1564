"""The personas, and how the moderator picks three."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Self

from core.model.base import Value
from core.model.cards import Text, bold, joined
from core.model.extras.personas import Persona, Phase
from core.model.steps import Context
from core.text.keywords import keywords

MODERATOR = "Moderator"
# These groups rank last unless the design mentions two of a persona's subjects.
SPECIALISTS = ("Builders", "Games")
# Who is called on, in order, when nothing in the design calls for anyone else.
USUAL: dict[Phase, tuple[str, ...]] = {
    "DISCOVER": ("Product manager", "Design thinking coach", "Analyst", "Problem solver"),
    "DEFINE": ("Product manager", "Innovation strategist", "Solo developer", "Analyst"),
    "DEVELOP": ("Architect", "Brainstorming coach", "Test architect", "Developer"),
    "DELIVER": ("Scrum master", "Storyteller", "Test architect", "Tech writer"),
}


class Seat(Value):
    """A persona as it was picked, so that a run outlives a change to the team's file."""

    name: str
    why: str
    brief: str
    questions: tuple[str, ...]


class Panel(Value):
    """The personas of a session's latest Party."""

    seats: tuple[Seat, ...] = ()
    # Those of every Party so far, so that the next one brings others.
    heard: tuple[str, ...] = ()
    # The model's summing-up, until a person keeps it or the phase is left.
    summary: str = ""

    def pick_next(self, context: Context, phase: Phase, about: str) -> Self:
        seats = pick(context, phase, about, self.heard)
        return self.but(seats=seats, heard=(*self.heard, *(seat.name for seat in seats)))


@cache
def built_in() -> tuple[Persona, ...]:
    import yaml

    written = files(__package__).joinpath("personas.yaml").read_text(encoding="utf-8")
    return tuple(map(Persona.model_validate, yaml.safe_load(written)))


def everyone(context: Context) -> dict[str, Persona]:
    """Give the personas by name. A team's own replaces a built-in one of the same name."""
    return {persona.name.casefold(): persona for persona in (*built_in(), *context.extras.personas)}


def pick(context: Context, phase: Phase, about: str, heard: Sequence[str] = ()) -> tuple[Seat, ...]:
    """Pick the best match, one from another group and a devil's advocate, least `heard` first."""
    said = keywords(about)
    personas = [
        persona
        for persona in everyone(context).values()
        if phase in persona.questions and persona.name.casefold() != MODERATOR.casefold()
    ]
    hits = {
        persona.name: [
            one for one in persona.subjects if (needs := keywords(one)) and needs <= said
        ]
        for persona in personas
    }

    def rank(persona: Persona) -> tuple[object, ...]:
        found, usual = len(hits[persona.name]), (*USUAL[phase], persona.name)
        outside = persona.group in SPECIALISTS and found < 2
        return (outside, heard.count(persona.name), -found, usual.index(persona.name))

    ranked = sorted(personas, key=rank)
    best = ranked.pop(0)
    sceptic = next((persona for persona in ranked if persona.sceptic), ranked[-1])
    ranked.remove(sceptic)
    other = next((persona for persona in ranked if persona.group != best.group), ranked[0])

    def seat(persona: Persona, part: str) -> Seat:
        quoted = ", ".join(f"“{subject}”" for subject in hits[persona.name][:2])
        expertise = persona.expertise.rstrip(".")
        because = f"you mention {quoted}" if quoted else expertise[0].lower() + expertise[1:]
        return Seat(
            name=persona.name,
            why=f"{part} ({because})",
            brief=f"{persona.name}, as {part}. Knows: {expertise}. Voice: {persona.voice}",
            questions=persona.questions[phase],
        )

    parts = ("the best match", "another angle", "devil's advocate")
    return tuple(map(seat, (best, other, sceptic), parts))


def introduce(seats: Sequence[Seat]) -> Text:
    picks = [(bold(seat.name), f" as {seat.why}") for seat in seats]
    return joined([f"{MODERATOR}: I have asked", *picks], "\n")
