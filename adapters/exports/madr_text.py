"""The wording of a MADR record. People's text in it is never markup, but for their links."""

import re
from collections.abc import Iterator, Mapping

from adapters.exports.adr_folder import label
from adapters.exports.yamltext import dump
from core.flows.design import choice, document
from core.flows.design.markdown import inline, linked
from core.model.cards import cut
from core.model.log.imports import MARK
from core.model.log.queries import Found
from core.text.links import URL

LONGEST_OPENING = 300
_STATUSES = {
    "rejected": "rejected",
    "open": "proposed",
    "deferred": "proposed",
    "withdrawn": "deprecated",
}
# Not inside other markup or a formula, which stay text.
_URL = re.compile(rf"(?:^|(?<=\s)|(?<=\s\())({URL.pattern})")
_BECAUSE = re.compile(
    r"(?:(?:because|b/c|cuz|['’]cause)\b[\s:,]*|(?:reasons?|why):\s*)+", re.IGNORECASE
)
# These lead into a reason as well as "because" does.
_LEADS_IN = re.compile(
    r"(?:since|so that|due to|given that|as (?:it|they|we|this|that))\b", re.IGNORECASE
)
_TALLY = re.compile(r"^(?:Binding vote|The owner’s call after a vote)\. .*", re.MULTILINE)


def record(entry: Found, files: Mapping[int, str]) -> Iterator[str]:
    """`files` has the records that are in the same folder, by entry."""
    yield f"---\n{dump(_front(entry, files))}---"
    if entry.undone:
        yield f"# Undone\n\nEntry {entry.seq} of the decision log was undone."
        return
    chosen = entry.choice or ("Reject" if entry.status == "rejected" else "Approve")
    because, more = _reason(entry)
    yield f"# {_text(entry.title)}"
    brief = because if _URL.search(because) else cut(because, LONGEST_OPENING)
    yield _sentence(f"{_standing(entry)}: {_text(chosen)}", brief)
    yield "## Context and Problem Statement"
    yield from _context(entry)
    yield "## Considered Options"
    yield "\n".join(f"* {_text(option)}" for option in _options(entry, chosen))
    yield "## Decision Outcome"
    yield _sentence(f'Chosen option: "{_text(chosen)}"', because)
    yield from _paragraphs(more)
    if entry.dissent:
        yield "### Dissent"
        said = ((entry.name_of(one.person), one.words) for one in entry.dissent)
        yield "\n".join(f"* {_text(name)}: {_text(text)}" for name, text in said)
    yield "## More Information"
    yield "\n".join(f"* {line}" for line in _more(entry, files))
    if entry.document:
        yield f"### {_text(entry.document.name)}"
        yield _verbatim(entry.document.text)


def _front(entry: Found, files: Mapping[int, str]) -> dict[str, object]:
    status = "proposed" if entry.reopened else _STATUSES.get(entry.status, "accepted")
    if newer := entry.superseded_by:
        status = f"superseded by {_label(files[newer])}" if newer in files else "superseded"
    consulted = entry.consulted or [one.person for one in entry.dissent if one.person]
    return {
        MARK: entry.hash,
        "status": "deprecated" if entry.undone else status,
        "date": entry.time.date(),
        "decision-makers": [entry.name_of(one) for one in entry.decided_by],
        "consulted": [entry.name_of(one) for one in consulted] or None,
    }


def _standing(entry: Found) -> str:
    """An imported record can have a choice that was never taken, or was given up."""
    if entry.superseded_by:
        return "Decided, and since superseded"
    return _STATUSES.get(entry.status, "decided").capitalize() if entry.choice else "Decided"


