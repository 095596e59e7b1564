"""Alembic migrations. The database upgrades itself when it is opened."""
