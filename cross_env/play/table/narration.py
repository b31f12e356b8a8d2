"""The moves of a hand in sentences."""

from collections.abc import Callable

from cross_env.game.position import Position, Turn
from cross_env.render.fives import count_ends
from cross_env.render.words import Names, describe_move


def narrate(seen: Position, names_at: Callable[[int], Names]) -> list[tuple[Turn, str]]:
    """Each move so far: from a view, as its seat saw it, and from a game with every draw shown.

    `names_at(number)` gives the players at that move, since a seat can change hands.
    """
    scene, laid, story = seen._scene(), 0, []
    for number, turn in enumerate(seen.history):
        sentence = describe_move(scene, names_at(number), *turn)
        if scene.rules.scoring == "fives" and turn.move not in ("draw", "pass"):
            laid += 1
            if (count := count_ends(scene.placements[:laid])).points:
                sentence += f" for {count.points} points: {count.working}"
        story.append((turn, sentence))
    return story
