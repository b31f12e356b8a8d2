"""What a table's page is told, as JSON data. All that a seat is told of the tiles comes from its `View`."""

import cmath
import math
import zlib
from collections.abc import Sequence
from functools import partial
from typing import Any

from cross_env.game.game import Game, View
from cross_env.game.position import Position
from cross_env.game.records import replay_positions
from cross_env.play.table import guidance
from cross_env.play.table.company import company, names_for
from cross_env.play.table.narration import counts_scored, match_ending, narrate
from cross_env.play.table.rule_choices import departures
from cross_env.play.table.ruled_out import ruled_out
from cross_env.play.table.seat_history import SeatNames
from cross_env.play.table.table import Seat, Table
from cross_env.render import rulebook, style, words
from cross_env.render.fives import count_ends
from cross_env.render.layout import lay_out
from cross_env.render.scene import Scene
from cross_env.render.score_words import explain_score
from cross_env.rules.variants import Rules

Json = dict[str, Any]


def ticket(seat: Seat) -> Json:
    """The table of a seat that was taken or is offered. It shows no tile."""
    with seat.table.locked():
        rules = seat.table.game.rules
    return {
        "table": seat.table.id,
        "token": seat.token,
        "title": rules.title,
        "goal": words.goal(rules),
        "about": rulebook.summary(rules),
        "company": words.listed([name for name in names_for(seat).now if name != words.YOU]),
    }


def summary(seat: Seat, rematch: Table | None) -> Json:
    """For a list of the player's games. It shows no tile."""
    with seat.table.locked():
        view, seating = seat.table.game.view(seat.number), company(seat, rematch)
    scene = view._scene()
    standing = _standing(scene, seating["names"], seat.number)
    return {**seating, "heading": words.heading(scene), "standing": standing}


def stamp(seat: Seat, rematch: Table | None) -> str:
    """It changes whenever `seat_state` would. A version alone does not: the file can go back to an earlier copy."""
    with seat.table.locked():
        moves = [turn.move for turn in seat.table.game.history]
        return f"{zlib.crc32(repr((company(seat, rematch), moves)).encode()):x}"


def seat_state(seat: Seat, rematch: Table | None) -> Json:
    with seat.table.locked():
        view, seat_names, hands = seat.table.game.view(seat.number), names_for(seat), seat.finished_hands
        seating = {"stamp": stamp(seat, rematch), **company(seat, rematch)}
    scene, names = view._scene(), seat_names.now
    options = [] if seating["absent"] else guidance.options(view, names)
    laid = {option.tile for option in options}
    unfit = [tile for tile in scene.hands[seat.number] or () if options and tile not in laid]
    # A finished hand belongs to those who finished it, whoever has their seats now.
    players = seat_names.at(scene.hand_number, len(view.history) - 1) if view.over else names
    return {
        **seating,
        **_hand_so_far(view, seat_names),
        **position(scene, players),
        **_score_sheet(hands),
        "moves": [option._asdict() for option in options],
        "unfit": {"{}-{}".format(*tile): guidance.why_not(scene, names, tile) for tile in unfit},
        "ruledOut": _ruled_out(view),
        "prize": "the match" if view.rules.plays_for_totals else "the hand",
    }


def _standing(scene: Scene, names: words.Names, viewer: int) -> str:
    """A line that tells one of a player's games from another."""
    sides = words.side_names(scene.rules, names)
    order = sorted(range(len(sides)), key=lambda side: side != viewer % len(sides))
    scores = ", ".join(f"{sides[side]} {words.running_total(scene, side)}" for side in order)
    if scene.match_winners or (scene.over and not scene.rules.match):
        return f"{words.outcome(scene, names)} · {scores}"
    return f"In play · {scores if words.keeps_score(scene) else words.counted(len(scene.placements), 'tile') + ' laid'}"


def _ruled_out(view: View) -> list[Json]:
    others = [] if view.over else [other for other in range(view.players) if other != view.seat]
    return [{"seat": other, "groups": [row._asdict() for row in ruled_out(view, other)]} for other in others]


