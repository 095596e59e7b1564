"""The places that a session can go to. Each gives the step that takes it there."""

from collections.abc import Sequence
from dataclasses import replace

from core.flows import party
from core.flows.design import buttons, cards, document, model, research
from core.flows.design.choice import decision, final_choice
from core.flows.design.phases import FIELDS
from core.flows.design.shares import shares_of
from core.flows.design.sitting import Sitting
from core.flows.design.writing import Design, Probe
from core.flows.keywords import words
from core.model.cards import Card, Field, File, code, cut
from core.model.personas import Phase
from core.model.steps import Answered, Conclude, Done, Record, Say, Scene, Step
from core.model.tracks import DESIGN

MOST_SOURCES = 12


def after(effect: Conclude | Record | Say, step: Step) -> Step:
    return replace(step, effects=(effect, *step.effects))


def show(sitting: Sitting, scene: Scene) -> Step:
    """Show the card of the present stage, or bring it up to date."""
    draw = {
        "fields": cards.fields_card,
        "questions": cards.questions_card,
        "menu": cards.menu,
        "halt": cards.halt,
    }[sitting.stage]
    return Step(sitting.but(remark=""), draw(sitting, scene))


def enter(sitting: Sitting, scene: Scene, phase: Phase, *, reconsidering: bool = False) -> Step:
    """Open a phase: at its menu, if there is nothing left to ask."""
    sitting = _fresh(sitting).but(
        phase=phase,
        stage="fields",
        asking=(),
        reconsidering=reconsidering,
        opened=tuple(dict.fromkeys((*sitting.opened, phase))),
    )
    if not reconsidering and (phase in sitting.finished or not sitting.unanswered):
        return finish(sitting, scene)
    return show(sitting, scene)


def finish(sitting: Sitting, scene: Scene) -> Step:
    """Go to the phase's checkpoint, by way of research at DEVELOP's."""
    finished = tuple(dict.fromkeys((*sitting.finished, sitting.phase)))
    sitting = _fresh(sitting).but(finished=finished, reconsidering=False)
    fields = FIELDS["DEVELOP"]
    if sitting.phase == "DEVELOP" and sitting.researched != sitting.fingerprint(*fields):
        about = sitting.design.text("Choice", *fields)
        sitting = recall(sitting.but(researched=sitting.fingerprint(*fields)), scene, about)
        if scene.settings.docs and words(about):
            return Step(sitting.but(busy="research"), research.search_docs(scene, about))
    return checkpoint(sitting, scene)


def checkpoint(sitting: Sitting, scene: Scene) -> Step:
    """Show the menu. DELIVER's is reached only through here, so never without a fresh audit."""
    sitting = sitting.but(stage="menu")
    if sitting.phase != "DELIVER":
        return show(sitting, scene)
    now = sitting.fingerprint()
    if scene.has_model and sitting.reviewed != now and sitting.design.fields():
        waiting = sitting.but(busy="audit", reviewed=now, opinion=None)
        return Step(waiting, model.ask_for_opinion(scene, sitting.design))

    critical = sitting.audited().critical
    if sitting.overruling and not set(critical) <= set(sitting.overruling.findings):
        sitting = sitting.but(overruling=None)
    if not critical or sitting.overruling:
        return show(sitting, scene)
    if not sitting.speed:
        failures = sitting.failures + (sitting.failed != now)
        return show(sitting.but(stage="halt", failed=now, failures=failures), scene)
    issues = tuple(finding.worded() for finding in critical)
    step = show(sitting.but(warned=issues), scene)
    if issues == sitting.warned:
        return step
    warning = Record(
        kind="audit",
        title=f"Audit warning: {document.title_of(sitting.design)}",
        status="revise",
        choice="NEEDS_REVISION",
        reason=" ".join(issues),
        authors=sitting.design.authors(),
        listed=False,
    )
    return after(warning, step)


def recall(sitting: Sitting, scene: Scene, about: str) -> Sitting:
    return cite(sitting, research.recall(scene, about, sitting.track) if words(about) else [])


def cite(sitting: Sitting, found: Sequence[research.Source]) -> Sitting:
    return sitting.but(sources=tuple(dict.fromkeys((*found, *sitting.sources)))[:MOST_SOURCES])


