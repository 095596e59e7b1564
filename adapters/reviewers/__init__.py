"""Reviewers and fixers. The server uses only the rules; commands run on the user's machine."""

from collections.abc import Sequence
from typing import Any

from core.flows.examine import reading, tracing
from core.flows.review import likeness
from core.flows.review.chat import shown_difference
from core.model.cards import File
from core.model.findings import READING_JOB, RULES_JOB, Rejections
from core.text.outline import Outline
from core.text.quoted_secrets import secrets_of

# About 500 findings. Every later step loads them in a transaction, for which other people wait.
CHAT_FINDINGS_BYTES = 100_000


def apply_rules(payload: dict[str, Any]) -> dict[str, Any]:
    """Do a chat review's parsing. A job that an earlier release queued has only the files."""
    from adapters.reviewers import builtin

    files, secrets = _files(payload), payload.get("secrets", [])
    missing, samples = likeness.compare(payload.get("samples", {}), files)
    outlines = [Outline(file) for file in files]
    found = secrets_of(outlines)
    return {
        "review": builtin.review(outlines, _log(payload)).trimmed(CHAT_FINDINGS_BYTES).model_dump(),
        "secrets": found,
        "missing": missing,
        "samples": samples,
        "difference": shown_difference(_files(payload, "seen"), files, [*secrets, *found]),
    }


def read(payload: dict[str, Any]) -> dict[str, Any]:
    """Do the parsing for Verify or Discover. `traced` completes it."""
    from adapters.reviewers import builtin

    outlines, mode = [Outline(file) for file in _files(payload)], payload["mode"]
    result, candidates = reading.read(outlines, mode), tracing.Candidates()
    if mode == "verify":
        result = reading.with_review(result, outlines, builtin.review(outlines, _log(payload)))
        candidates = tracing.candidates(payload["task"], outlines)
    return {"reading": result.model_dump(mode="json"), "candidates": candidates.model_dump()}


def to_encode(parsed: dict[str, Any]) -> list[str]:
    return tracing.Candidates.model_validate(parsed["candidates"]).texts()


def traced(parsed: dict[str, Any], vectors: Sequence[bytes] = ()) -> dict[str, Any]:
    candidates = tracing.Candidates.model_validate(parsed["candidates"])
    traces = [one.model_dump() for one in tracing.trace(candidates, vectors)]
    return {**parsed["reading"], "traces": traces, "untraced": candidates.left_out}


PARSERS = {RULES_JOB: apply_rules, READING_JOB: read}


def _files(payload: dict[str, Any], key: str = "files") -> list[File]:
    return [File.model_validate(file) for file in payload.get(key, ())]


def _log(payload: dict[str, Any]) -> Rejections:
    return Rejections.model_validate(payload.get("log", {}))
