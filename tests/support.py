"""Rule sets and random play that many tests share."""

import random
from pathlib import Path

import numpy as np
import pytest

import cross_env
from cross_env.rules import house_rules
from cross_env.rules.score_table import FINISHES, PASS_BONUSES
from cross_env.rules.variants import make_rules

DATA = Path(__file__).parent / "data"

PENALTY_GAMES = ("chicken_foot", "mexican_train")
VARIANTS = ("cross", "sebastopol", "double_cross", "maltese_cross", *PENALTY_GAMES, "block", "draw", "all_fives")
ENCODINGS = ("basic", "belief", "events", "history", "full")

# Every declared rule. Those with many values get a few that keep a game short.
_FEW = {"max_pip": (2, 3, 4, 5, 6, 9), "hand_size": (1, 2, 3, 5, 7), "hub": (0, 2, 5), "target": (5, 20, 40)}
_FEW |= dict.fromkeys((*FINISHES, *PASS_BONUSES), (0, 1, 3, 25))
TABLES = ("fives_and_threes", "dominican", "puerto_rican", "cuban", "jamaican", "brazilian")
HOUSE_RULES = {name: _FEW.get(name, rule.values) for name, rule in house_rules.HOUSE_RULES.items()}

STANDARD_GAMES = [
    {"variant": variant, "players": players}
    for variant in VARIANTS
    for players in range(2, 9 if variant in PENALTY_GAMES else 5)
]

EXTREME_GAMES = [
    {"variant": "chicken_foot", "players": 8, "max_pip": 18},
    {"variant": "mexican_train", "players": 2, "max_pip": 15, "draw": "until"},
    {"variant": "mexican_train", "players": 5, "max_pip": 2, "hand_size": 1},
    {"variant": "cross", "players": 8, "hand_size": 3},
    {"variant": "cross", "players": 2, "max_pip": 2, "hand_size": 1},
    {"variant": "sebastopol", "players": 3, "max_pip": 3, "hand_size": 2, "reserve": 2},
    {"variant": "maltese_cross", "players": 3, "unlock": "all"},
    {"variant": "block", "players": 4, "teams": True},
    {"variant": "all_fives", "players": 4, "teams": True},
    {"variant": "draw", "players": 2, "hand_size": 2, "opening": "highest_tile", "winner_scores": "total"},
    {"variant": "all_fives", "players": 3, "max_pip": 9, "hand_size": 2, "opening": "highest_tile", "spinner": False},
    {"variant": "chicken_foot", "players": 3, "hub_sides": 6},
    {"variant": "mexican_train", "players": 3, "max_pip": 6, "hand_size": 6, "first_turn": "chain"},
    {"variant": "block", "players": 4, "teams": True, "team_block": "lightest_hand"},
    {"variant": "block", "players": 4, "teams": True, "winner_scores": "all"},
    {"variant": "all_fives", "players": 3, "bonus": "down"},
    {"variant": "mexican_train", "players": 3, "max_pip": 6, "hand_size": 6, "after_double": "anywhere"},
    {"variant": "dominican", "players": 4},
    {"variant": "fives_and_threes", "players": 2},
]


def random_options(chance, variant, match=False):
    """Keywords that give a variant a random number of seats, and some of the house rules that it accepts."""
    while True:
        options = {"variant": variant, "players": chance.choice([2, 2, 3, 4, 4, 6])}
        options |= {name: chance.choice(_FEW[name]) for name in ("max_pip", "hand_size") if chance.random() < 0.5}
        if accepts(options):
            break
    options |= {"match": True} if match else {}
    for name, values in HOUSE_RULES.items():
        more = options | {name: options.get(name, chance.choice(values))}
        if (chance.random() < 0.5 or (name == "target" and variant not in PENALTY_GAMES)) and accepts(more):
            options = more
    return options


def accepts(options):
    try:
        make_rules(**options)
    except ValueError:
        return False
    return True


def _house_games(each):
    chance = random.Random(0)
    return [random_options(chance, variant) for variant in VARIANTS for _ in range(each)]


HOUSE_GAMES = _house_games(4) + EXTREME_GAMES
GAMES = STANDARD_GAMES + HOUSE_GAMES

