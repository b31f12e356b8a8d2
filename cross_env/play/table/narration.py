"""The moves of a hand, their points and the end of a match, in sentences."""

from collections.abc import Callable

from cross_env.game.position import Position, Turn
from cross_env.render.scene import Scene
from cross_env.render.score_words import explain_move
from cross_env.render.words import Names, describe_move, listed, sides_do


def narrate(seen: Position, names_at: Callable[[int], Names]) -> list[tuple[Turn, str]]:
    """Each move so far: from a view, as its seat saw it, and from a game with every draw shown.

    `names_at(number)` gives the players at that move, since a seat can change hands.
    """
    scene, story = seen._scene(), []
    for number, turn in enumerate(seen.history):
        names = names_at(number)
        story.append((turn, describe_move(scene, names, *turn) + explain_move(scene, names, number)))
    return story


def counts_scored(scene: Scene, names: Names) -> list[str]:
    """Each side's points from the ends. The list of moves has the count behind each."""
    sides = range(scene.rules.sides if scene.rules.count else 0)
    scored = {
        side: [award.points for award in scene.awards if award.points and award.seat % len(sides) == side]
        for side in sides
    }
    return [
        f"{sides_do(scene, names, [side], 'score')} {' + '.join(map(str, points))} from the ends."
        for side, points in scored.items()
        if points
    ]


def match_ending(scene: Scene, names: Names) -> list[str]:
    """Why a match is over, and what won it."""
    rules, totals = scene.rules, scene.totals
    if not (scene.match_winners and scene.lightest):  # a win in mid-hand is told with the hand
        return []
    best = totals[scene.match_winners[0]]
    if not rules.plays_every_hub:
        return [f"The match was to {rules.target}, and is won with {best}."]
    past = [name for name, total in zip(names, totals, strict=True) if rules.target and total >= rules.target]
    cause = f"{listed(past)} reached {rules.target}" if past else f"All {rules.suits} hands have been played"
    return [f"{cause}, so the match is over.", f"The lowest total, {best}, wins."]
