"""What the page is told, as JSON data. All that a seat is told of the tiles comes from its `View`."""

import cmath
import math
from functools import cache
from typing import Any

from cross_env.game.game import Game, View
from cross_env.game.match import Match
from cross_env.game.records import replay_positions
from cross_env.play.advice import ruled_out
from cross_env.play.lobby import Seat
from cross_env.play.narration import narrate
from cross_env.play.roster import Roster
from cross_env.play.rulebook import summary
from cross_env.play.showcase import sample_game
from cross_env.render import style, words
from cross_env.render.layout import lay_out
from cross_env.render.scene import Scene
from cross_env.rules.variants import VARIANTS, Rules

Json = dict[str, Any]


@cache
def catalogue() -> Json:
    games = [
        {
            "variant": name,
            "title": variant.title,
            "about": summary(variant.rules),
            "players": variant.rules.players,
            "mostPlayers": len(variant.hand_sizes) + 1,
            "teams": variant.rules.scoring != "penalty",
            "sample": _sample(name),
        }
        for name, variant in VARIANTS.items()
    ]
    pips = [{"places": [_point(pip) for pip in places], "radius": radius} for places, radius in style.PIPS]
    return {"games": games, "pips": pips, "seatColours": style.SEAT_COLOURS}


def _sample(variant: str) -> Json:
    game = sample_game(variant)
    scene = game._scene()
    position = _position(scene, words.seat_names(scene))
    return {
        "pipColours": style.pip_colours(game.rules),
        **{key: position[key] for key in ("tiles", "station", "bounds")},
    }


def opponents(roster: Roster, rules: Rules) -> list[Json]:
    return [
        {
            "title": title,
            "about": opponent.about,
            "plays": roster.plays(title, rules),
            "rules": trained.to_dict() if (trained := roster.trained_on(title)) else None,
        }
        for title, opponent in roster.opponents.items()
    ]


def seat_state(seat: Seat) -> Json:
    room = seat.room
    with room.lock:
        game = room.game.copy()
        names = words.names_at_table(room.titles, seat.number)
        table = {
            "version": room.version,
            "titles": list(room.titles),
            "absent": sorted(room.absent),
            "ready": sorted(room.ready),
            "finished": room.finished,
            "failure": room.failure,
        }
    view = game.view(seat.number)
    scene = view._scene()
    others = [] if view.over else [other for other in range(view.players) if other != seat.number]
    return {
        **table,
        **_hand_so_far(game, scene, names),
        **_position(scene, names),
        "moves": [] if table["absent"] else [_move(view, move) for move in view.legal_moves()],
        "ruledOut": [{"seat": other, "groups": [row._asdict() for row in ruled_out(view, other)]} for other in others],
    }


def review(played: Game | Match, hand_number: int) -> Json:
    """Every position of one hand of a record, with all hands face up."""
    games = played.games if isinstance(played, Match) else [played]
    games = [game for game in games if game.history] or games
    if hand_number >= len(games):
        raise ValueError(f"the record holds {words.counted(len(games), 'hand')}")
    game = games[hand_number]
    scenes = [position._scene() for position in replay_positions(game)[0]]
    names = words.seat_names(scenes[0])
    positions = [_position(scene, names) for scene in scenes]
    return {**_hand_so_far(game, scenes[-1], names), "handCount": len(games), "positions": positions}


def _hand_so_far(game: Game, scene: Scene, names: words.Names) -> Json:
    return {
        "rules": scene.rules.to_dict(),
        "heading": words.heading(scene),
        "goal": words.goal(scene.rules),
        "handNumber": scene.hand_number,
        "viewer": scene.viewer,
        "names": names,
        "pipColours": style.pip_colours(scene.rules),
        "log": [
            {**turn._asdict(), "text": text}
            for turn, text in narrate(game if scene.viewer is None else game.view(scene.viewer), names)
        ],
    }


def _position(scene: Scene, names: words.Names) -> Json:
    layout = lay_out(scene)
    tiles = [
        {
            "halves": tile.halves,
            "at": _point(tile.pose.centre),
            "angle": round(math.degrees(cmath.phase(tile.pose.axis)), 1),
            "seat": placement.seat,
            **({"thread": tile.parent} if tile.adrift else {}),
        }
        for tile, placement in zip(layout.tiles, scene.placements, strict=True)
    ]
    ends = [
        {**end._asdict(), "at": _point(point), "name": words.end_name(scene, names, number)}
        for number, (end, point) in enumerate(zip(scene.ends, layout.ends, strict=True))
    ]
    seats = [
        {"hand": hand, "size": scene.hand_sizes[seat], "total": words.running_total(scene, seat)}
        for seat, hand in enumerate(scene.hands)
    ]
    return {
        "tiles": tiles,
        "ends": ends,
        "station": layout.station,
        "platforms": [_point(platform) for platform in layout.platforms],
        "bounds": layout.bounds,
        "seats": seats,
        "scored": words.keeps_score(scene),
        "turn": scene.turn,
        "boneyard": scene.boneyard,
        "demand": words.demand(scene),
        "result": _result(scene, names) if scene.over else None,
    }


def _result(scene: Scene, names: words.Names) -> Json:
    return {
        "outcome": words.outcome(scene, names),
        "explanation": words.explain_score(scene, names),
        "winners": scene.match_winners or scene.winners,
        "pips": scene.pips,
        "points": scene.points,
    }


def _move(view: View, move: str) -> Json:
    if move in ("draw", "pass"):
        return {"move": move, "tile": None, "end": None}
    # The end that a tile goes on is public, so any game that fits the view tells it.
    trial = view.sample(seed=0)
    trial.play(move)
    laid = trial._scene().placements[-1]
    return {"move": move, "tile": sorted((laid.against, laid.leaving), reverse=True), "end": laid.end}


def _point(point: complex) -> tuple[float, float]:
    return round(float(point.real), 2), round(float(point.imag), 2)
