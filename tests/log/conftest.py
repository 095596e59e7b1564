import shlex

import pytest

from bot.cli.app import run
from tests.scripted import Room


@pytest.fixture
def lite(tmp_path):
    """A room on SQLite alone, for what is the same on any database."""
    room = Room(tmp_path)
    yield room
    room.engine.database.close()


@pytest.fixture
def uncircle(request, monkeypatch, capsys):
    """Run a command on the test's room. It gives the exit code, the output and the remarks."""
    room = request.getfixturevalue("lite" if "lite" in request.fixturenames else "room")
    monkeypatch.chdir(room.home)
    monkeypatch.setenv("UNCIRCLE_HOME", str(room.home))
    monkeypatch.setenv("COLUMNS", "200")
    if room.database_url:
        monkeypatch.setenv("UNCIRCLE_DATABASE_URL", room.database_url)

    def command(line):
        with pytest.raises(SystemExit) as ended:
            run(shlex.split(line))
        return (ended.value.code, *capsys.readouterr())

    return command
