"""Measure the shipped opponents, and print the model card's tables. It takes hours, and goes on after a stop.

Several of these may run side by side, each on parts of its own.
"""

import argparse
import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from log_loss import Ratio, log_loss_ratio
from measuring import print_table
from search_gain import Gain, search_gain

import cross_env
from cross_env.agents.shipped import weights_path
from cross_env.agents.spec import LEVELS, YARDSTICKS
from cross_env.learn.settings.config_files import as_table, make_config
from cross_env.learn.settings.mix import check_draw, check_never, draw_rules
from cross_env.rules.house_rules import SETS
from cross_env.rules.named_tables import NAMED_TABLES
from cross_env.rules.variants import VARIANTS, make_rules
from cross_env.util.files import write_atomically

ROOT = Path(__file__).resolve().parents[1]
Game = dict[str, Any]
Figures = dict[str, Any]

YARDSTICK = YARDSTICKS[-1]

CROSS: Game = {"variant": "cross"}
PARTNERSHIP: Game = {"variant": "block", "teams": True}
USUAL: list[Game] = [*({"variant": variant} for variant in VARIANTS), PARTNERSHIP]
NAMED: list[Game] = [{"variant": name} for name in NAMED_TABLES if name != "muggins"]
HOUSE_GAMES: list[Game] = [
    PARTNERSHIP | {"match": True, "opening": "highest_double", "opening_hands": "first"},
    PARTNERSHIP | {"match": True, "winner_scores": "all"},
    {"variant": "all_fives", "match": True, "match_ends": "at_once"},
    {"variant": "all_fives", "bonus": "down"},
    {"variant": "muggins"},
    {"variant": "maltese_cross", "draw": "none", "reserve": 2, "unlock": "all", "dead_double": "block"},
    {"variant": "chicken_foot", "match": True, "target": 100},
    {"variant": "mexican_train", "match": True, "target": 100},
]
# A hand of these costs many times a hand of the others, so fewer are played.
_SLOW = {"cuban": 2, "jamaican": 10, "chicken_foot": 3, "mexican_train": 8}
_AGENT_CODE, _SEARCH_CODE = (sorted((ROOT / "cross_env" / part).glob("*.py")) for part in ("agents", "search"))
_WITHOUT_EVENTS = "expert, without events"


class _WithoutEvents:
    """`expert` as its default export and `act_batch` play."""

    def __init__(self, game: Game) -> None:
        self.act_batch = cross_env.load_agent("expert", **game).act_batch  # type: ignore[attr-defined]


class Card:
    def __init__(self, folder: Path, seed: int, scale: float) -> None:
        self._folder, self.seed, self._scale = folder, seed, scale

    def measure(self, function: Callable[..., Any], agent: str, hands: float, game: Game, **options: Any) -> Figures:
        """The result of `evaluate` or `exploit`. It is saved under all that it depends on."""
        hands = round(hands * self._scale / _SLOW.get(game["variant"], 1))
        question = {"hands": hands, "seed": self.seed, **options, **game}
        played_by = [weights_path(level, make_rules(**game)) for level in (*LEVELS, *YARDSTICKS)]
        searches = agent.startswith("master") or options.get("method") == "search"
        played_by += _AGENT_CODE + _SEARCH_CODE if searches else _AGENT_CODE
        key = json.dumps([agent, question]).encode() + b"".join(path.read_bytes() for path in played_by)
        saved = self._folder / f"{hashlib.sha256(key).hexdigest()[:16]}.json"
        if not saved.exists():
            found = function(_WithoutEvents(game) if agent == _WITHOUT_EVENTS else agent, progress=True, **question)
            write_atomically(saved, json.dumps(asdict(found[0] if isinstance(found, list) else found)))
        return json.loads(saved.read_text())

    def result(self, agent: str, opponent: str, hands: float, game: Game) -> Figures:
        return self.measure(cross_env.evaluate, agent, hands, game, against=opponent)

    def second_look(self, agent: str, opponent: str, hands: float, game: Game) -> Figures:
        """On fresh deals, so that the first look's luck plays no part in it."""
        return self.measure(cross_env.evaluate, agent, hands, game, against=opponent, seed=self.seed + 1)

    def cell(self, agent: str, opponent: str, hands: float, game: Game) -> str:
        return _cell(self.result(agent, opponent, hands, game))

    def by_game(self, columns: dict[str, tuple[str, str, float, Game]], games: list[Game] = USUAL) -> None:
        def cell(agent: str, opponent: str, hands: float, rules: Game, game: Game) -> str:
            return self.cell(agent, opponent, hands, game | rules)

        rows = [[_title(game), _even_share(game), *(cell(*one, game) for one in columns.values())] for game in games]
        print_table(["game", "even share", *columns], rows)


def _verdict(result: Figures) -> str:
    (low, high), even = result["ci95"], result["even_share"]
    return "above" if low > even else "below" if high < even else "not told apart"


def _cell(result: Figures) -> str:
    """The win rate with its interval, in bold if that is above the even share and in italics if below."""
    (low, high), mark = result["ci95"], {"above": "**", "below": "*"}.get(_verdict(result), "")
    return f"{mark}{100 * result['win_rate']:.1f}{mark} ({100 * low:.1f} to {100 * high:.1f})"


