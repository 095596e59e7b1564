import asyncio
import shutil
import sqlite3
from contextlib import closing

import pytest

from core.model.errors import RefusedError
from core.store.backup import back_up
from tests.harness import Bot, eventually
from tests.scripted import Room


@pytest.fixture
def live(tmp_path):
    room = Room(tmp_path)
    room.ask("Keep this?")
    room.tap("ana", "Approve")
    yield tmp_path / "uncircle.db"
    room.engine.database.close()


async def test_a_backup_taken_under_load_restores_whole(tmp_path, uncircle):
    cancelled = []

    async def load(bot):
        while not finished.is_set():
            opened = (await bot.api.post("/v1/checkpoints", json={"title": "Go?"})).json()["id"]
            (await bot.api.delete(f"/v1/checkpoints/{opened}")).raise_for_status()
            cancelled.append(opened)

    finished = asyncio.Event()
    async with Bot(tmp_path) as bot, asyncio.TaskGroup() as tasks:
        for _ in range(4):
            tasks.create_task(load(bot))
        await eventually(lambda: len(cancelled) > 20, 60)
        before = set(cancelled)
        assert (await uncircle("backup", "copy.db")).exit_code == 0
        await eventually(lambda: len(cancelled) > len(before) + 20, 60)
        finished.set()
    assert (tmp_path / "copy.db").stat().st_mode & 0o777 == 0o600

    (home := tmp_path / "restored").mkdir()
    shutil.copy(tmp_path / "copy.db", home / "uncircle.db")
    restored = Bot(home)
    restored.token = bot.token
    async with restored:
        logged = {entry.id for entry in await restored.log()}
        assert before <= logged < set(cancelled)
        for one in logged:
            assert (await restored.checkpoint(one))["status"] == "cancelled"
        await restored.api.delete(f"/v1/checkpoints/{await restored.ask()}")
        assert len(await restored.log()) == len(logged) + 1
    assert (await uncircle("log", "verify", UNCIRCLE_HOME=str(home))).exit_code == 0


async def test_a_file_is_replaced_only_on_request(live, tmp_path, uncircle):
    (target := tmp_path / "copy.db").write_text("precious")
    with pytest.raises(RefusedError, match="--force"):
        await uncircle("backup", "copy.db")
    assert target.read_text() == "precious"
    await uncircle("backup", "copy.db", "--force")
    assert b"Keep this?" in target.read_bytes()
    assert [file.name for file in tmp_path.glob("*copy*")] == ["copy.db"]


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("uncircle.db", "live database"),
        ("uncircle.db-wal", "live database"),
        ("link", "live database"),
        (".", "is a folder"),
        ("missing/copy.db", "No such file or directory"),
        ("other.db", "may be in use"),
    ],
)
def test_a_target_that_would_do_harm_is_refused_even_with_force(live, tmp_path, target, cause):
    (tmp_path / "link").symlink_to(live)
    (tmp_path / "other.db-wal").touch()
    with pytest.raises(RefusedError, match=cause):
        back_up(live, tmp_path / target, replace=True)


def test_a_damaged_database_does_not_replace_a_good_backup(live, tmp_path):
    good, damaged = tmp_path / "good.db", tmp_path / "damaged.db"
    back_up(live, good)
    with closing(sqlite3.connect(good)) as database:
        query = "SELECT rootpage FROM sqlite_master WHERE name = 'log'"
        (page,) = database.execute(query).fetchone()
    whole = good.read_bytes()
    damaged.write_bytes(whole[: (page - 1) * 4096] + bytes(4096) + whole[page * 4096 :])
    with pytest.raises(RefusedError, match=r"damaged\.db"):
        back_up(damaged, good, replace=True)
    assert good.read_bytes() == whole
    assert not list(tmp_path.glob(".uncircle-*"))


async def test_with_no_sqlite_database_it_says_what_to_do(tmp_path, uncircle):
    with pytest.raises(RefusedError, match="check UNCIRCLE_HOME"):
        await uncircle("backup", "copy.db")
    with pytest.raises(RefusedError, match="pg_dump"):
        await uncircle("backup", "copy.db", UNCIRCLE_DATABASE_URL="postgresql:///unused")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["verify", "export --format jsonl --to audit"])
async def test_a_copy_restored_under_the_wrong_name_is_no_empty_log(command, tmp_path, uncircle):
    (home := tmp_path / "restored").mkdir()
    with pytest.raises(RefusedError, match="There is no database at"):
        await uncircle("log", *command.split(), UNCIRCLE_HOME=str(home))
    assert not any(home.iterdir())
