"""One watched channel with a running bot in it, on each chat adapter in turn."""

from importlib import import_module

import pytest


@pytest.fixture(params=["slack", "discord", "web"])
async def chat(request, tmp_path):
    driver = import_module(f"tests.{request.param}.driver")
    async with driver.open_chat(tmp_path) as chat:
        yield chat


def only(*platforms):
    """Run a test on these platforms alone, without starting the others."""
    return pytest.mark.parametrize("chat", platforms, indirect=True)