def _title(game: Game) -> str:
    titles = {name: table.title for tables in (VARIANTS, NAMED_TABLES) for name, table in tables.items()}
    return ("Partnership " if game.get("teams") else "") + titles[game["variant"]]


def _even_share(game: Game) -> str:
    return f"{100 / make_rules(**game).sides:.0f}"


def usual(card: Card) -> None:
    card.by_game({
        "`heuristic`": ("expert", "heuristic", 20_000, {}),
        "`heuristic`, matches": ("expert", "heuristic", 1_000, {"match": True}),
    })  # fmt: skip


def _differs(yardstick: str, game: Game) -> bool:
    return weights_path("expert", make_rules(**game)) != weights_path(yardstick, make_rules(**game))


def yardsticks(card: Card) -> None:
    for name in reversed(YARDSTICKS):
        card.by_game({
            f"against `{name}`": ("expert", name, 40_000, {}),
            "in matches": ("expert", name, 2_000, {"match": True}),
            "without events": (_WITHOUT_EVENTS, name, 20_000, {}),
        }, [game for game in USUAL if _differs(name, game)])  # fmt: skip


def named_tables(card: Card) -> None:
    card.by_game({
        f"`{YARDSTICK}`, matches": ("expert", YARDSTICK, 3_000, {"match": True}),
        f"`{YARDSTICK}`, hands": ("expert", YARDSTICK, 20_000, {}),
        "`heuristic`, hands": ("expert", "heuristic", 20_000, {}),
    }, [PARTNERSHIP, *NAMED])  # fmt: skip


def partners(card: Card) -> None:
    def cell(agent: str, partner: str) -> str:
        return _cell(card.measure(cross_env.evaluate, agent, 40_000, PARTNERSHIP, against="heuristic", partner=partner))

    names = "medium", "heuristic"
    rows = [[f"`{agent}`", *(cell(agent, name) for name in names)] for agent in ("expert", YARDSTICK)]
    print_table(["with the partner", *(f"`{name}`" for name in names)], rows)


def _ratio(card: Card, reader: str, game: Game, hands: int = 500, **options: Any) -> str:
    return str(Ratio(**card.measure(log_loss_ratio, reader, hands, game, **options)))


def masters_belief(card: Card) -> None:
    players: dict[str, Game] = {"`expert` at temperature 1": {"player": "expert", "temperature": 1}}
    players |= {"`medium`": {"player": "medium"}, "`search:100`": {"player": "search:100", "hands": 200}}
    rows = [
        [
            f"`{reader}`",
            *(_ratio(card, reader, CROSS, seats=(1,), **one) for one in players.values()),
        ]
        for reader in ("master", "expert")
    ]
    print_table(["whose hand", *players], rows)


def belief(card: Card) -> None:
    readings: dict[str, tuple[tuple[int, ...], Game]] = {
        "Cross": ((1,), CROSS),
        "All Fives": ((1,), {"variant": "all_fives"}),
        "Partnership Block, the opponents": ((1, 3), PARTNERSHIP),
        "Partnership Block, the partner": ((2,), PARTNERSHIP),
    }
    players = "expert", "medium", "heuristic", "greedy", "random"
    rows = [
        [title, *(_ratio(card, "expert", game, 4_000, player=player, seats=seats) for player in players)]
        for title, (seats, game) in readings.items()
    ]
    print_table(["whose hands", *(f"`{player}`" for player in players)], rows)


def search(card: Card) -> None:
    close = {"Sebastopol": 20_000, "All Fives": 10_000, "Partnership Block": 8_000}  # these need more hands
    rows = []
    for game in USUAL:
        hands = close.get(_title(game), 4_000)
        first = card.result("expert", "search:1000", hands, game)
        unclear = _verdict(first) == "not told apart"
        second = _cell(card.second_look("expert", "search:1000", 4 * hands, game)) if unclear else ""
        rows.append([_title(game), _even_share(game), _cell(first), second])
    print_table(["game", "even share", "`search:1000`", "a second look"], rows)


def planners(card: Card) -> None:
    game = {"variant": "mexican_train"}
    rows = [["`expert`", card.cell("expert", "planner:Planner", 32_000, game)]]
    print_table(["agent", "against three planners"], rows)


def _drawn_rules(seed: int) -> Iterator[tuple[bool, Game]]:
    """Ninety rule sets of kinds that were trained on, and ten of kinds that were kept out."""
    recipes = [make_config(as_table(path)) for path in sorted((ROOT / "models" / "recipes").glob("expert*.toml"))]
    never = [*{repr(kind): kind for recipe in recipes for kind in recipe.mix.never}.values()]
    rng, anything = np.random.default_rng(seed), {"variant": [*VARIANTS], "house_rules": 0.3}
    other_sets = {"max_pip": [size for size in SETS if size >= 6], "players": [*range(2, 9)], "hand_size": [5, 7, 9]}
    draws = [anything | {"players": [2, 3, 4], "weight": 3}, anything | other_sets]
    for number in range(90):
        rules, _ = draw_rules(
            [*map(check_draw, draws)], [*map(check_never, never)], "match" if number % 5 == 4 else "win", rng
        )
        yield False, rules.to_dict()
    for kind in never * 2:
        unusual_table = other_sets if {"players", "max_pip"} & set(kind) else {}
        yield True, draw_rules([check_draw(anything | unusual_table | kind)], [], "win", rng)[0].to_dict()


