import pytest

from tests.harness import Bot
from tests.web.member import Member, client_for


@pytest.fixture
def database_url(request):
    """SQLite, but for a test that is marked with `on_both_databases`."""
    wanted = getattr(request, "param", "sqlite")
    return request.getfixturevalue("postgres_url") if wanted == "postgresql" else None


@pytest.fixture
async def bot(tmp_path, database_url):
    async with Bot(tmp_path, database_url=database_url) as running:
        yield running


@pytest.fixture
async def join(bot):
    members = []

    async def sign_in(name, operator=False):
        members.append(Member(bot))
        return await members[-1].sign_in(name, operator)

    yield sign_in
    for member in members:
        await member.http.aclose()


@pytest.fixture
async def ana(join):
    return await join("Ana")


@pytest.fixture
async def stranger(bot):
    async with client_for(bot) as client:
        yield client