def _reason(entry: Found) -> tuple[str, str]:
    """Give the words that follow the choice in one sentence, and the rest of the reason."""
    reason, tally = (entry.reason or "").strip(), None
    if entry.kind == "vote" and (tally := _TALLY.search(reason)):
        called, voters = reason[: tally.start()].strip(), reason[tally.end() :].strip()
        won = "it won the vote" if tally[0].startswith("Binding") else "the owner called it"
        # The first voter to give a reason speaks for the choice.
        given = re.search(r"^[^:\n]*(?<!\(abstained\)): (.+)", voters, re.MULTILINE)
        reason = "\n".join((called or (given[1] if given else won), tally[0], voters))
    elif reason and not entry.own_reason:
        return "", ""
    elif entry.has_expired:
        reason = "it expired before it was decided"
    elif not reason and entry.via in ("timer", "override") and not entry.decided_by:
        reason = "it was the default and nobody decided in time"
    if typed := _BECAUSE.match(reason):
        reason = reason[typed.end() :]
    first, _, rest = reason.partition("\n")
    return f"because {first}" if first and not _LEADS_IN.match(first) else first, rest


def _sentence(choice: str, because: str) -> str:
    return f"{choice}, {_text(because)}" if because else f"{choice}."


def _context(entry: Found) -> Iterator[str]:
    problem = entry.context or ""
    if entry.document and entry.kind in ("design", "merge"):
        problem = document.read(entry.document.text).text("Problem") or problem
    if entry.source or not entry.details:
        yield from _paragraphs(f"{problem or entry.title}\n{entry.details or ''}")
    else:
        yield _verbatim(entry.details)
    if entry.original:
        yield from ("Before an approver edited it:", _verbatim(entry.original))


def _options(entry: Found, chosen: str) -> list[str]:
    options = [chosen, *entry.alternatives]
    if entry.kind == "design" and entry.document:
        # The choice is in the team's later words, which may not be those of its option.
        offered = choice.options_of(document.read(entry.document.text))
        picked = [one for one in offered if one not in entry.alternatives]
        options = offered if len(picked) == 1 else options
    elif not (entry.choice or entry.alternatives):
        options += ["Approve", "Reject"]
    return list(dict.fromkeys(options))


def _more(entry: Found, files: Mapping[int, str]) -> Iterator[str]:
    for relation, seq in (("Supersedes", entry.supersedes), ("Superseded by", entry.superseded_by)):
        if seq:
            name = files.get(seq)
            yield f"{relation} {linked(_label(name), name) if name else f'entry {seq} of the log'}"
    if entry.reopened:
        yield "Reopened, and not yet decided again"
    if entry.owner:
        yield f"Owner: {_text(entry.name_of(entry.owner))}"
    if entry.revisit_on:
        yield f"Look again on {entry.revisit_on}"
    if entry.response and entry.via == "reply":
        yield f"Exact words: {_text(entry.response)}"
    asker = entry.requester or (entry.asked_by and entry.name_of(entry.asked_by))
    origin = f"Asked by {asker}" if asker else "Decided"
    origin = f"Imported from {entry.source}, and kept" if entry.source else origin
    where = f" for the project {entry.project}" if entry.project else ""
    yield _text(f"{origin} in {entry.channel}{where}")
    # The built-in chat's links have no host.
    if entry.link.startswith("http"):
        yield linked("The source" if entry.source else "The message", entry.link)
    yield f"Entry {entry.seq} of the decision log"


def _label(path: str) -> str:
    return label(path.rpartition("/")[2])


def _paragraphs(text: str) -> Iterator[str]:
    """A line that is only an address is an item of a list. Any other is a paragraph."""
    for part in re.split(r"\n(?!https?://\S+$)", text, flags=re.MULTILINE):
        first, *links = part.split("\n")
        yield from filter(None, (_text(first), "\n".join(f"* {_text(one)}" for one in links)))


def _text(text: str) -> str:
    """Also escape what would open a list or a rule at the start of an item, or strike text out."""
    parts = _URL.split(" ".join(text.split()))
    return "".join(f"<{part}>" if at % 2 else _escaped(part) for at, part in enumerate(parts))


def _escaped(text: str) -> str:
    spaced = " ".join(inline(word) for word in text.split(" "))
    return re.sub(r"^[-+]|(?<=\d)[.)](?=\s|$)|[~$]", r"\\\g<0>", spaced)


def _verbatim(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text.rstrip()}\n{fence}"