def _score_sheet(hands: Sequence[Game]) -> Json:
    finished = [game for game in hands if game.over]
    resets = [
        number for number, game in enumerate(finished, start=1) if any(game.points) and not game._games.totals.any()
    ]
    return {
        "sheet": [{"points": game.points, "winners": game.winners} for game in finished],
        "wiped": resets[-1] if resets and hands[0].rules.match_resets else 0,
        "totals": finished[-1]._scene().totals if finished else None,
    }


def review(hands: Sequence[Game], number: int, seat: Seat | None = None) -> Json:
    """Every position of one hand, with all tiles face up. With a seat, it has that table's names."""
    if number >= len(hands):
        raise ValueError(f"the record holds {words.counted(len(hands), 'hand')}")
    game = hands[number]
    seat_names = names_for(seat) if seat else SeatNames(words.seat_names(game._scene()))
    names = seat_names.at(number, len(game.history) - 1)
    return {
        **_hand_so_far(game, seat_names),
        **_score_sheet(hands),
        "viewer": seat.number if seat else None,
        "names": names,
        "handCount": len(hands),
        "positions": [position(earlier._scene(), names) for earlier in replay_positions(game)[0]],
    }


def guide(rules: Rules, hand_number: int = 0, game: str | None = None) -> Json:
    return {"sections": rulebook.how_to_play(rules, hand_number), "houseRules": departures(rules, game)}


def _hand_so_far(seen: Position, names: SeatNames) -> Json:
    scene = seen._scene()
    hand = scene.hand_number
    log = [
        {**turn._asdict(), "text": text, "inherited": turn.seat in names.earlier_holders(hand, number)}
        for number, (turn, text) in enumerate(narrate(seen, partial(names.at, hand)))
    ]
    return {
        "rules": scene.rules.to_dict(),
        "guide": guide(scene.rules, hand),
        "heading": words.heading(scene),
        "goal": words.goal(scene.rules),
        "handNumber": hand,
        "sides": words.side_names(scene.rules, names.now),
        "takeovers": names.takeovers,
        "pipColours": style.pip_colours(scene.rules),
        "log": log,
    }


def position(scene: Scene, names: words.Names) -> Json:
    layout = lay_out(scene)
    tiles = [
        {
            "halves": tile.halves,
            "at": point(tile.pose.centre),
            "angle": round(math.degrees(cmath.phase(tile.pose.axis)), 1),
            "seat": placement.seat,
            **({"thread": tile.parent} if tile.adrift else {}),
        }
        for tile, placement in zip(layout.tiles, scene.placements, strict=True)
    ]
    count = count_ends(scene.placements) if scene.rules.count and tiles else None
    scores = count and scene.rules.score_table.points_for_count(count.total)
    ends = [
        {
            **end._asdict(),
            "at": point(at),
            "name": words.end_name(scene, names, number),
            "letter": words.end_letter(scene.rules, number),
            "about": guidance.describe_end(scene, names, number),
            "closed": bool(guidance.closed_because(scene, number)),
            "counts": len(count.halves.get(number, ())) if count else None,
        }
        for number, (end, at) in enumerate(zip(scene.ends, layout.ends, strict=True))
    ]
    seats = [
        {"hand": hand, "size": scene.hand_sizes[seat], "total": words.running_total(scene, seat)}
        for seat, hand in enumerate(scene.hands)
    ]
    return {
        "tiles": tiles,
        "ends": ends,
        "station": layout.station,
        "platforms": [point(platform) for platform in layout.platforms],
        "bounds": layout.bounds,
        "count": {"working": count.working, "total": count.total, "points": scores} if count else None,
        "seats": seats,
        "players": names,
        "scored": words.keeps_score(scene),
        "turn": scene.turn,
        "boneyard": scene.boneyard,
        "demand": words.demand(scene),
        "result": _result(scene, names) if scene.over else None,
    }


def _result(scene: Scene, names: words.Names) -> Json:
    return {
        "outcome": words.outcome(scene, names),
        "explanation": [*counts_scored(scene, names), *explain_score(scene, names), *match_ending(scene, names)],
        "winners": scene.match_winners or scene.winners,
        "pips": scene.pips,
        "points": scene.points,
    }


def point(at: complex) -> tuple[float, float]:
    return round(float(at.real), 2), round(float(at.imag), 2)
