"""What every local page shares: JSON routes, static files, the guard, and the socket."""

import socket
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from sketchrnn.errors import InputError
from sketchrnn.web.fields import Answer, Fields
from sketchrnn.web.guard import Guard

_STATIC = Path(__file__).with_name("static")


def json_route(method: str, name: str, work: Callable[[Fields], Answer]) -> Route:
    async def answer(request: Request) -> JSONResponse:
        fields = await Fields.of(request) if request.method == "POST" else Fields({})
        return JSONResponse(await run_in_threadpool(work, fields))

    return Route(f"/api/{name}", answer, methods=[method])


def guarded_app(routes: Sequence[Route], *, front: str, host: str) -> Starlette:
    """`front` is the static file that the bare address shows."""
    pages = [Route("/", lambda _: FileResponse(_STATIC / front)), Route("/{name}", StaticFiles(directory=_STATIC))]
    refusals: dict[Any, Any] = dict.fromkeys((InputError, HTTPException, ClientDisconnect), _refuse)
    return Starlette(routes=[*routes, *pages], middleware=[Middleware(Guard, host=host)], exception_handlers=refusals)


def run_server(app: Starlette, listener: socket.socket) -> None:
    uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none")).run([listener])


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    return JSONResponse({"error": str(error)}, 507 if isinstance(error.__cause__, OSError) else 400)


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    """A socket, and the address to open in a browser."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try --port 0.") from error
    # Or each small answer would wait 40 ms for the last one's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = "127.0.0.1" if host == "0.0.0.0" else "[::1]" if host == "::" else f"[{host}]" if ":" in host else host
    return listener, f"http://{name}:{listener.getsockname()[1]}/"
