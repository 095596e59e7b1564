"""Puts the built-in chat on the server."""

from fastapi import FastAPI

from adapters.hub import Hub


def mount(app: FastAPI, hub: Hub) -> None:
    app.state.hub = hub
