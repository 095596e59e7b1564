import pytest
import pytimeparse2

from bot.cli.client.durations import parse_seconds
from tests.cli.served import UNCIRCLE, ended

SERVER = {"core", "adapters", "sqlalchemy", "pydantic", "fastapi", "slack_bolt", "discord"}
SLOW = {"rich", "asyncio", "httpx", "pytimeparse2"}


@pytest.mark.parametrize(
    "command",
    ["ask Go? --wait 0", "wait missing", "run --wait 0 true", "status", "hook claude-code"],
)
def test_a_client_command_imports_none_of_the_server(server, command):
    python = [UNCIRCLE[0], "-X", "importtime", *UNCIRCLE[1:]]
    lines = ended(server.spawn(*command.split(), program=python)).stderr.splitlines()
    modules = {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time")}
    assert "uncircle_client" in modules
    assert not modules & (SERVER | SLOW)


@pytest.mark.parametrize(
    "written", ["0", "007", "90s", " 15m", "2h", "1d", "999999d", "1.5h", "5M"]
)
def test_a_usual_duration_is_read_as_the_library_reads_it(written):
    assert parse_seconds(written) == pytimeparse2.parse(written.strip())
