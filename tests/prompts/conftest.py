import pytest

from tests.scripted import Room


@pytest.fixture
def room(tmp_path):
    return Room(tmp_path)
