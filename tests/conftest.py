"""Fixtures that run a test on both databases."""

import pytest

from tests.harness import need_program
from tests.postgres import Postgres, find_programs
from tests.scripted import Room


@pytest.fixture(scope="session")
def postgres():
    if not find_programs():
        need_program("initdb")
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    url = postgres.new_database()
    yield url
    postgres.drop_database(url)


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """None for SQLite. `Room` and `Bot` both take it."""
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else None


@pytest.fixture
def room(tmp_path, database_url):
    room = Room(tmp_path, database_url=database_url)
    yield room
    room.engine.database.close()


@pytest.fixture
def sqlite_room(tmp_path):
    """For a table of cases that no database could tell apart."""
    room = Room(tmp_path)
    yield room
    room.engine.database.close()
