"""The user's half of a review. The server keeps the loop's state, and names each job to do here."""

import json
import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from typing import Any, Self

from adapters.reviewers import rules
from adapters.reviewers.crew import Crew
from adapters.reviewers.workspace import Workspace, write_whole
from bot.cli.output import tell
from core.flows.review import report
from core.model.base import Value, counted
from core.model.cards import File
from core.model.documents import difference
from core.model.errors import RefusedError
from core.model.findings import Finding, Ledger, LocalResult, ReviewView, masked
from uncircle_client import Client, UnreachableError
from uncircle_client import RefusedError as ServerRefusedError
from uncircle_client._clients import _blocking
from uncircle_client._exchange import Exchange
from uncircle_client._plans import BETWEEN_HOLDS, HOLD_FOR_DELIVERY, LONGEST_HOLD
from uncircle_client._values import Answer

FINDINGS_SHOWN = 20


@dataclass(frozen=True)
class _Reply(Answer):
    view: ReviewView

    @classmethod
    def _read(cls, data: dict[str, Any], site: str) -> Self:
        view = ReviewView.model_validate(data)
        return cls(view.but(link=site + view.link) if view.link and view.link[0] == "/" else view)


class Bookmark(Value):
    """What lets the next run go on."""

    id: int
    workflow_id: str
    # Of the files and reviewers at the latest review, and where that was run.
    fingerprint: str = ""
    folder: str = ""
    # The ending has been reported.
    collected: bool = False


