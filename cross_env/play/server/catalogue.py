"""What the lobby is told, as JSON data: the games, the rules on offer and the opponents."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from cross_env.game.game import Game
from cross_env.play.limits import LONGEST_NAME
from cross_env.play.table.page_data import Json, guide, point, position
from cross_env.play.table.roster import Roster
from cross_env.play.table.rule_choices import offered_rules, settle
from cross_env.render import rulebook, style, words
from cross_env.rules.named_tables import NAMED_TABLES
from cross_env.rules.variants import MAX_PLAYERS, VARIANTS, make_rules

# The seed of a hand, and how many of its first tiles show the game's shape.
_SAMPLES = {
    "cross": (144, 7),
    "sebastopol": (119, 7),
    "double_cross": (34, 9),
    "maltese_cross": (130, 9),
    "chicken_foot": (12, 10),
    "mexican_train": (26, 16),
    "block": (44, 5),
    "draw": (28, 7),
    "all_fives": (69, 7),
}


@cache
def catalogue() -> Json:
    games = [{"variant": name, "title": variant.title, "sample": _sample(name)} for name, variant in VARIANTS.items()]
    # A table with rules of its own for a match is played as one.
    tables = [
        {"variant": name, "title": table.title, "match": bool(table.in_a_match)} for name, table in NAMED_TABLES.items()
    ]
    return {
        "games": games,
        "tables": tables,
        "pips": [{"places": [point(pip) for pip in places], "radius": radius} for places, radius in style.PIPS],
        "seatColours": style.SEAT_COLOURS,
        "mostPlayers": MAX_PLAYERS,
        "longestName": LONGEST_NAME,
    }


def _sample(variant: str) -> Json:
    seed, tiles = _SAMPLES.get(variant, (0, 7))
    game = Game(variant, seed=seed)
    while not game.over and len(game.table) < tiles:
        game.play(game.legal_moves()[0])
    scene = game._scene()
    shown = position(scene, words.seat_names(scene))
    return {"pipColours": style.pip_colours(game.rules), **{key: shown[key] for key in ("tiles", "station", "bounds")}}


def setup(roster: Roster, wishes: Mapping[str, Any]) -> Json:
    settled = settle(wishes)
    game = settled.wishes["variant"]
    in_pairs = make_rules(game).teams
    return {
        "title": (NAMED_TABLES.get(game) or VARIANTS[game]).title,
        "seating": {"alone": not in_pairs, "teams": not settled.rules.score_table.penalties},
        "rules": settled.rules.to_dict(),
        "wishes": settled.wishes,
        "notes": settled.notes,
        "about": rulebook.summary(settled.rules),
        "guide": guide(settled.rules, game=game),
        "fields": list(offered_rules(settled)),
        "opponents": roster.offered(settled.rules),
    }
