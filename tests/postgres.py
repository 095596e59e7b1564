"""A throwaway PostgreSQL on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

from core.store.database import Database


def find_programs():
    """Give the folder of the server's programs. Debian keeps them off the PATH."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    found = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and found.parent


class Postgres:
    """With `durable`, commits reach the disk, as they must for a benchmark or a crash."""

    def __init__(self, durable=False):
        self.durable = durable
        self._programs = find_programs()
        self._numbers = itertools.count()
        self._template = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="uncircle-pg-"))
        # The server refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._run("initdb", "-U", "uncircle", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        self.start()
        return self

    def __exit__(self, *error):
        self.stop("immediate")
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c max_connections=200"
        options += "" if self.durable else " -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-t", "120", "-l", "server.log", "-o", options)

    def stop(self, mode="fast"):
        """`immediate` is a crash."""
        self._run("pg_ctl", "stop", "-w", "-m", mode)

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    def url(self, name):
        return f"postgresql://uncircle@127.0.0.1:{self.port}/{name}"

    def new_database(self, migrated=True):
        """Make a database and give its URL. Copying the tables is quicker than migrating."""
        if migrated and not self._template:
            self._template = self.new_database(migrated=False)
            Database(self._template).close()
        name = f"d{next(self._numbers)}"
        template = self._template.rpartition("/")[2] if migrated else "template1"
        self.administer(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def drop_database(self, url):
        self.administer(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def administer(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self.folder / "data", *arguments]
        done = subprocess.run(
            command, cwd=self.folder, user=self._user, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