class Reviewing:
    def __init__(
        self,
        client: Client,
        workspace: Workspace,
        crew: Crew,
        report: Path | None,
        show_changes: Callable[[str], None],
    ) -> None:
        self._client, self._workspace, self._crew = client, workspace, crew
        self._report, self._show_changes = report, show_changes
        self._bookmark_file = workspace.folder / "review.json"

    def run(
        self, channel: str | None, max_iterations: int, wait: float | None, *, fresh: bool
    ) -> dict[str, Any]:
        self._undo_interrupted_fixes()
        view = self._open({"channel": channel, "max_iterations": max_iterations}, fresh)
        while ledger := view.ledger:
            write_whole(self._report_of(ledger), report.write(ledger).encode())
            if view.waits_for == "people":
                view = self._await_people(view, wait)
                if view.waits_for == "people":
                    break
            elif view.waits_for:
                result = self._fix(ledger) if view.waits_for == "fix" else self._review(ledger)
                path = f"/{view.id}/jobs/{view.job}"
                view = self._send("POST", path, body=result.model_dump(), hold=0)
            else:
                break
        return self._conclude(view)

    def _send(self, method: str, path: str = "", **options: Any) -> ReviewView:
        """The client's own exchange, for its patience through a restart."""
        exchange = _blocking(Exchange._exchange)
        reply = exchange(self._client, _Reply, method, f"/reviews{path}", **options)
        return reply.view

    # Starting, or going on.

    def _undo_interrupted_fixes(self) -> None:
        for copies in self._workspace.folder.glob("*/before-fix-*"):
            if not _record_of(copies).exists():
                self._undo(copies)

    def _open(self, terms: dict[str, Any], fresh: bool) -> ReviewView:
        # A file that cannot be read is refused before the server hears of it.
        self._workspace.read()
        workflow_id = f"{datetime.now(UTC):%Y%m%d}-{token_hex(3)}"
        if (view := self._unfinished()) and view.ledger:
            is_current = not (self._bookmark.collected or self._has_changed())
            is_due = view.waits_for in ("review", "fix")
            if not fresh and (is_due or is_current):
                tell(f"Resuming review {view.ledger.workflow_id}.")
                return view
            if not fresh and view.ledger.status == "manual-fix":
                workflow_id, terms = view.ledger.workflow_id, {"resumes": view.id}
                tell(f"Resuming review {workflow_id} after a manual fix.")
            elif view.waits_for:
                # People would be deciding about findings that may no longer hold.
                self._send("DELETE", f"/{view.id}")
                why = "" if fresh else ", as the files or the reviewers have changed"
                tell(f"Review {view.ledger.workflow_id} is dropped{why}.")
        body = terms | {"workflow_id": workflow_id, "file_paths": self._workspace.names}
        view = self._send("POST", body=body)
        self._mark(Bookmark(id=view.id, workflow_id=workflow_id))
        return view

    def _unfinished(self) -> ReviewView | None:
        if not self._bookmark_file.exists():
            return None
        self._bookmark = Bookmark.model_validate_json(self._bookmark_file.read_bytes())
        try:
            view = self._send("GET", f"/{self._bookmark.id}")
        except ServerRefusedError as refusal:
            if refusal.status == 404:
                return None
            raise
        # Another server may have given the same id to another review.
        is_ours = view.ledger and view.ledger.workflow_id == self._bookmark.workflow_id
        return view if is_ours else None

    def _mark(self, bookmark: Bookmark) -> None:
        self._bookmark = bookmark
        write_whole(self._bookmark_file, bookmark.model_dump_json().encode())

    def _has_changed(self) -> bool:
        return self._bookmark.fingerprint != self._fingerprint(self._workspace.read())

    def _fingerprint(self, files: list[File]) -> str:
        texts = sorted((os.path.realpath(file.name), file.text) for file in files)
        return sha256(json.dumps([self._crew.description, texts]).encode()).hexdigest()

    # The jobs.

    def _review(self, ledger: Ledger) -> LocalResult:
        files = self._workspace.read()
        number = len(ledger.iterations) + 1
        tell(f"Review {number} (limit {ledger.limit}), {counted(len(files), 'file')}")
        iteration = self._crew.review(files)
        for finding in iteration.findings[:FINDINGS_SHOWN]:
            tell(f"    {finding.severity:8} {finding.place}  {finding.message}")
        if (more := iteration.counts().total() - FINDINGS_SHOWN) > 0:
            tell(f"    and {more:,} more")
        if iteration.dropped:
            tell(f"  Dropped for a false quote: {counted(iteration.dropped, 'finding')}")
        self._mark(self._bookmark.but(fingerprint=self._fingerprint(files), folder=str(Path.cwd())))
        return LocalResult(review=iteration, can_fix=self._crew.can_fix)

    def _fix(self, ledger: Ledger) -> LocalResult:
        number = len(ledger.fixes) + 1
        copies = self._copies(ledger, number)
        record = _record_of(copies)
        # With a record, the fix was made and only the server has yet to hear of it.
        if not record.exists():
            if not self._crew.can_fix:
                raise RefusedError("This review waits for a fix. Give --fixer, or --fresh")
            tell(f"Fix {number}")
            before = self._workspace.read()
            self._workspace.copy_to(copies)
            try:
                self._crew.fix(before, self._findings(ledger), self._workspace.write)
                after = self._workspace.read()
            except BaseException:
                self._undo(copies)
                raise
            write_whole(record, json.dumps(self._workspace.differing(copies)).encode())
            if changes := difference(before, after, context=1):
                self._show_changes(masked(changes, rules.secrets_of([*before, *after])))
        changed = json.loads(record.read_bytes())
        tell(f"  Changed {', '.join(changed) or 'nothing'}")
        return LocalResult(changed=changed)

    def _findings(self, ledger: Ledger) -> list[Finding]:
        """Name the files as this run does, which may have started in another folder."""
        names = {os.path.realpath(name): name for name in self._workspace.names}
        folder = Path(self._bookmark.folder)
        return [
            one.but(file=names.get(os.path.realpath(folder / one.file), one.file))
            for one in ledger.iterations[-1].findings
        ]

    def _undo(self, copies: Path) -> None:
        if aside := self._workspace.roll_back(copies):
            tell(f"A fix did not finish, so it is undone. What it left is in {aside}")

    def _await_people(self, view: ReviewView, wait: float | None) -> ReviewView:
        until, told = time.monotonic() + (math.inf if wait is None else wait), None
        while view.waits_for == "people":
            if (news := _whereabouts(view)) != told:
                tell(told := news)
            if time.monotonic() >= until:
                break
            hold = LONGEST_HOLD if view.link or view.delivery_error else HOLD_FOR_DELIVERY
            with suppress(UnreachableError):
                view = self._send("GET", f"/{view.id}", hold=hold, until=until)
            time.sleep(BETWEEN_HOLDS)
        return view

    # The ending.

    def _conclude(self, view: ReviewView) -> dict[str, Any]:
        outcome = {"workflow_id": self._bookmark.workflow_id, "status": "cancelled"}
        if not (ledger := view.ledger):
            tell("The review was stopped.")
            return outcome
        latest = ledger.iterations[-1]
        if ledger.status != "in-progress":
            self._mark(self._bookmark.but(collected=True))
        if ledger.status not in ("in-progress", "passed"):
            decision = ledger.decisions[-1]
            by = f" by {decision.by.label}" if decision.by else ""
            tell(f"{decision.choice}, chosen{by}" + f": {decision.reason}" * bool(decision.reason))
        if ledger.status == "accepted" and self._has_changed():
            tell("The files have changed since the review that was accepted.")
        tell(f"After {counted(len(ledger.iterations), 'iteration')}: {latest.tally()}.")
        tell(f"Report: {self._report_of(ledger)}")
        originals = self._copies(ledger, 1) if ledger.fixes else None
        if originals:
            tell(f"Originals: {originals}")
        if ledger.status in ("in-progress", "manual-fix"):
            tell("Run the same command again to resume.")
        return outcome | {
            "status": ledger.status,
            "iteration_count": len(ledger.iterations),
            "max_iterations": ledger.max_iterations,
            "findings": [finding.model_dump() for finding in latest.findings],
            "report": str(self._report_of(ledger)),
            "originals": originals and str(originals),
        }

    def _copies(self, ledger: Ledger, number: int) -> Path:
        return self._workspace.folder / ledger.workflow_id / f"before-fix-{number}"

    def _report_of(self, ledger: Ledger) -> Path:
        return self._report or Path(ledger.report_name)


def _record_of(copies: Path) -> Path:
    return copies.with_name(f"{copies.name.removeprefix('before-')}.json")


def _whereabouts(view: ReviewView) -> str:
    if view.delivery_error:
        return f"The checkpoint has not reached {view.channel}: {view.delivery_error}"
    return f"The checkpoint waits in {view.channel} {view.link or ''}".rstrip()
