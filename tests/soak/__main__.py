"""The long fault run: `python -m tests.soak`."""

import asyncio
import json
import re
import secrets
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from tests.soak.checks import breaches
from tests.soak.run import soak

SHOWN = 10


def main(
    checkpoints: int = 10_000,
    between_faults: Annotated[int, typer.Option(min=1, help="In checkpoints.")] = 40,
    at_once: Annotated[int, typer.Option(min=1, help="Checkpoints under way.")] = 100,
    seed: Annotated[int | None, typer.Option(help="By default, a new one.")] = None,
):
    """Run three replicas through faults, and check what they leave."""
    seed = secrets.randbelow(10**6) if seed is None else seed
    folder = Path(tempfile.mkdtemp(prefix="uncircle-soak-"))
    typer.echo(f"Seed {seed}. The replicas' logs are in {folder}, and stay if a check fails.")
    started = time.monotonic()

    def progress(count):
        if count % 250 == 0:
            typer.echo(f"{count:>8,} opened after {time.monotonic() - started:.0f} s")

    sizes = {"checkpoints": checkpoints, "between_faults": between_faults, "at_once": at_once}
    evidence = asyncio.run(soak(folder, **sizes, seed=seed, progress=progress))
    typer.echo(f"{checkpoints:,} checkpoints in {time.monotonic() - started:.0f} s")
    for heading, counts in _tallies(evidence).items():
        typer.echo(f"\n{heading}")
        for name, count in Counter(counts).most_common():
            typer.echo(f"{count:>8,}  {name}")
    typer.echo("\nChecks")
    found = breaches(evidence)
    for check, lines in found.items():
        typer.echo(f"{f'{len(lines)} FAILED' if lines else 'ok':>10}  {check.replace('_', ' ')}")
        for line in lines[:SHOWN]:
            typer.echo(f"{'':14}{line}")
    if any(found.values()):
        sys.exit(1)
    shutil.rmtree(folder)


def _tallies(evidence):
    records = [json.loads(line) for line in evidence.server_logs.splitlines() if line[:1] == "{"]
    return {
        "Faults": evidence.faults,
        "Answers": [
            ("acknowledged" if attempt.acknowledged_at else "not acknowledged")
            + (", and told to try again" if attempt.told_to_retry else "")
            for case in evidence.cases
            for attempt in case.attempts
        ],
        "Outcomes": [
            f"{case.story.replace('_', ' ')}: {(one.outcome and one.outcome[1]) or one.status}"
            for case in evidence.cases
            for one in evidence.stored.get(case.title, ())
        ],
        "Warnings and errors in the replicas' logs": [
            re.sub(r"slack:\w+", "…", f"{one['message'][:110]} {one.get('error', '')}")
            for one in records
            if one["level"] != "info"
        ],
    }


typer.run(main)
