"""What a session shows."""

from collections.abc import Iterator, Sequence

from core.flows.design import buttons
from core.flows.design.audit import ASPECTS, NOT_CHECKED, Audit
from core.flows.design.document import title_of
from core.flows.design.phases import FIELDS, QUESTION, SPEED_FIELDS
from core.flows.design.research import Source
from core.flows.design.sitting import Sitting
from core.flows.design.validation import listed, warnings
from core.flows.design.writing import MODEL, text_of
from core.flows.party import introduce
from core.model.base import counted
from core.model.cards import Card, Field, Text, bold, code, cut, italic, joined, link
from core.model.checkpoints import Ask, Option
from core.model.personas import PHASES
from core.model.steps import Scene

# The failed audits after which the owner may overrule.
PATIENCE = 3
# What a summary of each phase rests on.
GIST = {"DISCOVER": "Problem", "DEFINE": "Goal", "DEVELOP": "Choice", "DELIVER": "Acceptance"}


def name_of(sitting: Sitting) -> str:
    return "Speed design" if sitting.speed else sitting.phase.title()


def place_of(sitting: Sitting) -> str:
    step = "" if sitting.speed else f"{PHASES.index(sitting.phase) + 1} of {len(PHASES)}"
    branch = "" if sitting.track is None else f"branch of track {sitting.track}"
    return " · ".join(filter(None, (name_of(sitting), step, branch)))


def fields_card(sitting: Sitting, scene: Scene) -> Ask:
    body: Text = ()
    lead = _open_question(sitting)
    if sitting.reconsidering:
        others = [GIST[phase] for phase in PHASES if phase != sitting.phase]
        standing = [
            f"{field}: {_brief(text, 120)}"
            for field in others
            if (text := sitting.design.text(field))
        ]
        body = joined([bold("What stands"), *standing], "\n") if standing else ()
        how = " Fill in changes a field, and a reply adds to it. Then finish the phase."
        lead = (bold("What do you want to reconsider?"), how)
    elif sitting.open_drafts:
        check = (bold("Are the drafts right?"), " Accept them, or correct them with Fill in.")
        lead = joined(filter(None, [check, lead]), "\n")
    card = Card(
        label=place_of(sitting),
        title=title_of(sitting.design),
        body=body,
        fields=(*_written(sitting, sitting.fields, drafts=True), *_related(sitting)),
        lead=lead,
        notes=tuple(_small_print(sitting)),
    )
    options = (
        *([buttons.ACCEPT.but(style="primary")] if sitting.open_drafts else []),
        buttons.fill(sitting, name_of(sitting), sitting.fields, primary=not sitting.open_drafts),
        *_answering(sitting),
        buttons.FINISH,
        *buttons.way_back(sitting),
    )
    return _sheet(f"{sitting.phase}_fields", card, options, scene)


def questions_card(sitting: Sitting, scene: Scene) -> Ask:
    card = questions_asked(sitting)
    lead: Text = ()
    if key := sitting.open_key:
        lead = ("Answer ", bold(sitting.label(key)), " in a reply.", *_previews(sitting))
    fill = buttons.fill(sitting, sitting.asked_by, sitting.asking, primary=True)
    options = (fill, *_answering(sitting), buttons.DONE)
    card = card.but(lead=lead, notes=(*card.notes, *_remark(sitting)))
    return _sheet("questions", card, options, scene)


def questions_asked(sitting: Sitting) -> Card:
    design = sitting.design
    fields = [
        Field(
            name=sitting.label(key),
            text=joined(filter(None, [italic(sitting.question(key)), design.text(key)]), "\n"),
        )
        for key in sitting.asking
    ]
    by_model = [sitting.label(key) for key in sitting.asking if design.probes[key].by_model]
    return Card(
        label=place_of(sitting),
        title=sitting.asked_by,
        body=introduce(sitting.seats) if sitting.asked_by == buttons.PARTY.label else (),
        fields=tuple(fields),
        notes=((f"The model wrote the questions on {listed(by_model)}.",),) if by_model else (),
    )