# Small sets and low targets keep a match short.
MATCHES = [
    *({"variant": variant, "players": 3, "max_pip": 4, "hand_size": 3, "match": True} for variant in PENALTY_GAMES),
    *({"variant": variant, "match": True, "target": 40} for variant in VARIANTS if variant not in PENALTY_GAMES),
    {"variant": "block", "teams": True, "match": True, "target": 50},
    {"variant": "all_fives", "teams": True, "match": True, "target": 90},
    {"variant": "cross", "players": 3, "max_pip": 2, "hand_size": 1, "match": True, "target": 5},
    {"variant": "chicken_foot", "players": 2, "max_pip": 3, "hand_size": 3, "draw": "none", "match": True},
    {"variant": "block", "players": 3, "opening": "highest_tile", "match": True, "target": 40, "next_leader": "winner"},
    {"variant": "sebastopol", "opening": "highest_double", "match": True, "target": 60, "next_leader": "winner"},
    {"variant": "block", "teams": True, "opening": "highest_double", "match": True, "opening_hands": "first"},
    {"variant": "all_fives", "match": True, "target": 60, "match_ends": "at_once"},
    {"variant": "all_fives", "teams": True, "match": True, "target": 90, "match_ends": "at_once", "bonus": "down"},
    {"variant": "mexican_train", "players": 3, "max_pip": 6, "hand_size": 4, "match": True, "target": 25},
    {"variant": "dominican", "match": True, "target": 100},
    {"variant": "jamaican", "match": True, "target": 2},
    {"variant": "fives_and_threes", "match": True, "target": 15},
]


def label(options):
    return ",".join(str(value) if name == "variant" else f"{name}={value}" for name, value in options.items())


def over(rule_sets):
    """Run a test once for each set of keywords, passed as `options`."""
    return pytest.mark.parametrize("options", rule_sets, ids=label)


def start(options, seed):
    return (cross_env.Match if options.get("match") else cross_env.Game)(**options, seed=seed)


def positions(played, seed=0):
    """Play a game or match at random, yielding it before every move and once it is over."""
    chance = random.Random(seed)
    yield played
    while not played.over:
        played.play(chance.choice(played.legal_moves()))
        yield played


def play_out(played, seed=0):
    for _ in positions(played, seed):
        pass
    return played


def play_some(played, moves, seed=0):
    for count, _ in enumerate(positions(played, seed)):
        if count == moves:
            break
    return played


def some_positions(options, seed, count):
    """Copies of a random hand at its first two and last two positions, and at about `count` between."""
    every = [game.copy() for game in positions(start(options, seed), seed)]
    return every[:2] + every[2 : -2 : len(every) // count + 1] + every[2:][-2:]


def random_actions(masks, chance):
    """One legal action for each row, uniformly; 0 where there is none."""
    counts = masks.sum(axis=1)
    legal = np.append(np.flatnonzero(masks != 0) % masks.shape[1], 0)
    picks = np.cumsum(counts) - counts + (chance.random(len(masks)) * counts).astype(int)
    return np.where(counts > 0, legal[picks], 0)


def whole_set(max_pip):
    """Tile names in the order of an observation."""
    return [f"{high}-{low}" for high in range(max_pip + 1) for low in range(high + 1)]


def halves(move):
    return tuple(int(half) for half in move.split("@")[0].split("-"))


def tile_of(move):
    return "{}-{}".format(*sorted(halves(move), reverse=True))


def laid_tiles(position):
    return [tile_of(turn.move) for turn in position.history if turn.move not in ("draw", "pass")]


def outcome(game):
    return game.over, game.blocked, game.winners, game.points


def stepped(batch, step, count):
    """Copies of the next `count` steps of a batch under random play, from `step` on."""
    chance, steps = np.random.default_rng(0), []
    for _ in range(count):
        step = batch.step(random_actions(step.action_mask, chance))
        steps.append(type(step)(*(array.copy() for array in step)))
    return steps


def same_steps(some, others):
    pairs = zip(some, others, strict=True)
    return all(np.array_equal(*arrays) for pair in pairs for arrays in zip(*pair, strict=True))


def dealt(variant, *hands, draws="", last="", **options):
    """A game from hands written as text. The boneyard starts with `draws` and ends with `last`."""
    hands = [hand.split() for hand in hands]
    options["hand_size"] = len(hands[0])
    rules = cross_env.Game(variant, len(hands), **options).rules
    named = [*(tile for hand in hands for tile in hand), *draws.split(), *last.split()]
    if variant == "mexican_train":
        named.append(f"{rules.hub}-{rules.hub}")
    rest = [tile for tile in whole_set(rules.max_pip) if tile not in named]
    return cross_env.Game.from_deal(variant, hands=hands, boneyard=draws.split() + rest + last.split(), **options)
