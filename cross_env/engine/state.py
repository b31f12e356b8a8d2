"""The records that compiled code works on.

Tile `high-low` has the id `high * (high + 1) / 2 + low` in every set. A group of tiles is one row of bits for
each suit: row `a` has bit `b` when it holds `a-b`.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from cross_env.engine.compiler.jit import compiled
from cross_env.engine.compiler.lanes import BYTE_LANES
from cross_env.rules.score_table import FINISHES, ScoreTable
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array

Record = Any  # one element of a structured array, which compiled code reads by field name

SEATS = 8
SUITS = 19
TILES = SUITS * (SUITS + 1) // 2
ENDS = 6 + 2 * (SUITS - 1)  # Chicken Foot on a hub of six sides, once every double has its foot
UNROLLED = 6  # see `legal._offer`
NONE = -1
CACHE_LINE = 64

HIGH, LOW = (half.astype(np.int64) for half in np.tril_indices(SUITS))
# Dividing is slow. Multiplying by one of these and shifting is exact for any number below 2**15.
_RECIPROCALS = 2**20 // np.maximum(np.arange(SUITS + 1), 1) + 1

# A rule that is a word is stored as its place in one of these.
WORDS = {
    "draw": ("until", "one", "none"),
    "opening": ("any_tile", "any_double", "hub", "hub_set_aside", "highest_double", "highest_tile"),
    "unlock": (None, "each", "all"),
    "dead_double": ("release", "block"),
    "first_turn": ("one", "chain"),
    "after_double": ("cover", "anywhere"),
    "team_block": ("sum", "lightest_hand", "blocker_and_next"),
    "next_leader": ("rotate", "winner", "hand_winner"),
    "opening_hands": ("all", "first"),
    "match_ends": ("after_hand", "at_once", "exact"),
}
DRAW_UNTIL, DRAW_ONE, DRAW_NONE = range(3)
ANY_TILE, ANY_DOUBLE, HUB, HUB_SET_ASIDE, HIGHEST_DOUBLE, HIGHEST_TILE = range(6)
NO_LOCKS, UNLOCK_EACH, UNLOCK_ALL = range(3)
RELEASE, BLOCK = range(2)
SUM, LIGHTEST_HAND, BLOCKER_AND_NEXT = range(3)
ROTATE, WINNER, HAND_WINNER = range(3)
AFTER_HAND, AT_ONCE, EXACT = range(3)
CHAIN = FIRST_HAND = ANYWHERE = 1


def integers(names: str) -> list[tuple[str, type]]:
    return [(name, np.int64) for name in names.split()]


# Each field copies the attribute of `variants.Rules`, or of its score table, that has its name.
_RULE_FIELDS = integers(
    "players sides suits tiles hand_size draw reserve teams unlock dead_double blank_penalty match target "
    "hub_sides double_sides owing_doubles trains spinner named_ends num_actions first_turn after_double "
    "team_block next_leader opening_hands match_ends match_resets tracks_play pass_bonus first_pass_bonus"
)
_SCORE_FIELDS = integers(" ".join(ScoreTable._fields))
# `openings` and `hubs` go by hand number, and `count_points` by the sum of four ends with a double across each.
_LISTS = {"openings": 2, "hubs": SUITS, "finishes": len(FINISHES), "count_points": 8 * SUITS}
RULES = np.dtype([*_RULE_FIELDS, *_SCORE_FIELDS, *((name, np.int64, (length,)) for name, length in _LISTS.items())])


@lru_cache(maxsize=256)
def rules_record(rules: Rules) -> Array:
    record, table = np.zeros(1, RULES), rules.score_table
    for name, _ in _RULE_FIELDS:
        value = getattr(rules, name)
        record[name] = WORDS[name].index(value) if name in WORDS else NONE if value is None else value
    for name, value in (table._asdict() | {"counts": bool(table.counts)}).items():
        record[name] = value
    record["finishes"] = [getattr(rules, name) for name in FINISHES]
    record["openings"] = [WORDS["opening"].index(rules.of_hand(number).opening) for number in range(2)]
    record["hubs"] = [NONE if (hub := rules.of_hand(number).hub) is None else hub for number in range(SUITS)]
    record["count_points"] = [table.points_for_count(total) for total in range(_LISTS["count_points"])]
    return record


# What most moves touch lies in few cache lines: see `prefetch`.
_FIELDS: list[Any] = [
    # Public knowledge, by seat and suit: see `knowledge`. Spare lanes stay 0.
    ("lacks_suit", np.uint8, (SEATS, BYTE_LANES)),
    ("lacks_double", np.uint8, (SEATS, BYTE_LANES)),
    ("left_open", np.uint8, (SEATS, BYTE_LANES)),
    ("passed_over", np.uint8, (SEATS, BYTE_LANES)),
    ("turn", np.int64),
    ("moves", np.int64),  # made so far in this hand
    ("opened", np.int64),  # a tile is on the table
    ("drew", np.int64),  # the mover has drawn in this turn
    ("first_turns", np.int32),  # with first_turn="chain", the set of seats whose first turn is not yet over
    ("chaining", np.int16),  # the mover must go on along their own train
    ("free_move", np.int16),  # with after_double="anywhere", the mover has the move that a double gave
    ("over", np.int64),
    ("episode_over", np.int64),  # the hand, or in a match the last hand
    ("next_draw", np.int64),  # place in `stock`
    ("hub", np.int64),  # suit of the hub or spinner, laid or awaited
    ("owing_doubles", np.int64),  # later doubles that have owed sides so far
    ("end_count", np.int64),
    # Sets of ends.
    ("owed", np.int64),
    ("locked", np.int64),  # waiting for their own double
    ("marked", np.int64),  # trains open to all
    ("crosswise", np.int64),  # showing a double
    ("bare", np.int64),  # the spinner's unused tips
    ("spinner_sides", np.int64),  # where the spinner is still the end of the line
    ("points", np.int32, (SEATS,)),
    ("hand_sizes", np.int16, (SEATS,)),
    ("end_suits", np.int8, (ENDS,)),
    ("table", np.int32, (SUITS,)),
    ("hands", np.int32, (SEATS, SUITS)),
    ("stock", np.int16, (TILES,)),  # the shuffled set: the hands as dealt, then the boneyard
    # What `legal.list_moves` found for the mover: two sets of suits, and action ids.
    ("fitting_mixed", np.int64),
    ("fitting_doubles", np.int64),
    ("legal_count", np.int64),
    ("legal", np.int16, (TILES + UNROLLED,)),
    ("leader", np.int64),
    ("lead_tile", np.int64),  # the tile that must open, if any; only its holder may know it
    # Kept only where `rules.tracks_play`.
    ("laid", np.int16),  # how many tiles
    ("opener", np.int16),  # the seat that laid the first
    ("last_layer", np.int16),  # the seat that laid the latest; at a block, the blocker
    ("last_tile", np.int16),
    ("passes", np.int16),  # since then
    ("finish", np.int16),  # the best-paid of `FINISHES` that the hand ended with, or NONE
    ("blocked", np.int64),
    ("winners", np.int64),  # set of seats
    ("pips", np.int32, (SEATS,)),  # left in each hand, once it is over
    ("lightest", np.int64),  # the seats of the side that went out, or of those that a block went to, if any
    ("bonus", np.int64),  # what a side that is alone lightest takes for that
    ("episode_winners", np.int64),
    ("hand_number", np.int64),
    ("totals", np.int32, (SEATS,)),  # of the finished hands
    ("earlier_totals", np.int32, (SEATS,)),  # once this hand is over, as they were before it
    ("deal_seed", np.uint64),  # `rng` as it was before this hand was dealt
    ("rng", np.uint64, (1,)),
]
_PADDING = -np.dtype(_FIELDS, align=True).itemsize % CACHE_LINE or CACHE_LINE
STATE = np.dtype([*_FIELDS, ("padding", np.uint8, (_PADDING,))], align=True)

# One move of a hand. `tile` is the one laid or drawn; `end` and `slot` say where a laid tile went and came from.
MOVE = np.dtype([("seat", np.int8), ("end", np.int8), ("action", np.int16), ("tile", np.int16), ("slot", np.int16)])


@compiled
def tile_id(one: int, other: int) -> int:
    high, low = max(one, other), min(one, other)
    return (high * (high + 1) >> 1) + low


@compiled
def opening(rules: Record, state: Record) -> int:
    return rules.openings[min(state.hand_number, 1)]


@compiled
def hub_tile(state: Record) -> int:
    return NONE if state.hub == NONE else tile_id(state.hub, state.hub)


@compiled
def draw_action(rules: Record) -> int:
    """Ids below this lay a tile, and the one above it is the pass."""
    return rules.num_actions - 2


@compiled
def split_action(rules: Record, action: int) -> tuple[int, int, int]:
    """The plane of a tile's action, the half laid against the end and the half left open."""
    per_suit = _RECIPROCALS[rules.suits]
    row = action * per_suit >> 20
    plane = row * per_suit >> 20
    return plane, row - plane * rules.suits, action - row * rules.suits


@compiled
def seat_after(rules: Record, seat: int, steps: int) -> int:
    seat += steps
    return seat - rules.players if seat >= rules.players else seat


@compiled
def take_tile(state: Record, seat: int, tile: int) -> None:
    hand, high, low = state.hands[seat], HIGH[tile], LOW[tile]
    hand[high] |= 1 << low
    hand[low] |= 1 << high
    state.hand_sizes[seat] += 1


@compiled
def erase_hands(rules: Record, state: Record, seats: int) -> None:
    """Forget which tiles a set of seats hold, but not how many."""
    for seat in range(rules.players):
        if seats >> seat & 1:
            for suit in range(rules.suits):
                state.hands[seat, suit] = 0
