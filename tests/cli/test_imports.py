import pytest

from tests.cli.served import UNCIRCLE, ended

SERVER = {"core", "adapters", "sqlalchemy", "pydantic", "fastapi", "slack_bolt", "discord"}
SLOW = {"rich", "asyncio"}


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
