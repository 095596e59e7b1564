"""The schema, and what a transaction remembers."""

from datetime import datetime

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import update
from sqlalchemy.exc import IntegrityError

from core.model.errors import RefusedError
from core.store import fulltext
from core.store.database import RaceError
from core.store.tables import Channel, Handled, Job, Table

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


def test_a_write_that_breaks_a_constraint_undoes_its_block_or_else_its_transaction(room):
    def add(tx, *channels):
        for channel in channels:
            tx.add(Channel, id=channel, name="x")

    def twice_in_a_block(tx):
        add(tx, "web:before")
        with pytest.raises((IntegrityError, RaceError)), tx.savepoint():
            add(tx, "web:inside", "web:before")
        add(tx, "web:after")

    room.write(twice_in_a_block)
    with pytest.raises((IntegrityError, RaceError)):
        room.write(add, "web:never", "web:after")
    kept = room.read(lambda tx: {row.id for row in tx.all(Channel)})
    assert kept == {GENERAL, "web:before", "web:after"}


def test_a_new_row_is_given_as_the_database_keeps_it(room):
    def both(tx):
        new = tx.insert(Job, kind="x", payload="100% $1 “ü”", channel=GENERAL, created_at=tx.now)
        tx.forget()
        return new, tx.one(Job, new.id)

    new, kept = room.write(both)
    assert new == kept


@pytest.mark.parametrize("written", ["2030-01-07T09:00:00Z", "2030-01-07T23:30:00.000120-05:00"])
def test_a_time_is_the_same_by_a_compiled_statement_and_by_sqlalchemy(room, written):
    time = datetime.fromisoformat(written)
    room.write(lambda tx: tx.add(Handled, key="k", created_at=time))
    found = room.read(lambda tx: tx.first(Handled, Handled.columns().created_at == time))
    assert found.created_at == room.read(lambda tx: tx.one(Handled, "k")).created_at == time
