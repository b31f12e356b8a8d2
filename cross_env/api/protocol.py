"""Answering the line protocol: a position in, a move out. docs/game-makers.md describes it."""

import hashlib
import json
import math
from collections.abc import Iterator
from typing import IO, Any

from cross_env.agents.player import refuse_memory
from cross_env.agents.spec import parse_shipped
from cross_env.api.advice import advise
from cross_env.api.loading import resolve_player
from cross_env.game.game import View, check_turn
from cross_env.rules.deals import check_mapping
from cross_env.rules.variants import RULE_KEYWORDS
from cross_env.util.checks import flag, quote
from cross_env.util.files import decode, parse_json
from cross_env.util.importing import describe
from cross_env.util.line_process import MAX_LINE_BYTES

_OPTIONAL_KEYS = (
    *("id", "agent", "chances", "legal_moves"),
    *RULE_KEYWORDS,
    *("moves", "seat", "leader", "totals", "hand_number", "turn", "revealed"),
)


class ProtocolServer:
    """Keeps no state: the same position always gets the same reply."""

    def __init__(self, agent: str, seed: int, trust: bool = False) -> None:
        self._seed, self._default_agent = seed, resolve_player(agent, None, seed, trust=trust)
        refuse_memory(self._default_agent, "the engine keeps nothing from one request to the next")

    def serve(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        """One reply for each line that is not blank, until the requests end."""
        for line in _lines(requests):
            replies.write(f"{json.dumps(self._reply(line))}\n".encode())
            replies.flush()

    def _reply(self, line: bytes) -> dict[str, Any]:
        reply: dict[str, Any] = {}
        try:
            if len(line) > MAX_LINE_BYTES:
                raise ValueError(f"the request is longer than the limit of {MAX_LINE_BYTES:,} bytes")
            request = parse_json(decode(line, "request"), "request")
            if isinstance(request, dict) and "id" in request:
                reply["id"] = _checked_id(request["id"])
            return reply | self._answer(check_mapping("the request", request, ["hand"], _OPTIONAL_KEYS))
        except Exception as error:  # a user's own agent can raise anything
            cause = str(error) if isinstance(error, ValueError) else describe(error)
            return reply | {"error": " ".join(cause.splitlines())}

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        request = {key: value for key, value in request.items() if value is not None or key == "hand"}
        _, _, level, chances = (request.pop(key, None) for key in ("id", "legal_moves", "agent", "chances"))
        view = View.from_moves(**request)
        check_turn(view)
        # Seeded by the position, random choices differ from move to move without any memory of earlier ones.
        seed = int.from_bytes(hashlib.sha256(json.dumps([self._seed, view.to_dict()]).encode()).digest()[:8])
        agent = self._default_agent if level is None else parse_shipped(level)
        action = resolve_player(agent, view.rules).fork(seed).choose(view._games, view._games.rows)[0]
        answer: dict[str, Any] = {"move": view.move_name(action)}
        if chances is not None and flag("chances", chances):
            answer["chances"] = [chance._asdict() for chance in advise(view, seed=self._seed)]
        return answer


def _checked_id(value: object) -> object:
    if isinstance(value, list | dict) or (isinstance(value, float) and not math.isfinite(value)):
        raise ValueError(f"id must be text or a number, not {quote(value)}")
    return value


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    """A line that is too long is cut just past the limit, and the rest of it is dropped."""
    while line := stream.readline(MAX_LINE_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(MAX_LINE_BYTES)
        if line.strip() or len(line) > MAX_LINE_BYTES:
            yield line.removesuffix(b"\n")
