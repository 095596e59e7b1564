import pytest

from tests.scripted import Room


@pytest.fixture
def open_room(tmp_path):
    rooms = []

    def opened(policy="", **options):
        home = tmp_path / f"room-{len(rooms)}"
        home.mkdir()
        rooms.append(Room(home, policy, **options))
        return rooms[-1]

    yield opened
    for room in rooms:
        room.engine.database.close()


@pytest.fixture
def room(open_room):
    return open_room()
