"""The web application: the page, and the requests that it makes. Those are no public interface.

Handlers are plain functions, which FastAPI runs in worker threads, so that a slow one holds up no other.
"""

import mimetypes
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from cross_env.api.advice import explained_advice
from cross_env.game.record_format import record_to_json
from cross_env.game.records import replay
from cross_env.play import presenting
from cross_env.play.limits import MAX_LONG_JOBS, MAX_RECORD_BYTES, MAX_REQUEST_BYTES, Refusal
from cross_env.play.lobby import Lobby, Seat
from cross_env.rules.deals import check_list, check_mapping
from cross_env.rules.variants import rules_from_dict
from cross_env.util.checks import quote, whole_number
from cross_env.util.files import decode, parse_json

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}

_api = APIRouter(prefix="/api")


def create_app(lobby: Lobby, hosts: Sequence[str] | None) -> FastAPI:
    """`hosts` are the names that the server answers to, or None for any."""
    # FastAPI's documentation pages would fetch scripts from elsewhere.
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    app.state.lobby, app.state.long_jobs = lobby, threading.Semaphore(MAX_LONG_JOBS)

    @app.middleware("http")
    async def guard(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
        # Otherwise any web site could reach a loopback server, by pointing a name of its own at it.
        if hosts is not None and request.url.hostname not in hosts:
            return JSONResponse({"error": f"this server answers only to {', '.join(hosts)}"}, 421)
        response = await handle(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(ValueError)
    def refuse(_: Request, error: ValueError) -> Response:
        reason = str(error).encode(errors="replace").decode()
        return JSONResponse({"error": reason}, error.status if isinstance(error, Refusal) else 400)

    app.include_router(_api)
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text, which browsers will not run
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    return app


async def _read_json(request: Request, kind: str, limit: int) -> Any:
    # A page from another site cannot send this type without asking leave, which is never given.
    if request.headers.get("content-type", "").split(";")[0] != "application/json":
        raise Refusal(415, "send the request as application/json")
    content = b""
    async for chunk in request.stream():
        content += chunk
        if len(content) > limit:
            raise Refusal(413, f"the {kind} is larger than the limit of {limit:,} bytes")
    return parse_json(decode(content, kind), kind)


async def _body(request: Request) -> Any:
    return await _read_json(request, "request", MAX_REQUEST_BYTES)


async def _record(request: Request) -> Any:
    return await _read_json(request, "record", MAX_RECORD_BYTES)


async def _lobby(request: Request) -> Lobby:
    return request.app.state.lobby


def _token(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")


async def _seat(request: Request) -> Seat:
    return request.app.state.lobby.seat(_token(request))


Body = Annotated[Any, Depends(_body)]
TheLobby = Annotated[Lobby, Depends(_lobby)]
OwnSeat = Annotated[Seat, Depends(_seat)]


def _text(fields: dict[str, Any], name: str) -> str:
    if not isinstance(fields[name], str):
        raise ValueError(f"{name} must be text, not {quote(fields[name])}")
    return fields[name]


def _state(lobby: Lobby, seat: Seat) -> Response:
    return JSONResponse({**presenting.seat_state(seat), "invitations": lobby.invitations(seat)})


@_api.get("/catalogue")
def catalogue() -> Response:
    return JSONResponse(presenting.catalogue())


@_api.post("/opponents")
def opponents(lobby: TheLobby, rules: Body) -> Response:
    return JSONResponse(presenting.opponents(lobby.roster, rules_from_dict(rules)))


@_api.post("/tables")
def open_table(lobby: TheLobby, body: Body) -> Response:
    fields = check_mapping("the request", body, ["rules", "opponents"])
    token = lobby.open_table(rules_from_dict(fields["rules"]), check_list("opponents", fields["opponents"]))
    return JSONResponse({"token": token})


@_api.post("/join")
def join(lobby: TheLobby, body: Body) -> Response:
    return JSONResponse(
        {"token": lobby.accept(_text(check_mapping("the request", body, ["invitation"]), "invitation"))}
    )


@_api.get("/seat")
def state(lobby: TheLobby, seat: OwnSeat, seen: str = "0") -> Response:
    return Response(status_code=204) if whole_number("seen", seen) == seat.room.version else _state(lobby, seat)


@_api.delete("/seat")
def leave(lobby: TheLobby, request: Request) -> Response:
    lobby.leave(_token(request))
    return Response(status_code=204)


@_api.post("/seat/move")
def move(lobby: TheLobby, seat: OwnSeat, body: Body) -> Response:
    fields = check_mapping("the request", body, ["version", "move"])
    seat.room.play(seat.number, whole_number("version", fields["version"]), _text(fields, "move"))
    return _state(lobby, seat)


@_api.post("/seat/next")
def next_hand(lobby: TheLobby, seat: OwnSeat, body: Body) -> Response:
    fields = check_mapping("the request", body, ["after"])
    seat.room.ask_for_next_hand(seat.number, whole_number("after", fields["after"]))
    return _state(lobby, seat)


@_api.post("/seat/hint")
def hint(request: Request, seat: OwnSeat, body: Body) -> Response:
    fields = check_mapping("the request", body, ["version"])
    view = seat.room.view_to_move(seat.number, whole_number("version", fields["version"]))
    with _if_free(seat.room.hinting), _if_free(request.app.state.long_jobs):
        chances, method = explained_advice(view)
    return JSONResponse({"chances": [chance._asdict() for chance in chances], "method": method})


@contextmanager
def _if_free(lock: "threading.Lock | threading.Semaphore") -> Iterator[None]:
    if not lock.acquire(blocking=False):
        raise Refusal(429, "the server is still working on another request; try again in a moment")
    try:
        yield
    finally:
        lock.release()


@_api.get("/seat/record")
def record(seat: OwnSeat) -> Response:
    return Response(record_to_json(seat.room.record()), media_type="application/json")


@_api.post("/review")
def review(request: Request, data: Annotated[Any, Depends(_record)], hand: str = "0") -> Response:
    with _if_free(request.app.state.long_jobs):
        played = replay(data)
        return JSONResponse({**presenting.review(played, whole_number("hand", hand)), "record": data})
