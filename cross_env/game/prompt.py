"""What a seat knows, as a prompt for a language model."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from cross_env.game.position import Turn
from cross_env.render import words
from cross_env.render.fives import count_ends
from cross_env.render.rulebook import how_to_play
from cross_env.render.scene import Scene, Tile
from cross_env.rules.variants import Rules


def write_prompt(scene: Scene, history: Sequence[Turn], legal: Sequence[str], reward: str) -> str:
    """The rules come first, so that a model's server can cache what all positions share."""
    names = [words.YOU if seat == scene.viewer else f"Seat {seat}" for seat in range(scene.rules.players)]
    position = [*_seats(scene, names), *_table(scene, names, history), *_hands(scene, names)]
    rules = _rules(scene.rules, scene.hand_number, reward)
    return "\n\n".join([rules, "\n".join(filter(None, position)), _request(scene, names, legal)])


def longest_prompt(rules: Rules) -> int:
    """A bound in characters: the rules, the fixed sentences, each tile wherever it may be named, and each turn."""
    return len(_rules(rules)) + 2000 + rules.tiles * (24 + 20 * rules.planes) + 24 * rules.max_moves


@lru_cache(maxsize=256)
def _rules(rules: Rules, hand_number: int = 0, reward: str = "points") -> str:
    teams = ", in two teams" if rules.teams else ""
    ends = "@2 is seat 2's train and @m the Mexican one" if rules.trains else "@1 is end 1"
    return "\n".join(
        [
            f"You are playing dominoes: {rules.title} for {rules.players} players{teams}.",
            *(f"{heading}: {text}" for heading, text in how_to_play(rules, hand_number, _aim(rules, reward))),
            "The move a-b lays that tile with a against an end, and leaves b open."
            + (f" A move names its end: {ends}." if rules.named_ends else ""),
        ]
    )


def _aim(rules: Rules, reward: str) -> str:
    episode = "match" if rules.match else "hand"
    if reward != "points":  # of a user's own reward nothing can be said, so the game's own aim stands
        return f"You are paid for winning the {episode}, by any margin." * (reward == "win")
    others = "the other side's" if rules.sides == 2 else "the mean of the other players'"
    margin = f"{others} points less your own" if rules.scoring == "penalty" else f"your points less {others}"
    return f"You are paid {margin} at the end of the {episode}, whoever wins it."


def _seats(scene: Scene, names: words.Names) -> Iterator[str]:
    rules, seat = scene.rules, names.index(words.YOU)
    partner = f" Your partner is seat {(seat + 2) % 4}." if rules.teams else ""
    yield f"You are seat {seat}." + " Seats move in rising order." * (rules.players > 2) + partner
    if rules.match:
        yield f"This is hand {scene.hand_number + 1}. Totals of finished hands: {_by_seat(names, scene.totals)}."
    if rules.scores_in_play or scene.over:
        yield f"Points in this hand: {_by_seat(names, scene.points)}."


def _table(scene: Scene, names: words.Names, history: Sequence[Turn]) -> Iterator[str]:
    if scene.rules.trains:
        yield f"The hub is {scene.hub}-{scene.hub}."
    turns = (
        f"{names[seat].lower()}: " + ", ".join(f"draw {turn.drawn}" if turn.drawn else turn.move for turn in moves)
        for seat, moves in groupby(history, lambda turn: turn.seat)
    )
    yield f"Moves so far: {'; '.join(turns) or 'none'}."
    if scene.ends:
        yield f"Open ends: {', '.join(_end(scene, number) for number in range(len(scene.ends)))}."
    if scene.placements and scene.rules.count:
        count = count_ends(scene.placements)
        yield f"The count is {count.working} = {count.total}."
    yield words.demand(scene)


def _end(scene: Scene, number: int) -> str:
    end, rules = scene.ends[number], scene.rules
    place = f" at @{'m' if rules.trains and number == rules.players else number}" if rules.named_ends else ""
    return f"{end.suit}{place}" + " (locked)" * end.locked + " (marked)" * end.marked + " (to fill)" * end.owed


def _hands(scene: Scene, names: words.Names) -> Iterator[str]:
    yield f"Tiles left: {_by_seat(names, scene.hand_sizes)}, boneyard {scene.boneyard}."
    for name, hand in zip(names, scene.hands, strict=True):
        if hand is not None:
            yield ("Your" if name == words.YOU else f"{name}'s") + f" tiles: {_tiles(hand) or 'none'}."


def _request(scene: Scene, names: words.Names, legal: Sequence[str]) -> str:
    if scene.over:
        return f"The hand is over. {words.outcome(scene, names)}."
    if scene.turn != scene.viewer:
        return f"It is the turn of seat {scene.turn}."
    offer = (
        f"Legal moves: {', '.join(legal)}" if legal else "It is your turn. A move is a tile, or the word draw or pass."
    )
    return f'{offer}\nChoose one. End your reply with a line of "Move:", your move, and nothing else.'


def _by_seat(names: words.Names, numbers: Sequence[int]) -> str:
    return ", ".join(
        f"you have {number}" if name == words.YOU else f"{name.lower()} has {number}"
        for name, number in zip(names, numbers, strict=True)
    )


def _tiles(tiles: Iterable[Tile]) -> str:
    return ", ".join(f"{high}-{low}" for high, low in tiles)
