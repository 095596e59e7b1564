"""The schema, and what a transaction remembers."""

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import update

from core.model.errors import RefusedError
from core.store import fulltext
from core.store.tables import Channel, Table

GENERAL = "web:general"


def test_the_migrations_make_the_tables_that_the_models_describe(room):
    def differences(tx):
        options = {
            "include_name": lambda name, kind, _: kind != "table" or not fulltext.is_derived(name)
        }
        return compare_metadata(
            MigrationContext.configure(tx.connection, opts=options), Table.metadata
        )

    assert room.read(differences) == []


def test_a_database_from_a_newer_release_is_refused(room):
    newer = "UPDATE alembic_version SET version_num = '9999'"
    room.write(lambda tx: tx.connection.exec_driver_sql(newer))
    with pytest.raises(RefusedError, match="newer Uncircle"):
        room.restart()


@pytest.mark.parametrize(
    "rename",
    [
        lambda tx: tx.set(Channel, GENERAL, name="new"),
        lambda tx: tx.update(Channel, name="new"),
        lambda tx: tx.connection.execute(update(Channel.__table__).values(name="new")),
    ],
)
def test_a_row_that_was_read_shows_a_change_and_its_undoing(room, rename):
    def names(tx):
        seen = [tx.one(Channel, GENERAL).name]
        with pytest.raises(KeyError), tx.savepoint():  # noqa: PT012
            rename(tx)
            seen.append(tx.one(Channel, GENERAL).name)
            raise KeyError
        return [*seen, tx.one(Channel, GENERAL).name]

    assert room.write(names) == ["general", "new", "general"]
