"""Reading a browser's request: its body, within limits, and the seat that it speaks for."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Depends, Request

from cross_env.game.record_format import FORMAT
from cross_env.play.limits import MAX_RECORD_BYTES, MAX_REQUEST_BYTES
from cross_env.play.server.lobby import Lobby
from cross_env.play.server.long_jobs import LongJobs
from cross_env.play.table.refusals import TooLarge, WrongFormat
from cross_env.play.table.seating import check_name
from cross_env.rules.deals import check_list, check_mapping
from cross_env.util.checks import plain_name, quote, whole_number
from cross_env.util.files import decode, parse_json


class Fields:
    """A body with the expected keys, whose values are checked as they are read."""

    def __init__(self, body: object, required: Sequence[str], optional: Sequence[str] = ()) -> None:
        self.values = check_mapping("the request", body, required, optional)

    def number(self, name: str) -> int:
        return whole_number(name, self.values[name])

    def text(self, name: str) -> str:
        return _text(name, self.values[name])

    @property
    def name(self) -> str:
        return check_name(_text("name", self.values.get("name", "")))

    @property
    def key(self) -> str | None:
        return self.text("key") if "key" in self.values else None

    @property
    def held(self) -> list[str]:
        """The tokens that the browser has."""
        return [_text("a token", token) for token in check_list("held", self.values.get("held", []))]


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{name} must be text, not {quote(value)}")
    return value


async def _read(request: Request, kind: str, limit: int) -> bytes:
    # A page from another site cannot send this type without asking leave, which is never given.
    if request.headers.get("content-type", "").split(";")[0] != "application/json":
        raise WrongFormat("send the request as application/json")
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > limit:
            raise TooLarge(f"the {kind} is larger than the limit of {limit:,} bytes")
    return bytes(content)


def parse_record(content: bytes) -> Any:
    """A parser's words help only with a file that says that it is a record."""
    text = ""
    with suppress(ValueError):
        text = decode(content, "record")
    if plain_name(FORMAT) not in plain_name(text):
        raise ValueError("this file is not a game record; choose a .json file that Download has saved")
    return parse_json(text, "record")


async def _body(request: Request) -> Any:
    return parse_json(decode(await _read(request, "request", MAX_REQUEST_BYTES), "request"), "request")


async def _upload(request: Request) -> bytes:
    return await _read(request, "record", MAX_RECORD_BYTES)


async def _lobby(request: Request) -> Lobby:
    return request.app.state.lobby


async def _long_jobs(request: Request) -> LongJobs:
    return request.app.state.long_jobs


async def _token(request: Request) -> str:
    """The page has a header of its own, since a proxy's login takes `Authorization`."""
    return request.headers.get("x-seat", "")


Body = Annotated[Any, Depends(_body)]
Upload = Annotated[bytes, Depends(_upload)]
TheLobby = Annotated[Lobby, Depends(_lobby)]
Jobs = Annotated[LongJobs, Depends(_long_jobs)]
Token = Annotated[str, Depends(_token)]
