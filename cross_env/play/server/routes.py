"""The requests that the page makes. Each is safe to repeat if its answer is lost.

Handlers are plain functions, which FastAPI runs in worker threads, so that a slow one holds up no other.
"""

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from cross_env.api.advice import explained_advice
from cross_env.game.game import Game
from cross_env.game.record_format import make_record, record_to_json
from cross_env.game.records import replay
from cross_env.play.server import catalogue
from cross_env.play.server.lobby import Lobby
from cross_env.play.server.long_jobs import if_free
from cross_env.play.server.requests import Body, Fields, Jobs, TheLobby, Token, Upload, parse_record
from cross_env.play.table import page_data
from cross_env.play.table.refusals import Conflict
from cross_env.play.table.table import Seat, hands_of
from cross_env.rules.deals import check_list, check_mapping
from cross_env.rules.house_rules import HOUSE_RULES
from cross_env.rules.variants import rules_from_dict
from cross_env.util.checks import whole_number

api = APIRouter(prefix="/api")


def _state(lobby: Lobby, seat: Seat) -> Response:
    return JSONResponse(page_data.seat_state(seat, lobby.rematch_of(seat)))


def _ticket(seat: Seat) -> Response:
    return JSONResponse(page_data.ticket(seat))


@api.get("/catalogue")
def games() -> Response:
    return JSONResponse(catalogue.catalogue())


@api.post("/setup")
def setup(lobby: TheLobby, body: Body) -> Response:
    wishes = check_mapping("the rules", body, ["variant"], ["players", "match", *HOUSE_RULES])
    return JSONResponse(catalogue.setup(lobby.roster, wishes))


@api.post("/tables")
def open_table(lobby: TheLobby, body: Body) -> Response:
    fields = Fields(body, ["rules", "opponents"], ["name", "key"])
    rules, titles = rules_from_dict(fields.values["rules"]), check_list("opponents", fields.values["opponents"])
    return _ticket(lobby.open_table(rules, titles, fields.name, fields.key))


@api.post("/invitation")
def read_invitation(lobby: TheLobby, body: Body) -> Response:
    fields = Fields(body, ["invitation"], ["key", "held"])
    seat = lobby.offer(invitation := fields.text("invitation"), fields.key, fields.held)
    return JSONResponse({**page_data.ticket(seat), "spent": invitation in seat.table.seat_history.spent})


@api.post("/join")
def join(lobby: TheLobby, body: Body) -> Response:
    fields = Fields(body, ["invitation"], ["key", "held", "name"])
    return _ticket(lobby.accept(fields.text("invitation"), fields.key, fields.held, fields.name))


@api.get("/seat")
def state(lobby: TheLobby, token: Token, seen: str = "") -> Response:
    """Nothing, if the page has `seen` the state with this stamp."""
    seat = lobby.seat(token)
    same = seen == page_data.stamp(seat, lobby.rematch_of(seat))
    return Response(status_code=204) if same else _state(lobby, seat)


@api.get("/seat/summary")
def summary(lobby: TheLobby, token: Token) -> Response:
    """A player in the lobby is not at the table, but may wait there for it to fill."""
    seat = lobby.seat(token, visiting=False)
    seat = lobby.seat(token, visiting=bool(seat.table.absent))
    return JSONResponse(page_data.summary(seat, lobby.rematch_of(seat)))


@api.delete("/seat")
def leave(lobby: TheLobby, token: Token) -> Response:
    lobby.leave(token)
    return Response(status_code=204)


@api.post("/seat/move")
def move(lobby: TheLobby, token: Token, body: Body) -> Response:
    seat, fields = lobby.seat(token), Fields(body, ["version", "move"])
    seat.table.play(seat.number, fields.number("version"), fields.text("move"))
    return _state(lobby, seat)


@api.post("/seat/next")
def next_hand(lobby: TheLobby, token: Token, body: Body) -> Response:
    seat = lobby.seat(token)
    seat.table.ask_for_next_hand(seat.number, Fields(body, ["after"]).number("after"))
    return _state(lobby, seat)


@api.post("/seat/invite")
def invite(lobby: TheLobby, token: Token, body: Body) -> Response:
    seat = lobby.seat(token)
    seat.table.invite(seat.number, Fields(body, ["seat"]).number("seat"))
    return _state(lobby, seat)


@api.post("/seat/agent")
def seat_agent(lobby: TheLobby, token: Token, body: Body) -> Response:
    seat, fields = lobby.seat(token), Fields(body, ["seat", "opponent"])
    seat.table.seat_agent(seat.number, fields.number("seat"), fields.values["opponent"])
    return _state(lobby, seat)


@api.post("/seat/rematch")
def rematch(lobby: TheLobby, token: Token) -> Response:
    return _ticket(lobby.rematch(lobby.seat(token)))


@api.post("/seat/decline")
def decline_rematch(lobby: TheLobby, token: Token) -> Response:
    seat = lobby.seat(token)
    lobby.decline_rematch(seat)
    return _state(lobby, seat)


@api.post("/seat/hint")
def hint(lobby: TheLobby, jobs: Jobs, token: Token, body: Body) -> Response:
    seat = lobby.seat(token)
    view = seat.table.view_to_move(seat.number, Fields(body, ["version"]).number("version"))
    with if_free(seat.table.hinting):
        chances, method = jobs.run(lambda: explained_advice(view))
    return JSONResponse({"chances": [chance._asdict() for chance in chances], "method": method})


@api.get("/seat/record")
def record(lobby: TheLobby, token: Token) -> Response:
    """The finished hands only, and no seed of the deals to come."""
    hands = _finished_hands(lobby.seat(token, even_lost=True))
    text = record_to_json(make_record(hands[0].rules, [game._hand_record() for game in hands]))
    return Response(text, media_type="application/json")


@api.get("/seat/review")
def review_own(lobby: TheLobby, jobs: Jobs, token: Token, hand: str = "0") -> Response:
    seat = lobby.seat(token, even_lost=True)
    hands, number = _finished_hands(seat), whole_number("hand", hand)
    return jobs.run(lambda: JSONResponse(page_data.review(hands, number, seat)))


@api.post("/review")
def review_upload(jobs: Jobs, content: Upload, hand: str = "0") -> Response:
    def review() -> Response:
        data = parse_record(content)
        hands = hands_of(replay(data))
        hands = [game for game in hands if game.history] or hands
        return JSONResponse({**page_data.review(hands, whole_number("hand", hand)), "record": data})

    return jobs.run(review)


def _finished_hands(seat: Seat) -> list[Game]:
    if hands := seat.finished_hands:
        return hands
    raise Conflict("a record shows every tile, so there is none until a hand has ended")
