"""Client commands beside two servers that share a PostgreSQL."""

import json
from contextlib import closing

import httpx
import pytest

from tests.cli.served import Person, Server, ended


@pytest.fixture
def replicas(tmp_path_factory, postgres_url):
    first, second = (
        Server(tmp_path_factory.mktemp("replica"), UNCIRCLE_DATABASE_URL=postgres_url)
        for _ in range(2)
    )
    with first, second:
        yield first, second


def test_each_replica_has_a_secret_for_the_one_local_token(replicas):
    first, second = replicas
    asked = ended(first.spawn("ask", "Go?", "--wait", "0"))
    assert asked.returncode == 5, asked.stderr
    assert ended(second.spawn("cancel", asked.stdout.strip())).returncode == 0

    listed = json.loads(ended(first.spawn("token", "list", "--json")).stdout)
    assert [token["name"] for token in listed] == ["local"]
    assert ended(first.spawn("token", "revoke", "local")).returncode == 0
    first.restart()
    assert ended(first.spawn("status")).returncode == 0
    assert "revoked" in ended(second.spawn("status")).stderr


def test_ask_waits_while_the_database_is_away(tmp_path, postgres, postgres_url):
    with Server(tmp_path, UNCIRCLE_DATABASE_URL=postgres_url) as server:
        operator = Person(server.link)
        asking = server.spawn("ask", "Still there?")
        assert "waits in" in asking.stderr.readline()
        postgres.stop("immediate")
        try:
            for path in ("/healthz", "/v1/status"):
                headers = {"Authorization": "Bearer any"}
                response = httpx.get(
                    server.url + path, headers=headers, trust_env=False, timeout=60
                )
                assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
                assert response.json()["error"] == "The database cannot be reached."
            opening = server.spawn("ask", "Asked meanwhile?", "--wait", "0")
            for command in (opening, asking):
                assert "503: The database cannot be reached" in command.stderr.readline()
        finally:
            postgres.start()
        with closing(operator.http):
            operator.answer(operator.sees("Still there?"))
        assert (ended(asking).returncode, ended(opening).returncode) == (0, 5)
        assert "Warning" not in (tmp_path / "serve.txt").read_text()
