"""A design session: which event leads where.

    fields ──finish──▶ menu ──continue──▶ the next phase's fields, or the end
       ▲                │ ▲
       └──────back──────┤ └── questions (Advanced, Party), Verify, Discover
                        └──▶ halt, in place of DELIVER's menu, until the audit passes

People can write at any moment, even while a job or a child run has the floor.
"""

from typing import ClassVar

from core.flows.consult import answer_of, result_of
from core.flows.design import buttons, cards, contributions, deep, model, moves, research
from core.flows.design.audit import Overruling
from core.flows.design.document import title_of
from core.flows.design.phases import QUESTION
from core.flows.design.sitting import Sitting
from core.flows.keywords import words
from core.flows.party import PartyDebate
from core.model.cards import note
from core.model.checkpoints import REASON
from core.model.errors import RefusedError
from core.model.people import Person
from core.model.personas import PHASES
from core.model.steps import (
    Answered,
    ChildDone,
    Conclude,
    Contributed,
    Record,
    Said,
    Scene,
    Signal,
    Started,
    Step,
    Stopped,
    Tell,
)


class Session(Sitting):
    flow: ClassVar[str] = "design"
    listens: ClassVar[bool] = True

    def step(self, event: Signal, scene: Scene) -> Step:
        match event:
            case Started():
                return _start(self, scene)
            case Said(turn):
                try:
                    heard = contributions.hear(self, turn, scene.owner)
                except RefusedError as refusal:
                    # Raised from here, it would undo storing the message.
                    return Step(self, effects=(Tell(note(str(refusal))),))
                return _changed(self, heard, turn.author, scene)
            case Contributed():
                return _changed(self, _contribute(self, event), event.by, scene)
            case Answered():
                return _answered(self, event, scene)
            case ChildDone():
                return _resume(self, event, scene)
            case Stopped():
                return moves.stop(self)
        return Step(self)

    def status(self) -> str:
        halted = ", halted by the audit" if self.stage == "halt" else ""
        return f"Designing “{title_of(self.design)}”: {cards.place_of(self)}{halted}"


def _start(sitting: Sitting, scene: Scene) -> Step:
    if sitting.track is not None:
        return _begin(moves.recall(sitting, scene, sitting.design.subject), scene)
    sitting = contributions.seed(sitting, scene.turns(), scene.proposals())
    about = f"{sitting.design.subject}\n{sitting.design.text(*sitting.design.written)}"
    sitting = moves.recall(sitting, scene, about)
    if scene.settings.docs and words(about):
        return Step(sitting.but(busy="docs"), research.search_docs(scene, about))
    return _draft(sitting, scene)


def _draft(sitting: Sitting, scene: Scene) -> Step:
    empty = [field for field in QUESTION if not sitting.design.passages(field)]
    turns = scene.turns(model.MOST_TURNS + 1) if scene.has_model and empty else ()
    if not turns:
        return _begin(sitting, scene)
    given = model.fit_thread(turns[-model.MOST_TURNS :], scene.policy.model_context)
    was_cut = f"The thread was cut to fit: the model read {len(given)} of its messages."
    sitting = sitting.but(
        busy="drafts",
        draft_links=tuple(turn.link for turn in given),
        drafted_from="" if given == list(turns) else was_cut,
    )
    return Step(sitting, model.ask_for_drafts(scene, given, empty))


def _begin(sitting: Sitting, scene: Scene) -> Step:
    if sitting.opening == "advanced":
        return moves.advanced(sitting, scene)
    if sitting.opening == "party":
        return moves.gather(sitting, scene)
    return moves.enter(sitting, scene, sitting.phase, reconsidering=sitting.track is not None)


def _contribute(sitting: Sitting, event: Contributed) -> Sitting:
    match event.option:
        case buttons.FILL.key:
            return contributions.fill(sitting, event.by, event.values, event.stamp)
        case buttons.ACCEPT.key:
            return contributions.accept_drafts(sitting, event.by)
        case buttons.KEEP.key:
            return contributions.keep_summary(sitting, event.by)
        case buttons.UNDO.key:
            return contributions.undo(sitting)
        case buttons.SKIP.key if key := sitting.open_key:
            return sitting.but(passed_over=(*sitting.passed_over, key), taken=None)
        case option if option.startswith(buttons.USE):
            return contributions.use(sitting, int(option.removeprefix(buttons.USE)))
    return sitting