def menu(sitting: Sitting, scene: Scene) -> Ask:
    last = sitting.phase == "DELIVER"
    onward = buttons.CONTINUE
    if last:
        outcome = "shows what changed" if sitting.track else "posts design.md and logs the decision"
        onward = onward.but(about=f"Ends the session: it {outcome}.")
        lead = f"Is this the design? Continue {outcome}."
    else:
        lead = f"Ready for {PHASES[PHASES.index(sitting.phase) + 1].title()}?"
    card = summary(sitting)
    card = card.but(
        body=joined(_second_looks(sitting), "\n"),
        fields=(*card.fields, *(_related(sitting) if sitting.phase == "DEVELOP" else ())),
        lead=(lead,),
        notes=(*card.notes, *_remark(sitting)),
    )
    options = (
        onward,
        buttons.ADVANCED,
        buttons.PARTY,
        buttons.VERIFY,
        buttons.DISCOVER,
        buttons.fill(sitting, name_of(sitting), sitting.fields),
        *([buttons.KEEP] if sitting.party_summary else []),
        *buttons.way_back(sitting),
    )
    return Ask(
        step=f"{sitting.phase}_menu",
        level="required" if last else scene.settings.session_level,
        card=card,
        options=options,
        remind=scene.settings.session_idle,
    )


def summary(sitting: Sitting) -> Card:
    """Show a phase as it stands, with whatever is wrong with it."""
    fields = list(_written(sitting, sitting.fields))
    notes: tuple[Text, ...] = ()
    if sitting.phase == "DELIVER":
        result = sitting.audited()
        fields.append(_verdict(sitting, result))
        notes = (_coverage(result),)
    elif found := warnings(sitting.design, sitting.fields):
        fields.append(Field(name="Worth a look", text=joined((f"⚠️ {w}" for w in found), "\n")))
    title = f"{place_of(sitting)}: {title_of(sitting.design)}"
    return Card(title=title, fields=tuple(fields), notes=notes)


def halt(sitting: Sitting, scene: Scene) -> Ask:
    result = sitting.audited()
    at_fault = [finding.field for finding in result.critical]
    keys = list(dict.fromkeys([*at_fault, *SPEED_FIELDS]))[:5]
    card = Card(
        tone="bad" if result.critical else "plain",
        label=place_of(sitting),
        title="Oracle audit: NEEDS_REVISION" if result.critical else "Oracle audit: ready to rerun",
        body=_findings(result),
        lead=("Mend what is critical, with Fill in or a reply like ", code(f"{keys[0]}: …")),
        notes=(_coverage(result), *_remark(sitting)),
    )
    options = (
        buttons.fill(sitting, "Mend the design", keys, primary=bool(result.critical)),
        buttons.AUDIT.but(style="plain" if result.critical else "primary"),
        buttons.BACK,
        *([buttons.OVERRULE] if sitting.failures >= PATIENCE else []),
    )
    if sitting.failed != sitting.fingerprint():
        card = card.but(lead=("The design has changed. Say ", code("done"), " to audit it again."))
    return _sheet("halt", card, options, scene)


def folded(sitting: Sitting, what: str) -> Card:
    """Shrink a card whose content the next one repeats."""
    return Card(tone="muted", body=(f"{name_of(sitting)}: {what}",))


def _sheet(step: str, card: Card, options: Sequence[Option], scene: Scene) -> Ask:
    idle = scene.settings.session_idle
    return Ask(step=step, kind="sheet", card=card, options=tuple(options), remind=idle)


def _written(sitting: Sitting, keys: Sequence[str], *, drafts: bool = False) -> Iterator[Field]:
    for key in keys:
        if passages := sitting.design.passages(key):
            drafted = any(passage.source == MODEL for passage in passages)
            name = f"{key} (from the model's draft)" if drafted else key
            yield Field(name=name, text=(text_of(passages),))
        elif drafts and (draft := sitting.drafts.get(key)):
            source = (" ", link("source", draft.link)) if draft.link else ()
            yield Field(name=f"{key} (the model's draft)", text=(italic(draft.text), *source))


def _open_question(sitting: Sitting) -> Text:
    key = sitting.open_key
    return (bold(f"{key}:"), f" {QUESTION[key]}", *_previews(sitting)) if key else ()


