"""A reviewer and some fixers, run as `python tools.py NAME PATH…`. A fault is the word BAD."""

import json
import sys
import time
from pathlib import Path


def review(paths):
    findings = [
        {"file": str(path), "line": number, "severity": "critical", "message": "Bad word"}
        for path in paths
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if "BAD" in line
    ]
    json.dump(findings, sys.stdout)
    sys.exit(1 if findings else 0)


def fix(paths):
    """Mend only the first finding, so that each fault takes an iteration."""
    path = Path(json.load(sys.stdin)[0]["file"])
    assert path in paths
    path.write_text(path.read_text().replace("BAD", "good", 1))


def delete(paths):
    paths[0].unlink()


def hang(paths):
    """Stop half-way: one file gone, and one half written."""
    paths[0].unlink()
    paths[1].write_text("half")
    time.sleep(300)


if __name__ == "__main__":
    globals()[sys.argv[1]]([Path(name) for name in sys.argv[2:]])
