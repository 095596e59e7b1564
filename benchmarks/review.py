"""Show that the time of `uncircle review` grows in step with the number of documents.

    python -m benchmarks.review [ROUNDS]

Each run is a whole loop against a real server: a review finds a broken link in every document, a
fixer mends them, and a second review passes. The documents link to each other and share sentences,
so the cross-file rules have work. A run on one document gives the fixed cost, which is taken off.
"""

import json
import random
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import TALK, print_table, verdict
from tests.cli.served import UNCIRCLE, Server

SIZES = (1, 20, 50, 100, 200)
SECTIONS = 10
# Quadratic growth would give 10.
MOST_GROWTH = 1.5
FIX = """import pathlib, sys
for path in map(pathlib.Path, sys.argv[1:]):
    path.write_text(path.read_text().replace("#gone", "#part-0"))"""


def document(number: int, count: int) -> str:
    chance = random.Random(number)
    parts = [f"# Document {number}", f"See [the next]({(number + 1) % count}.md#gone)."]
    for part in range(SECTIONS):
        link = f"[More]({chance.randrange(count)}.md#part-{chance.randrange(SECTIONS)})"
        parts += [f"## Part {part}", " ".join([*chance.choices(TALK, k=6), link])]
    return "\n\n".join([*parts, f"A session lasts for {number} minutes at most.\n"])


def seconds(server: Server, count: int) -> tuple[float, float]:
    """Give the time on the clock, and the command's time on the processor."""
    folder = Path(tempfile.mkdtemp(dir=server.folder))
    for number in range(count):
        (folder / f"{number}.md").write_text(document(number, count))
    fixer = shlex.join([sys.executable, "-c", FIX])
    started, used = time.perf_counter(), _processor()
    done = subprocess.run(
        [*UNCIRCLE, "review", folder.name, "--fixer", fixer, "--wait", "0", "--json"],
        env=server.environment,
        cwd=server.folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["iteration_count"] == 2
    return time.perf_counter() - started, _processor() - used


def _processor() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(rounds: int = 5) -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        seconds(server, 1)
        runs = [{count: seconds(server, count) for count in SIZES} for _ in range(rounds)]
    clock, processor = (
        {count: statistics.median(run[count][which] for run in runs) for count in SIZES}
        for which in (0, 1)
    )
    each = {count: (processor[count] - processor[1]) / (count - 1) for count in SIZES[1:]}
    print_table(
        ["Documents", "Seconds", "Processor seconds", "Processor ms a further document"],
        (
            [n, f"{clock[n]:.2f}", f"{processor[n]:.2f}", f"{1000 * each[n]:.1f}" if n > 1 else ""]
            for n in SIZES
        ),
    )
    growth = each[200] / each[20]
    print(
        f"\nOf documents of {len(document(0, 200)) // 1000} kB, one in 200 costs {growth:.2f} "
        f"times what one in 20 does. At most {MOST_GROWTH}: {verdict(growth <= MOST_GROWTH)}"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
