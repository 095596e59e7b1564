import asyncio
import os

import pytest
from typer.testing import CliRunner

from bot.cli.app import build
from tests.ops.process import environment


@pytest.fixture
def uncircle(tmp_path, monkeypatch):
    """Run a command in this process, with `tmp_path` as its home and only the given settings."""
    monkeypatch.chdir(tmp_path)

    async def run(*arguments, **variables):
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", environment(tmp_path, **variables))
            app = build(list(arguments))
            return await asyncio.to_thread(
                CliRunner().invoke, app, arguments, catch_exceptions=False
            )

    return run