def any_rules(card: Card) -> None:
    verdicts = "above", "above on a second look", "not told apart", "below"
    counts = {kept_out: dict.fromkeys(verdicts, 0) for kept_out in (False, True)}
    for kept_out, game in _drawn_rules(card.seed):
        hands = 1_000 if game.get("match") else 8_000
        result = card.result("expert", "heuristic", hands, game)
        verdict = _verdict(result)
        if verdict == "not told apart":
            result = card.second_look("expert", "heuristic", 10 * hands, game)
            verdict = _verdict(result).replace("above", "above on a second look")
            print(f"{make_rules(**game)}: {_cell(result)}, of an even {100 * result['even_share']:.1f}.")
        counts[kept_out][verdict] += 1
    rows = [
        ["kept out of training" if kept_out else "trained on", *map(str, row.values())]
        for kept_out, row in counts.items()
    ]
    print_table(["kinds of rules", *verdicts], rows)


def yardstick_under_any_rules(card: Card) -> None:
    """Those of the rule sets that `any_rules` draws in which the two have different weights."""
    counts = dict.fromkeys(("above", "not told apart", "below"), 0)
    for _, game in _drawn_rules(card.seed):
        if not _differs(YARDSTICK, game):
            continue
        result = card.result("expert", YARDSTICK, 600 if game.get("match") else 6_000, game)
        counts[_verdict(result)] += 1
        if _verdict(result) == "below":
            print(f"{make_rules(**game)}: {_cell(result)}, of an even {100 * result['even_share']:.1f}.")
    print_table(["against", *counts], [[f"`{YARDSTICK}`", *map(str, counts.values())]])


def house_rules(card: Card) -> None:
    rows = []
    for game in HOUSE_GAMES:
        hands = 4_000 if game.get("match") else 20_000
        rows.append([f"`{make_rules(**game)}`", _even_share(game), card.cell("expert", "heuristic", hands, game)])
    print_table(["rules", "even share", "`expert` against `heuristic`"], rows)


def levels(card: Card) -> None:
    pairs = ("easy", "random"), ("medium", "easy"), ("expert", "medium"), ("easy", "heuristic"), ("medium", "heuristic")
    card.by_game({f"`{agent}` against `{opponent}`": (agent, opponent, 20_000, {}) for agent, opponent in pairs})


def master_in_cross(card: Card) -> None:
    agents = "master", "master:96", "master:24", "master:6", "expert"
    rows = [[f"`{agent}`", card.cell(agent, YARDSTICK, 2_400, CROSS)] for agent in agents]
    print_table(["agent", f"against `{YARDSTICK}`"], rows)


def _gain(card: Card, against: str, hands: int, game: Game) -> list[str]:
    hands *= _SLOW.get(game["variant"], 1)  # a search costs no more there, since it waits for the ending
    return [
        _title(game),
        f"`{against}`",
        str(Gain(**card.measure(search_gain, "master", hands, game, against=against))),
    ]


def master_against_strangers(card: Card) -> None:
    print_table(["game", "against", "gain"], [_gain(card, name, 3_000, CROSS) for name in ("medium", "search:100")])


def master(card: Card) -> None:
    games = {"variant": "block"}, {"variant": "chicken_foot"}, {"variant": "mexican_train"}
    print_table(["game", "against", "gain"], [_gain(card, "expert", 3_000, game) for game in games])


def exploitability(card: Card) -> None:
    measure = partial(card.measure, game=CROSS, temperature=1)
    exploited = measure(cross_env.exploit, "expert", 2_000, method="search")
    played = measure(cross_env.evaluate, "expert", 40_000, against=YARDSTICK)
    header = ["at temperature 1", "the search wins", f"it wins against `{YARDSTICK}`"]
    print_table(header, [["`expert`", _cell(exploited), _cell(played)]])


def main() -> None:
    in_order = [yardsticks, named_tables, partners, usual, search, planners, belief, masters_belief, any_rules]
    in_order += [yardstick_under_any_rules, house_rules, levels]
    in_order += [master_in_cross, master_against_strangers, master, exploitability]
    parts = {part.__name__: part for part in in_order}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: all of {', '.join(parts)}")
    parser.add_argument(
        "--seed", type=int, default=2027, help="keep the default for the card, and use others to choose"
    )
    parser.add_argument("--scale", type=float, default=1.0, help="times the usual number of hands")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no part {', '.join(sorted(unknown))}")
    card = Card(ROOT / "runs" / "model-card", arguments.seed, arguments.scale)
    for name in arguments.parts or parts:
        parts[name](card)


if __name__ == "__main__":
    main()
