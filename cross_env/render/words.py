"""A position in sentences, for the terminal, the pictures and the browser alike."""

from collections.abc import Sequence

from cross_env.render.scene import Scene
from cross_env.rules.variants import Rules

YOU = "You"
_OPENERS = {
    "any_tile": "any tile",
    "any_double": "any double",
    "highest_double": "the highest double dealt",
    "highest_tile": "the highest double dealt or, failing that, the heaviest tile",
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


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: Sequence[object], last: str = "and") -> str:
    *first, final = map(str, items)
    return f"{', '.join(first)} {last} {final}" if first else final


def heading(scene: Scene) -> str:
    title = scene.rules.title
    return f"{title}, hand {scene.hand_number + 1}" if scene.rules.match else title


def goal(rules: Rules) -> str:
    if not rules.match:
        return "One hand"
    if not rules.plays_every_hub:
        exactly, unanswered = "exactly " * (rules.match_ends == "exact"), " unanswered" * rules.match_resets
        return f"First to {exactly}{rules.target}{unanswered}"
    return f"Lowest total after {rules.suits} hands" + (f", or when one is {rules.target}" if rules.target else "")


def keeps_score(scene: Scene) -> bool:
    return scene.rules.match or scene.rules.scores_in_play or scene.over


def standing(scene: Scene, seat: int) -> str:
    """A seat's points where there are any to show, and otherwise the size of its hand."""
    if keeps_score(scene):
        return counted(running_total(scene, seat), "point")
    return counted(scene.hand_sizes[seat], "tile")


def running_total(scene: Scene, seat: int) -> int:
    """Of the seat's side. Partners' points are pooled only when the hand ends."""
    sides = scene.rules.sides
    return scene.totals[seat] + (0 if scene.over else sum(scene.points[seat % sides :: sides]))


def side_names(rules: Rules, names: Names) -> list[str]:
    """Each team or lone player, by its first seat."""
    if not rules.teams:
        return list(names)
    if YOU not in names:
        return [f"{names[side]}'s team" for side in range(2)]
    return ["Your team" if YOU in names[side::2] else "The other team" for side in range(2)]


def seats_do(names: Names, seats: Sequence[int], verb: str) -> str:
    """`You win`, `Expert wins` or `You and Expert win`."""
    who = sorted((names[seat] for seat in seats), key=lambda name: name != YOU)
    singular = len(who) == 1 and who != [YOU]
    return f"{listed(who)} {verb}" + (("es" if verb in ("go", "pass", "reach") else "s") if singular else "")


def sides_do(scene: Scene, names: Names, seats: Sequence[int], verb: str) -> str:
    """As `seats_do`, but partners act as their team: `Your team wins`."""
    sides = sorted({seat % scene.rules.sides for seat in seats})
    if scene.rules.teams and len(sides) > 1:
        return f"Both teams {verb}"
    return seats_do(side_names(scene.rules, names), sides, verb)


def describe_move(scene: Scene, names: Names, seat: int, move: str, drawn: str | None = None) -> str:
    if move == "draw":
        return f"{seats_do(names, [seat], 'draw')} {drawn or 'a tile'}"
    if move == "pass":
        return seats_do(names, [seat], "pass")
    tile, _, end = move.partition("@")
    sentence = f"{seats_do(names, [seat], 'lay')} {tile}"
    if not scene.rules.trains:
        return sentence
    return f"{sentence} on {end_name(scene, names, scene.rules.players if end == 'm' else int(end), seat)}"


def end_letter(rules: Rules, end: int) -> str:
    """Where ends that show one number are different moves, and are not trains, a letter tells them apart."""
    return "ABCD"[end] if rules.named_ends and not rules.trains else ""


def end_name(scene: Scene, names: Names, end: int, mover: int | None = None) -> str:
    if not scene.rules.trains:
        letter = end_letter(scene.rules, end)
        return f"the {scene.ends[end].suit}" + (f" at {letter}" if letter else "")
    if end == scene.rules.players:
        return "the Mexican train"
    if names[end] == YOU:
        return "your train"
    return "their own train" if end == mover else f"{names[end]}'s train"


def opener(rules: Rules) -> str:
    """The tile that opens one hand."""
    if rules.opening == "hub" and rules.draw == "none":
        return f"{rules.hub}-{rules.hub} or, failing that, the highest double dealt"
    return _OPENERS.get(rules.opening, f"{rules.hub}-{rules.hub}")


def demand(scene: Scene) -> str:
    """What the rules ask of the next tile, where that is more than matching an end."""
    rules = scene.rules.of_hand(scene.hand_number)
    if scene.over:
        return ""
    if not scene.placements:
        return f"The hand opens with {opener(rules)}."
    if scene.chaining:
        return "The first turn goes on along its player's own train."
    owed = [end.suit for end in scene.ends if end.owed]
    if scene.free_move or len(set(owed)) > 1:
        doubles = listed([f"{suit}-{suit}" for suit in owed])
        if scene.free_move:
            return f"The move that a double gives may go on any open train. After it, {doubles} must be covered."
        return f"{doubles} must be covered first, in any order."
    if owed:
        return f"{owed[0]}-{owed[0]} needs {counted(len(owed), 'more tile')} first."
    if locked := sorted({end.suit for end in scene.ends if end.locked}):
        doubles = listed([f"{suit}-{suit}" for suit in locked])
        if rules.unlock == "all":
            return f"No arm grows until {doubles} {'is' if len(locked) == 1 else 'are'} laid."
        arms = "One arm takes" if sum(end.locked for end in scene.ends) == 1 else "The locked arms take"
        return f"{arms} only {doubles}." + ("" if all(end.locked for end in scene.ends) else " The rest are open.")
    return ""


def is_tie(scene: Scene, seats: Sequence[int]) -> bool:
    return len({seat % scene.rules.sides for seat in seats}) > 1


def outcome(scene: Scene, names: Names) -> str:
    """Who won a finished hand or, if that ended it, the match."""
    winners, what = (scene.match_winners, "match") if scene.match_winners else (scene.winners, "hand")
    return f"{sides_do(scene, names, winners, 'tie' if is_tie(scene, winners) else 'win')} the {what}"
