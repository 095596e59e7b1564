"""`adversarial-review-{workflow_id}.md`."""

from collections.abc import Iterator

from core.flows.design.markdown import inline
from core.flows.review.cards import subject
from core.model.base import counted
from core.model.findings import Finding, Ledger


def write(ledger: Ledger) -> str:
    import yaml

    facts = {
        "workflow_id": ledger.workflow_id,
        "file_paths": list(ledger.file_paths),
        "iteration_count": len(ledger.iterations),
        "max_iterations": list(ledger.max_iterations),
        "current_status": ledger.status,
        "force_fix": ledger.force_fix,
        "lastStep": ledger.steps[-1] if ledger.steps else "start",
        "stepsCompleted": list(ledger.steps),
    }
    front = yaml.safe_dump(facts, sort_keys=False, default_flow_style=None, allow_unicode=True)
    parts = [f"---\n{front}---", f"# Review of {inline(subject(ledger))}"]
    if ledger.iterations:
        latest = ledger.iterations[-1]
        done = counted(len(ledger.iterations), "iteration")
        parts.append(f"**{ledger.status}** after {done}, with {latest.tally()}.")
        serious = [one for one in latest.findings if one.severity in ("critical", "high")]
        if serious and ledger.status != "in-progress":
            parts += ["## Open findings", "\n".join(map(_listed, serious))]
    for number in range(1, len(ledger.iterations) + 1):
        parts += filter(None, _iteration(ledger, number))
    return "\n\n".join(parts) + "\n"


def _iteration(ledger: Ledger, number: int) -> Iterator[str]:
    iteration = ledger.iterations[number - 1]
    yield f"## Iteration {number}"
    yield f"Found: {iteration.tally()}."
    yield "\n".join(map(_listed, iteration.findings))
    if unlisted := sum(iteration.unlisted.values()):
        yield f"{counted(unlisted, 'more finding')} did not fit in this report."
    if iteration.dropped:
        yield f"Dropped for a false quote: {counted(iteration.dropped, 'finding')}."
    yield from (f"**Not checked:** {inline(what)}" for what in iteration.unchecked)
    yield from map(inline, iteration.notes)
    for decision in ledger.decisions:
        if decision.iteration == number:
            by = f" by {inline(decision.by.label)} ({decision.by.id})" if decision.by else ""
            reason = f": “{inline(decision.reason)}”" if decision.reason else ""
            when = f"{decision.at:%Y-%m-%dT%H:%M:%SZ}"
            yield f"**Decision:** {decision.choice}{by} at iteration {number}, {when}{reason}"
    if iteration.changed_since:
        names = ", ".join(map(inline, iteration.changed_since))
        yield f"**Does not count:** files changed after this review: {names}."
    for after, changed in ledger.fixes:
        if after == number:
            yield f"**Fix:** changed {', '.join(map(inline, changed)) or 'nothing'}."


def _listed(finding: Finding) -> str:
    place = f" {inline(finding.place)}" if finding.place else ""
    quote = f" “{inline(finding.quote)}”" if finding.quote else ""
    source = ", ".join(filter(None, (inline(finding.reviewer), "cross-file" * finding.cross_file)))
    line = f"- **{finding.severity}**{place}: {inline(finding.message)}{quote}"
    return f"{line} ({source})" if source else line
