"""Run benchmarks, each in a process of its own.

python -m benchmarks             the everyday ones at small sizes, within five minutes
python -m benchmarks all         every one at its full size
python -m benchmarks NAME ...    those at their full size
"""

import os
import platform
import subprocess
import sys

SMALL = {
    "cycles": "2",
    "clicks": "100 20",
    "deadlines": "3000",
    "messages": "640",
    "history": "100",
    "idle": "3",
    "startup": "5",
    "replies": "",
}
OTHERS = (
    "reading",
    "waiting",
    "scan",
    "log",
    "why",
    "review",
    "stalls",
    "rules",
    "parsers",
)
NAMES = (*SMALL, *OTHERS)

named = NAMES if sys.argv[1:] == ["all"] else sys.argv[1:]
if unknown := [name for name in named if name not in NAMES]:
    sys.exit(f"There is no benchmark {unknown[0]!r}. Choose all, or from: {', '.join(NAMES)}")
print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
for name, sizes in (dict.fromkeys(named, "") or SMALL).items():
    print(f"\n## {name} {sizes}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sizes.split()], check=True)
