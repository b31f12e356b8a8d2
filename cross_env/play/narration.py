"""The moves of a hand in sentences."""

from itertools import pairwise

from cross_env.game.game import Game
from cross_env.game.position import Turn
from cross_env.game.records import replay_positions
from cross_env.render.words import Names, describe_move


def narrate(game: Game, viewer: int | None, names: Names) -> list[tuple[Turn, str]]:
    """Each move so far as a seat saw it or, with no viewer, with every draw shown."""
    seen = game if viewer is None else game.view(viewer)
    scene = seen._scene()
    return [
        (turn, describe_move(scene, names, *turn) + (f" for {points} points" if points else ""))
        for turn, points in zip(seen.history, _points_scored(game), strict=True)
    ]


def _points_scored(game: Game) -> list[int]:
    """By each move. Those of the last are told with the result."""
    if game.rules.scoring != "fives":
        return [0] * len(game.history)
    steps = pairwise(replay_positions(game)[0])
    return [0 if after.over else sum(after.points) - sum(before.points) for before, after in steps]
