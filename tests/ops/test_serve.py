"""The real process: how it stops, and what it does when its disk is full."""

import asyncio
import resource
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.harness import eventually
from tests.ops.process import Server
from tests.slack.blockkit import read
from tests.slack.standin import UnacknowledgedError
from tests.slack.user import User
from tests.slack.workspace import CHANNEL, workspace


async def open_card(api, slack):
    request = {"title": "Buy Initech?", "channel": f"slack:{CHANNEL}"}
    opened = await api.post("/v1/checkpoints", json=request)
    path = f"/v1/checkpoints/{opened.json()['id']}"

    async def delivered():
        return (await api.get(path)).json()["delivered"]

    await eventually(delivered, 60)
    return path, slack.channels[CHANNEL].messages[-1]


async def test_sigterm_ends_waits_and_sockets_and_leaves_one_file(tmp_path):
    async with (
        workspace() as slack,
        Server(tmp_path, "--no-link", **slack.env) as server,
        server.api() as api,
    ):
        await eventually(lambda: slack.sockets, 60)
        path, _ = await open_card(api, slack)
        reader, writer = await asyncio.open_connection(api.base_url.host, api.base_url.port)
        head = f"Host: {api.base_url.host}\r\nAuthorization: {api.headers['Authorization']}"
        writer.write(f"GET {path}?wait=300 HTTP/1.1\r\n{head}\r\n\r\n".encode())
        # Once a later request has been answered, the wait has been taken in.
        await api.get(path)
        server.process.terminate()
        assert b'"status":"open"' in await reader.read()
        writer.close()
        assert await server.process.wait() == 0
        await eventually(lambda: not slack.sockets)
        assert b"signin" not in await server.process.stdout.read()
    assert [one["message"] for one in server.records if one["level"] != "warning"] == [
        "Connected to Slack",
        "Stopped",
    ]
    assert len(server.records) == len(server.log.splitlines())
    assert [file.name for file in tmp_path.glob("uncircle.db*")] == ["uncircle.db"]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can limit a running process")
async def test_a_full_disk_is_named_loses_nothing_and_passes(tmp_path):
    def limit_files(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    async with (
        workspace() as slack,
        Server(tmp_path, **slack.env) as server,
        server.api() as api,
    ):
        await eventually(lambda: slack.sockets, 60)
        path, card = await open_card(api, slack)
        ana, approve = User(slack, "U01"), read(card).buttons[0]

        limit_files((tmp_path / "uncircle.db-wal").stat().st_size + 500_000)
        acknowledged = []
        request = {"title": "Sell Initech?", "details": "Initech " * 2000}
        while (reply := await api.post("/v1/checkpoints", json=request)).status_code == 201:
            acknowledged.append(reply.json()["id"])
            assert len(acknowledged) < 1000
        assert acknowledged
        assert reply.status_code == 503
        assert "full" in reply.json()["error"]

        # Now not even a click fits, though the server's log still does.
        limit_files(100_000)
        slack.ack_seconds = 3
        with pytest.raises(UnacknowledgedError):
            await ana.click(CHANNEL, card, approve)
        await eventually(lambda: "not taken in" in server.log)
        assert (await api.get(path)).json()["status"] == "open"

        limit_files(resource.RLIM_INFINITY)
        slack.ack_seconds = 30
        await ana.click(CHANNEL, card, approve)
        assert (await api.get(path)).json()["status"] == "approved"
        await eventually(lambda: not read(card).buttons, 60)
    assert "full" in server.log
    assert "Initech" not in server.log
    with closing(sqlite3.connect(tmp_path / "uncircle.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        stored = {row[0] for row in database.execute("SELECT id FROM checkpoints")}
    assert stored == {*acknowledged, path.rpartition("/")[2]}
