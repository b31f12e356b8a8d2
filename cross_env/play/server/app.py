"""The web application: the page, its headers, and how a refusal is told."""

import mimetypes
from collections.abc import Sequence
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cross_env.play.server.lobby import Lobby
from cross_env.play.server.long_jobs import LongJobs
from cross_env.play.server.routes import api
from cross_env.play.table.refusals import Busy, Conflict, Damaged, NotFound, TooLarge, TryAgain, Unseated, WrongFormat

_STATUSES: dict[type, int] = {
    NotFound: 404,
    Conflict: 409,
    Unseated: 410,
    TooLarge: 413,
    WrongFormat: 415,
    Damaged: 422,
    Busy: 429,
    TryAgain: 503,
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def create_app(lobby: Lobby, long_jobs: LongJobs, hosts: Sequence[str] | None) -> ASGIApp:
    """`hosts` are the names that the server answers to, or None for any."""
    # FastAPI's documentation pages would fetch scripts from elsewhere.
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    app.state.lobby, app.state.long_jobs = lobby, long_jobs

    @app.exception_handler(ValueError)
    async def refuse(_: Request, error: ValueError) -> Response:
        reason = str(error).encode(errors="replace").decode()
        return JSONResponse({"error": reason}, _STATUSES.get(type(error), 400))

    @app.exception_handler(ClientDisconnect)
    async def let_go(_: Request, error: ClientDisconnect) -> Response:
        return Response(status_code=400)

    app.include_router(api)
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text, which browsers will not run
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer: ASGIApp = app
        # Otherwise any web site could reach a loopback server, by pointing a name of its own at it.
        if hosts is not None and Request(scope).url.hostname not in hosts:
            answer = JSONResponse({"error": f"this server answers only to {', '.join(hosts)}"}, 421)
        await answer(scope, receive, send_with_headers)

    return guarded
