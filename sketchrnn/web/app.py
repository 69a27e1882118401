"""The routes of the page to draw on."""

import socket
from collections.abc import Callable

import torch
from starlette.applications import Starlette

from sketchrnn.web.saved import Saved
from sketchrnn.web.server import guarded_app, json_route, run_server
from sketchrnn.web.studio import Studio

_POSTED = ("guess", "read", "complete", "sample", "drawer", "svg", "prompt", "personalise", "reader", "teach")
_FETCHED = ("about", "personalising")
_OF_SAVED = ("save", "list", "amend", "delete", "restore")


def build_app(studio: Studio, *, host: str) -> Starlette:
    groups = ("POST", studio, _POSTED), ("GET", studio, _FETCHED), ("POST", Saved(studio.store), _OF_SAVED)
    routes = [json_route(method, name, getattr(owner, name)) for method, owner, names in groups for name in names]
    return guarded_app(routes, front="index.html", host=host)


def serve(studio: Studio, listener: socket.socket, *, host: str, ready: Callable[[], object]) -> None:
    # A request is too small to share, and cores that share one stall whenever either is busy.
    torch.set_num_threads(1)
    studio.warm_up()
    ready()
    try:
        run_server(build_app(studio, host=host), listener)
    finally:
        studio.readers.job.stop()
        studio.guessers.job.stop()
