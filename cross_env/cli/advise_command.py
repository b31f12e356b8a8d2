"""`advise`."""

import argparse
import json
import re
from typing import TYPE_CHECKING, Any

from cross_env.cli.flags import Commands, add_command, add_rule_flags, count, rule_options
from cross_env.util.checks import plain_text
from cross_env.util.files import parse_json

if TYPE_CHECKING:
    from cross_env.game.game import View

_TILE = r"(?:[\[(][^\[\]()]*[\])]|[0-9]+ ?[^\w\s,;@] ?[0-9]+)(?: ?@ ?\w)?"
_ITEM = re.compile(rf"draw[:=]?{_TILE}|{_TILE}|[^\s,;]+")


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "advise", _advise, "rank your moves in a hand that is being played elsewhere")
    parser.add_argument("--hand", required=True, nargs="+", metavar="TILES", help="your tiles as dealt: '6-3 5-1 ...'")
    parser.add_argument(
        "--moves", nargs="*", default=[], help="every move so far; your own draws name their tile: '5-5, draw 5-1, 5-1'"
    )
    parser.add_argument("--seat", type=count, default=0, metavar="N", help="your seat (default: 0)")
    parser.add_argument("--leader", type=count, default=0, metavar="N", help="the seat that moved first (default: 0)")
    parser.add_argument("--totals", nargs="+", metavar="N", help="in a match: each seat's points before this hand")
    parser.add_argument("--hand-number", type=count, metavar="N", help="in a match: this hand, counted from 0")
    parser.add_argument("--agent", help="plays the moves out (default: expert)")
    parser.add_argument("--deals", type=count, metavar="N", help="sampled deals (default: up to 1000)")
    parser.add_argument("--seed", type=count, default=0, metavar="N", help="picks the deals (default: 0)")
    parser.add_argument("--threads", type=count, metavar="N", help="never changes a result (default: one a core)")
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    add_rule_flags(parser)


def _items(flag: str, words: list[str]) -> tuple[list[Any], bool]:
    """The entries of a JSON list or of a line of text, and whether nothing but spaces parted them."""
    text = plain_text(" ".join(words))
    if re.match(r'\[ ?[\["\]]', text):
        return list(parse_json(text, flag)), False
    spaced = not re.search("[,;]", re.sub(_TILE, "", text))
    return _ITEM.findall(text if spaced else re.sub(r"draw (?=[\[(0-9])", "draw:", text)), spaced


def _view(arguments: argparse.Namespace) -> "View":
    from cross_env.game.game import View
    from cross_env.game.histories import UnnamedDraw

    (hand, _), (moves, spaced) = _items("--hand", arguments.hand), _items("--moves", arguments.moves)
    options = rule_options(arguments) | {name: getattr(arguments, name) for name in ("seat", "leader", "hand_number")}
    options["totals"] = arguments.totals and re.findall(r"[^\s,;\[\]]+", " ".join(arguments.totals))
    while True:
        try:
            return View.from_moves(hand=hand, moves=moves, **options)
        except UnnamedDraw as error:
            # Among spaces, a tile after "draw" is the one drawn if the draw is the seat's own, and else the next move.
            if not spaced or error.index + 1 == len(moves):
                raise
            moves[error.index : error.index + 2] = [f"draw {moves[error.index + 1]}"]


def _advise(arguments: argparse.Namespace) -> None:
    from cross_env.api.advice import explained_advice

    view = _view(arguments)
    if view.turn != view.seat:
        raise ValueError(
            f"after these moves seat {view.turn} is to move, not seat {view.seat}; see --seat and --leader"
        )
    chances, method = explained_advice(
        view, arguments.agent, arguments.deals, arguments.seed, arguments.trust, arguments.threads
    )
    if arguments.json:
        print(json.dumps([chance._asdict() for chance in chances], indent=2))
        return
    width = max(len(chance.move) for chance in chances)
    rows = [f"  {move:<{width}}  {chance:6.1%} ±{100 * error:.1f}" for move, chance, error in chances]
    print(view, "", "Moves, best first, with 95% errors:", *rows, method, sep="\n")