def _previews(sitting: Sitting) -> Text:
    """Quote what the thread had said. A reply needs no quoting: it is right below."""
    earlier = [offer for offer in sitting.offers() if offer not in sitting.replies]
    said = [passage.text for offer in earlier for _, passage in sitting.noted(offer)]
    quotes = (italic(f"“{_brief(text, max(60, 200 // len(said)))}”") for text in said)
    return ("\nFrom the thread: ", *joined(quotes, " ")) if said else ()


def _answering(sitting: Sitting) -> list[Option]:
    return [
        *buttons.uses(sitting),
        *([buttons.UNDO] if sitting.taken else []),
        *([buttons.SKIP] if sitting.open_key else []),
    ]


def _small_print(sitting: Sitting) -> Iterator[Text]:
    yield from _remark(sitting)
    if sitting.open_drafts and sitting.drafted_from:
        yield (sitting.drafted_from,)
    if key := sitting.open_key:
        later = [field for field in sitting.unanswered if field not in (key, *sitting.drafts)]
        coming = f"Next: {', '.join(later)}. " if later else ""
        yield (f"{coming}Reply here, or start a reply with a field, as in ", code(f"{key}: …"))


def _remark(sitting: Sitting) -> tuple[Text, ...]:
    taken = sitting.taken and f"The last reply went under {sitting.label(sitting.taken[0])}."
    remark = sitting.remark or (taken if sitting.open_key else "")
    return ((remark,),) if remark else ()


def _related(sitting: Sitting) -> tuple[Field, ...]:
    wanted = sitting.stage == "menu" or len(sitting.opened) == 1
    if not (wanted and sitting.sources):
        return ()
    return (Field(name="Related", text=joined(map(_source, sitting.sources[:4]), "\n")),)


def _source(source: Source) -> Text:
    return (link(source.title, source.link), f": {_brief(source.detail, 70)}")


def _second_looks(sitting: Sitting) -> Iterator[Text]:
    for phase, changed in sitting.stale.items():
        since = f"{listed(changed)} changed since."
        if phase == sitting.phase:
            yield (bold("Take another look: "), since)
        elif PHASES.index(phase) < PHASES.index(sitting.phase):
            yield (bold(f"{phase.title()} needs another look: "), since)
    if sitting.phase != "DELIVER" and (later := _stale_later(sitting)):
        yield (f"Marked for another look: {listed(later)}.",)
    if sitting.phase in ("DEFINE", "DEVELOP") and not sitting.design.text("Problem"):
        yield ("There is no Problem yet, and the audit needs one: reply ", code("Problem: …"))
    unaccepted = [
        key for key in sitting.open_drafts if key in FIELDS[sitting.phase] or sitting.speed
    ]
    if unaccepted:
        yield (f"Fill in still has the model's draft for {listed(unaccepted)}.",)


def _stale_later(sitting: Sitting) -> list[str]:
    later = PHASES[PHASES.index(sitting.phase) + 1 :]
    return [phase.title() for phase in later if phase in sitting.stale]


def _verdict(sitting: Sitting, result: Audit) -> Field:
    name = f"Oracle audit: {result.verdict}"
    if result.critical:
        overruling = sitting.overruling
        name += f", overruled by {overruling.by.label}" if overruling else ", logged as a warning"
    return Field(name=name, text=_findings(result))


def _findings(result: Audit) -> Text:
    marks = {"CRITICAL": "⛔", "WARN": "⚠️"}
    lines = [f"{marks[found.severity]} {found.worded()}" for found in result.findings]
    return joined(lines or ["Nothing found."], "\n")


def _coverage(result: Audit) -> Text:
    rated = {
        rating: [aspect for aspect in ASPECTS if result.rating(aspect) == rating]
        for rating in ("OK", NOT_CHECKED)
    }
    parts = [
        f"{rating[0].upper()}{rating[1:]}: {', '.join(aspects)}."
        for rating, aspects in rated.items()
        if aspects
    ]
    return (" ".join([result.basis, *parts]),)


def _brief(text: str, longest: int) -> str:
    return cut(" ".join(text.split()), longest)


def unkept(sitting: Sitting) -> str:
    more = counted(sitting.unkept, "more message")
    return f"*There was no room here for {more}: see the thread.*" if sitting.unkept else ""
