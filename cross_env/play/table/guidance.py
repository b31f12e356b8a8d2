"""Where a seat's tiles can go and, where they cannot, why not. What is legal always comes from the engine."""

from typing import NamedTuple

from cross_env.game.game import View
from cross_env.render import words
from cross_env.render.fives import count_ends
from cross_env.render.scene import Scene, Tile


class Option(NamedTuple):
    """A legal move."""

    move: str
    tile: Tile | None = None  # high half first
    end: int | None = None
    ends: tuple[int, ...] = ()  # that end, and those that are as good as it
    place: str = ""
    effect: str = ""


def options(view: View, names: words.Names) -> list[Option]:
    moves = view.legal_moves()
    if moves in ([], ["draw"], ["pass"]):
        return [Option(move) for move in moves]
    # The end that a tile goes on is public, so any game that fits the view tells it.
    scene, sample = view._scene(), view.sample(seed=0)
    found = []
    for move in moves:
        trial = sample.copy()
        trial.play(move)
        placements = trial._placements()
        _, against, leaving, end = placements[-1]
        place = "to open" if end is None else f"on {words.end_name(scene, names, end)}"
        effect = ""
        if view.rules.scores_in_play and (points := trial._awards()[-1].points):
            effect = f"scores {points}"
        elif view.rules.count:
            effect = f"counts {count_ends(placements).total}"
        tile = max(against, leaving), min(against, leaving)
        found.append(Option(move, tile, end, _equivalent_ends(scene, end), place, effect))
    return found


def _equivalent_ends(scene: Scene, end: int | None) -> tuple[int, ...]:
    if end is None:
        return ()
    if scene.rules.named_ends:
        return (end,)
    return tuple(number for number, other in enumerate(scene.ends) if other == scene.ends[end])


def _binding_debts(scene: Scene) -> list[int]:
    """The numbers of the doubles that the next tile must go on."""
    return sorted({end.suit for end in scene.ends if end.owed and not scene.free_move})


def closed_because(scene: Scene, number: int) -> str:
    """Why an end does not take every tile that shows its number from the viewer, or else from the mover."""
    end, seat = scene.ends[number], scene.turn if scene.viewer is None else scene.viewer
    if owed := _binding_debts(scene):
        return "" if end.owed else f"waits until {owed[0]}-{owed[0]} is covered"
    if end.locked:
        return f"takes only {end.suit}-{end.suit}"
    if scene.rules.unlock == "all" and any(other.locked for other in scene.ends):
        return "waits until every arm has its double"
    if not scene.rules.trains or number == seat:
        return ""
    if scene.chaining and seat == scene.turn:
        return "waits until the opening chain is finished"
    return "" if end.marked or number == scene.rules.players else "is closed to others until its owner passes"


def describe_end(scene: Scene, names: words.Names, number: int) -> str:
    end, name = scene.ends[number], words.end_name(scene, names, number)
    if scene.rules.trains:
        name += f", ending in {end.suit},"
    if reason := closed_because(scene, number):
        status = reason
    elif end.owed and not scene.free_move:
        status = "must be covered first"
    elif scene.rules.count:
        halves = count_ends(scene.placements).halves.get(number)
        status = f"counts {sum(halves)}" if halves else "is a bare tip of the spinner, and counts nothing yet"
    elif scene.rules.trains:
        status = "is open to all" if end.marked or number == scene.rules.players else "is open to its owner alone"
    else:
        status = "is open"
    return f"{words.capitalised(name)} {status}."


def why_not(scene: Scene, names: words.Names, tile: Tile) -> str:
    """For a tile of the mover's that no legal move lays."""
    name = "{}-{}".format(*tile)
    if not scene.placements:
        return f"{name} cannot open. {words.demand(scene)}"
    if owed := _binding_debts(scene):
        return f"{name} has no {words.listed(owed, 'or')}. {words.demand(scene)}"
    matching = [number for number, end in enumerate(scene.ends) if end.suit in tile]
    if not matching:
        return f"No end shows {words.listed(sorted(set(tile), reverse=True), 'or')}."
    end = matching[0]
    return f"{name} matches {words.end_name(scene, names, end)}, which {closed_because(scene, end)}."
