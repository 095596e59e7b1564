"""Time client commands from start to exit, beside a local server. The aim is twice a bare client.

    python -m benchmarks.startup [RUNS]

Each is a whole process, with its requests. With no agent, the hook opens a card and withdraws it,
since nobody is there to answer. Commands take turns, so that a busy moment slows them all alike.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.cli.served import UNCIRCLE, Server

AIM = 2
POLICY = '[agents.deployer]\n[agents.coder]\nallow = ["Bash(ls *)"]'
TOOL_CALL = json.dumps({"tool_name": "Bash", "tool_input": {"command": "ls"}, "session_id": "1"})
ALLOWED = "hook claude-code --agent coder --wait 5m"
# Each with its exit code and words that it must print, so that a quick failure is never timed.
COMMANDS = {
    ALLOWED: (0, '"allow"'),
    "hook claude-code --wait 0": (0, "Nobody approved"),
    "ask Go? --wait 0": (5, "No answer yet"),
    "run --wait 0 true": (5, "did not run"),
    "check deployer": (0, "may go ahead"),
    "status": (0, "Agents"),
}
FLOOR = "python -c pass"
# The least that any client in Python needs. The aim is at most twice as long.
IMPORTS = "import http.client, json"
HOOK_FLOOR = f"python -c '{IMPORTS}'"
# What the commands but the hook cannot do without.
LIBRARIES = "import http.client, json, typer"
# Any address but the usual ones of this machine goes through httpx, as another machine's does.
ELSEWHERE = "uncircle status, through httpx"


def milliseconds(
    server: Server,
    command: list[str],
    code: int,
    words: str,
    variables: dict[str, str] | None = None,
) -> float:
    started = time.perf_counter()
    done = subprocess.run(
        command,
        input=TOOL_CALL,
        env=server.environment | (variables or {}),
        cwd=server.folder,
        capture_output=True,
        text=True,
    )
    elapsed = time.perf_counter() - started
    assert (done.returncode, words in done.stdout + done.stderr) == (code, True), done
    return elapsed * 1000


def main(runs: int = 21) -> None:
    cases = {
        FLOOR: ([sys.executable, "-c", "pass"], 0, ""),
        HOOK_FLOOR: ([sys.executable, "-c", IMPORTS], 0, ""),
        f"python -c '{LIBRARIES}'": ([sys.executable, "-c", LIBRARIES], 0, ""),
    } | {f"uncircle {line}": ([*UNCIRCLE, *line.split()], *end) for line, end in COMMANDS.items()}
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), POLICY) as server:
        # An installed program has its bytecode. A first round, not counted, writes it.
        server.environment.pop("PYTHONDONTWRITEBYTECODE", None)
        server.environment["PYTHONPYCACHEPREFIX"] = f"{folder}/bytecode"
        remote = {
            "UNCIRCLE_URL": f"http://127.1:{server.port}",
            "UNCIRCLE_TOKEN": server.token(),
            "no_proxy": "*",
        }
        cases[ELSEWHERE] = ([*UNCIRCLE, "status"], *COMMANDS["status"], remote)
        rounds = [
            {name: milliseconds(server, *case) for name, case in cases.items()}
            for _ in range(runs + 1)
        ][1:]
    minimum = statistics.median(times[HOOK_FLOOR] for times in rounds)
    print(f"| Command | Median of {runs} | Slowest | Times `{IMPORTS}` | At most {AIM} |")
    print("|---|---|---|---|---|")
    for name in cases:
        times = [each[name] for each in rounds]
        median = statistics.median(times)
        print(
            f"| `{name}` | {median:.0f} ms | {max(times):.0f} ms | {median / minimum:.1f} "
            f"| {'yes' if median <= AIM * minimum else 'no'} |"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
