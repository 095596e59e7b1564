import pytest

from tests.llm.server import Provider


@pytest.fixture
async def provider(monkeypatch):
    async with Provider(monkeypatch) as running:
        yield running