def _changed(before: Sitting, sitting: Sitting, by: Person, scene: Scene) -> Step:
    by_owner = scene.owner is not None and by.id == scene.owner.id
    sitting = contributions.settle(before, sitting, by_owner)
    if sitting.busy:
        return Step(sitting)
    if sitting.stage == "menu":
        step = moves.checkpoint(sitting, scene)
        assert isinstance(step.state, Sitting)
        if step.state.busy or step.state.stage == "halt":
            return moves.after(Conclude(cards.folded(sitting, "changed, so audited again.")), step)
        return step
    complete = before.unanswered and not sitting.unanswered
    if complete and sitting.stage != "halt" and not sitting.reconsidering:
        return _finish(sitting, scene)
    return moves.show(sitting, scene)


def _finish(sitting: Sitting, scene: Scene) -> Step:
    if sitting.stage == "questions":
        step = moves.enter(sitting, scene, sitting.phase)
        return moves.after(Conclude(cards.questions_asked(sitting)), step)
    what = "halted by the audit." if sitting.stage == "halt" else "written up below."
    return moves.after(Conclude(cards.folded(sitting, what)), moves.finish(sitting, scene))


def _answered(sitting: Sitting, event: Answered, scene: Scene) -> Step:
    place = PHASES.index(sitting.phase)
    match event.option:
        case buttons.FINISH.key:
            return _finish(sitting, scene)
        case buttons.CONTINUE.key:
            last_look = Conclude(cards.summary(sitting))
            stale = {phase: why for phase, why in sitting.stale.items() if phase != sitting.phase}
            sitting = sitting.but(stale=stale, party_summary="")
            if sitting.phase == "DELIVER":
                return moves.after(last_look, moves.conclude(sitting, event, scene))
            return moves.after(last_look, moves.enter(sitting, scene, PHASES[place + 1]))
        case buttons.OVERRULE.key:
            step = _overrule(sitting, event, scene)
        case buttons.BACK.key:
            sitting = sitting.but(party_summary="")
            step = moves.enter(sitting, scene, PHASES[place - 1], reconsidering=True)
        case buttons.FULL.key:
            full = sitting.but(speed=False, opened=(), finished=(), party_summary="")
            step = moves.enter(full, scene, "DISCOVER")
        case buttons.ADVANCED.key:
            step = moves.advanced(sitting, scene)
        case buttons.PARTY.key:
            step = moves.gather(sitting, scene)
        case _:
            step = deep.examine(sitting, event)
    what = "halted by the audit." if sitting.stage == "halt" else "continued below."
    return moves.after(Conclude(cards.folded(sitting, what)), step)


def _overrule(sitting: Sitting, event: Answered, scene: Scene) -> Step:
    reason = (event.values.get(REASON) or event.answer.reason).strip()
    if not reason:
        raise RefusedError("Overruling the audit needs a reason: say “overrule: …”.")
    if sitting.failed != sitting.fingerprint():
        raise RefusedError("The design has changed since that audit. Audit it again first.")
    assert event.answer.by
    critical = sitting.audited().critical
    overruling = Overruling(by=event.answer.by, reason=reason, findings=critical)
    record = Record(
        kind="audit",
        title=f"Audit overruled: {title_of(sitting.design)}",
        answered=event,
        choice="Overrule",
        reason=reason,
        authors=sitting.design.authors(),
    )
    return moves.after(record, moves.checkpoint(sitting.but(overruling=overruling), scene))


def _resume(waiting: Sitting, event: ChildDone, scene: Scene) -> Step:
    sitting = waiting.but(busy="")
    match waiting.busy:
        case "docs":
            return _draft(moves.cite(sitting, research.passages(result_of(event))), scene)
        case "research":
            sitting = moves.cite(sitting, research.passages(result_of(event)))
        case "drafts":
            answer = answer_of(event, model.DesignDrafts)
            drafts = model.drafts_in(answer, sitting.draft_links) if answer else {}
            remark = "" if drafts else "The model drafted nothing from the thread."
            return _begin(sitting.but(drafts=drafts, draft_links=(), remark=remark), scene)
        case "advanced":
            return moves.probe(sitting, scene, answer_of(event, model.ProbingQuestions))
        case "party":
            return moves.debate(sitting, scene, answer_of(event, PartyDebate))
        case "audit":
            if opinion := answer_of(event, model.AuditOpinion):
                room = scene.policy.model_context
                sitting = sitting.but(opinion=model.opinion_in(opinion, sitting.design, room))
        case "examine":
            examined = deep.take_back(sitting, event.outcome)
            return moves.finish(contributions.settle(sitting, examined, by_owner=True), scene)
    return moves.checkpoint(sitting, scene)