def advanced(sitting: Sitting, scene: Scene) -> Step:
    if scene.has_model and sitting.design.size():
        about, was_cut = model.material(sitting.design, scene.policy.model_context, sitting.phase)
        call = model.ask_for_probes(scene, about, sitting.phase)
        return Step(sitting.but(busy="advanced", remark=party.CUT * was_cut), call)
    return probe(sitting, scene, None)


def probe(sitting: Sitting, scene: Scene, answer: model.ProbingQuestions | None) -> Step:
    probes = model.probes(sitting.design, sitting.phase, answer)
    return _put(
        sitting if answer else sitting.but(remark=""), scene, buttons.ADVANCED.label, probes
    )


def gather(sitting: Sitting, scene: Scene) -> Step:
    """Run Party."""
    about, was_cut = model.material(sitting.design, scene.policy.model_context, sitting.phase)
    seats = party.pick(scene, sitting.phase, _gist(sitting), heard=sitting.heard)
    sitting = sitting.but(seats=seats, heard=(*sitting.heard, *(seat.name for seat in seats)))
    if scene.has_model and sitting.design.size():
        call = party.ask_model(scene, seats, sitting.phase, about)
        return Step(sitting.but(busy="party", remark=party.CUT * was_cut), call)
    return debate(sitting, scene, None)


def debate(sitting: Sitting, scene: Scene, answer: party.PartyDebate | None) -> Step:
    """Show what the model's personas said, or else put their own questions to the team."""
    if answer and (heard := party.hear(sitting.seats, answer)):
        step = enter(sitting.but(party_summary=heard.summary), scene, sitting.phase)
        return replace(step, effects=(*map(Say, heard.cards), *step.effects))
    probes = [
        Probe(phase=sitting.phase, label=seat.name, question=" ".join(seat.questions))
        for seat in sitting.seats
    ]
    return _put(sitting.but(remark=""), scene, buttons.PARTY.label, probes)


def conclude(sitting: Sitting, event: Answered, scene: Scene) -> Step:
    design = sitting.design
    text = written(sitting, sitting.audited().section(sitting.overruling))
    file = File(name=DESIGN, text=text)
    if sitting.track is not None:
        return Step(_emptied(sitting), Done({"document": text}))
    choice, reason, alternatives = decision(design)
    record = Record(
        kind="design",
        title=document.title_of(design),
        answered=event,
        choice=cut(choice, 300),
        reason=reason,
        alternatives=alternatives,
        document=file,
        authors=design.authors(),
        shares=shares_of(design, text, scene.owner),
    )
    card = Card(
        tone="good",
        label="Design finished",
        title=record.title,
        fields=(Field(name="Choice", text=(final_choice(design),)),) if choice else (),
        notes=(("It is in the log. Mention me with ", code("cn"), " to make a track of it."),),
        file=file,
    )
    return Step(_emptied(sitting), Done({"document": text}), (record, Say(card)))


def stop(sitting: Sitting) -> Step:
    if not sitting.design.size():
        return Step(sitting)
    text = written(sitting, "*This session was stopped before its end, and decided nothing.*")
    card = Card(
        tone="muted",
        label="Design session stopped",
        title=document.title_of(sitting.design),
        body=("Here is what was written.",),
        file=File(name="design-draft.md", text=text),
    )
    return Step(_emptied(sitting), effects=(Say(card),))


def written(sitting: Sitting, ending: str) -> str:
    sources = research.section(sitting.sources)
    return document.write(sitting.design, sources, ending, cards.unkept(sitting))


def _put(sitting: Sitting, scene: Scene, asked_by: str, probes: Sequence[Probe]) -> Step:
    design, keys = sitting.design.ask(probes)
    asking = _fresh(sitting).but(design=design, stage="questions", asking=keys, asked_by=asked_by)
    return show(asking, scene)


def _gist(sitting: Sitting) -> str:
    return f"{sitting.design.subject}\n{sitting.design.text(*sitting.design.written)}"


def _fresh(sitting: Sitting) -> Sitting:
    return sitting.but(passed_over=(), replies=(), taken=None, discussing=False)


def _emptied(sitting: Sitting) -> Sitting:
    """Keep no copy of people's words in a run that has ended."""
    return type(sitting)(design=Design(), phase=sitting.phase)
