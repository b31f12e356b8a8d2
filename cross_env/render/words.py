"""A position in sentences, for the terminal, the pictures and the browser alike."""

from collections.abc import Sequence

from cross_env.render.scene import Scene
from cross_env.rules.variants import VARIANTS, Rules

YOU = "You"
_OPENERS = {
    "any_tile": "any tile",
    "any_double": "a double",
    "highest_tile": "the highest double or, failing that, the heaviest tile",
}

Names = Sequence[str]


def seat_names(scene: Scene) -> list[str]:
    return [f"Seat {seat}" for seat in range(scene.rules.players)]


def names_at_table(titles: Sequence[str], viewer: int) -> list[str]:
    """The viewer is "You". Others who share a title are told apart by their seats."""
    others = [title for seat, title in enumerate(titles) if seat != viewer]
    return [
        YOU if seat == viewer else title if others.count(title) == 1 else f"{title} {seat}"
        for seat, title in enumerate(titles)
    ]


def counted(number: int, thing: str) -> str:
    return f"{number} {thing}" + ("" if number == 1 else "s")


def listed(items: Sequence[object], last: str = "and") -> str:
    *first, final = map(str, items)
    return f"{', '.join(first)} {last} {final}" if first else final


def heading(scene: Scene) -> str:
    title = VARIANTS[scene.rules.variant].title
    return f"{title}, hand {scene.hand_number + 1}" if scene.rules.match else title


def goal(rules: Rules) -> str:
    if not rules.match:
        return "One hand"
    return f"First to {rules.target}" if rules.target else f"Lowest total after {rules.suits} hands"


def keeps_score(scene: Scene) -> bool:
    return scene.rules.match or scene.rules.scoring == "fives" or scene.over


def standing(scene: Scene, seat: int) -> str:
    """A seat's points where there are any to show, and otherwise the size of its hand."""
    if keeps_score(scene):
        return counted(running_total(scene, seat), "point")
    return counted(scene.hand_sizes[seat], "tile")


def running_total(scene: Scene, seat: int) -> int:
    return scene.totals[seat] + (0 if scene.over else scene.points[seat])


def _do(names: Names, seats: Sequence[int], verb: str) -> str:
    """`You win`, `Expert wins` or `You and Expert win`."""
    who = sorted((names[seat] for seat in seats), key=lambda name: name != YOU)
    singular = len(who) == 1 and who != [YOU]
    return f"{listed(who)} {verb}" + (("es" if verb in ("go", "pass") else "s") if singular else "")


def describe_move(scene: Scene, names: Names, seat: int, move: str, drawn: str | None = None) -> str:
    if move == "draw":
        return f"{_do(names, [seat], 'draw')} {drawn or 'a tile'}"
    if move == "pass":
        return _do(names, [seat], "pass")
    tile, _, end = move.partition("@")
    sentence = f"{_do(names, [seat], 'lay')} {tile}"
    if not scene.rules.trains:
        return sentence
    return f"{sentence} on {end_name(scene, names, scene.rules.players if end == 'm' else int(end), seat)}"


def end_name(scene: Scene, names: Names, end: int, mover: int | None = None) -> str:
    if not scene.rules.trains:
        return f"the {scene.ends[end].suit}"
    if end == scene.rules.players:
        return "the Mexican train"
    if names[end] == YOU:
        return "your train"
    return "their own train" if end == mover else f"{names[end]}'s train"


def demand(scene: Scene) -> str:
    """What the rules ask of the next tile, where that is more than matching an end."""
    rules = scene.rules.of_hand(scene.hand_number)
    if scene.over:
        return ""
    if not scene.placements:
        if rules.opening == "hub" and rules.draw != "none":
            return f"The hand opens with {scene.hub}-{scene.hub}."
        return f"The hand opens with {_OPENERS.get(rules.opening, 'the highest double')}."
    if scene.chaining:
        return "The first turn goes on along its player's own train."
    if owed := [end.suit for end in scene.ends if end.owed]:
        return f"{owed[0]}-{owed[0]} needs {counted(len(owed), 'more tile')} first."
    if locked := sorted({end.suit for end in scene.ends if end.locked}):
        return f"Waiting for {listed([f'{suit}-{suit}' for suit in locked])}."
    return ""


def _is_tie(scene: Scene, seats: Sequence[int]) -> bool:
    return len({seat % scene.rules.sides for seat in seats}) > 1


def outcome(scene: Scene, names: Names) -> str:
    """Who won a finished hand or, if that ended it, the match."""
    winners, what = (scene.match_winners, "match") if scene.match_winners else (scene.winners, "hand")
    return f"{_do(names, winners, 'tie' if _is_tie(scene, winners) else 'win')} the {what}"


def explain_score(scene: Scene, names: Names) -> list[str]:
    """How the points of a finished hand come about."""
    rules, best = scene.rules, scene.lightest
    own = sum(scene.pips[best[0] % rules.sides :: rules.sides])
    if scene.blocked and rules.team_block == "lightest_hand":
        holders = [seat for seat, pips in enumerate(scene.pips) if pips == min(scene.pips)]
        lines = [f"Nobody can lay a tile. {_do(names, holders, 'hold')} the lightest hand: {min(scene.pips)}."]
    elif scene.blocked:
        lines = [f"Nobody can lay a tile. {_do(names, best, 'hold')} the fewest pips: {own}."]
    else:
        lines = [f"{_do(names, [scene.turn], 'go')} out."]
    others = sum(scene.pips) - own
    left = f"the {counted(others, 'pip')} left in the other {'hand' if rules.players == 2 else 'hands'}"
    if rules.scoring == "penalty":
        blank = f" The 0-0 counts {rules.blank_penalty}." if rules.blank_penalty else ""
        lines.append(f"The pips left in each hand count against it, so low is good.{blank}")
    elif _is_tie(scene, best):
        lines.append("With the pips level, nobody scores for them.")
    elif rules.scoring == "fives":
        bonus, in_play = scene.bonus, scene.points[best[0]] - scene.bonus
        lines.append(f"{_do(names, best, 'add')} {bonus} for {left}, to the nearest five, to {in_play} from play.")
    elif scene.bonus != others:
        lines.append(f"{_do(names, best, 'score')} {left}, less {own}: {counted(scene.points[best[0]], 'point')}.")
    else:
        lines.append(f"{_do(names, best, 'score')} {left}.")
    if rules.scoring == "fives":
        lines.append("The hand goes to the most points.")
    return lines
