"""Puts the built-in chat on the server."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from adapters.hub import Hub
from adapters.web import actions, live, pages, signin
from adapters.web.render import STATIC, STATIC_FILES


def mount(app: FastAPI, hub: Hub) -> None:
    app.state.hub = hub
    for router in (signin.entrance, signin.way_out, pages.router, actions.router, live.router):
        app.include_router(router)
    app.mount(STATIC, StaticFiles(directory=STATIC_FILES))
