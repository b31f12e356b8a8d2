"""What everyone at the table can prove about each hand.

A draw or pass proves that the mover held nothing that fitted. It says nothing of tiles drawn later. So the
places in a hand (slots) are ordered by when their tiles arrived, and what is known of one slot is also known of every
older one. Two counts for each suit then hold it all: the oldest `lacks_suit` slots hold no mixed tile of that suit,
and the oldest `lacks_double` slots are not its double.
"""

from typing import Any

from cross_env.engine.compiler.bits import has, low_bits, wide
from cross_env.engine.compiler.jit import compiled
from cross_env.engine.compiler.lanes import bytes_at, put_bytes, where
from cross_env.engine.state import DRAW_NONE, HIGHEST_DOUBLE, HUB, NONE, Record
from cross_env.util.arrays import Array


@compiled
def oldest_slot(state: Record, seat: int, one: int, other: int) -> int:
    """The oldest slot that could hold the tile; every newer one could too."""
    lacks_suit, lacks_double = state.lacks_suit[seat], state.lacks_double[seat]
    mixed = max(wide(lacks_suit[one]), wide(lacks_suit[other]))
    return mixed + (one == other) * (wide(lacks_double[one]) - mixed)  # a branch costs more


@compiled
def oldest_slots(state: Record, seat: int, suit: int) -> Any:
    """`oldest_slot` for all the tiles of a suit, in the lane of their other half."""
    lacks_suit, lacks_double = state.lacks_suit[seat], state.lacks_double[seat]
    others, own = bytes_at(lacks_suit, 0), lacks_suit[suit]
    return where(1 << suit, lacks_double[suit], where(others > own, others, own))


@compiled
def _rule_out(state: Record, seat: int, mixed: int, doubles: int) -> None:
    size = state.hand_sizes[seat]
    lacks_suit, lacks_double = state.lacks_suit[seat], state.lacks_double[seat]
    put_bytes(lacks_suit, 0, where(mixed, size, bytes_at(lacks_suit, 0)))
    put_bytes(lacks_double, 0, where(doubles, size, bytes_at(lacks_double, 0)))


@compiled
def undealt_doubles(rules: Record, state: Record) -> int:
    """Before the first move: the doubles that nobody holds, or the hand would open another way."""
    if rules.opening != HUB and rules.opening != HIGHEST_DOUBLE:
        return 0
    if state.lead_double == state.hub:
        if has(state.hands[state.turn, state.hub], state.hub):
            return 0
        return low_bits(rules.suits) if rules.draw == DRAW_NONE else 1 << state.hub
    higher = low_bits(rules.suits) & ~low_bits(state.lead_double + 1)
    return higher if state.hub == NONE else higher | 1 << state.hub


@compiled
def note_opening(rules: Record, state: Record) -> None:
    for seat in range(rules.players):
        _rule_out(state, seat, 0, undealt_doubles(rules, state))


@compiled
def note_no_fit(state: Record) -> None:
    _rule_out(state, state.turn, state.fitting_mixed, state.fitting_doubles)


@compiled
def _drop_slot(counts: Array, slot: int) -> None:
    lanes = bytes_at(counts, 0)
    put_bytes(counts, 0, where(lanes > slot, lanes - 1, lanes))


@compiled
def _tally(counts: Array, suits: int) -> None:
    lanes = bytes_at(counts, 0)
    put_bytes(counts, 0, where(suits, lanes + 1, lanes))


@compiled
def note_tile(state: Record, against: int, leaving: int) -> int:
    """Take the tile from the oldest slot that admits it, which assumes the least, and return that slot."""
    slot, seat = oldest_slot(state, state.turn, against, leaving), state.turn
    _drop_slot(state.lacks_suit[seat], slot)
    _drop_slot(state.lacks_double[seat], slot)
    _tally(state.passed_over[seat], state.fitting_doubles & ~(1 << against) if state.opened else 0)
    state.left_open[seat, leaving] += 1
    return slot
