"""What everyone at the table can prove about each hand.

A draw or pass proves that the mover held nothing that fitted. It says nothing of tiles drawn later. So the
places in a hand (slots) are ordered by when their tiles arrived, and what is known of one slot is also known of every
older one. Two counts for each suit then hold it all: the oldest `lacks_suit` slots hold no mixed tile of that suit,
and the oldest `lacks_double` slots are not its double. Where a mixed tile led as the heaviest dealt, one more count
says how many slots hold nothing heavier.
"""

from typing import Any

from cross_env.engine.compiler.bits import has, low_bits, wide
from cross_env.engine.compiler.jit import compiled
from cross_env.engine.compiler.lanes import bytes_at, put_bytes, where
from cross_env.engine.state import (
    DRAW_NONE,
    HIGH,
    HIGHEST_DOUBLE,
    HUB,
    LOW,
    NONE,
    SUITS,
    Record,
    draw_action,
    hub_tile,
    opening,
    split_action,
    tile_id,
)
from cross_env.util.arrays import Array

HEAVIER = SUITS  # the spare lane of `lacks_double` that holds that count


@compiled
def heavier_than_lead(state: Record, high: int) -> int:
    """The low halves that, with `high`, make a tile that outranks the lead."""
    lead = state.lead_tile
    least = HIGH[lead] + LOW[lead] - high + (high <= HIGH[lead])
    return low_bits(high + 1) & ~low_bits(max(least, 0))


@compiled
def oldest_slot(state: Record, seat: int, one: int, other: int) -> int:
    """The oldest slot that could hold the tile; every newer one could too."""
    lacks_suit, lacks_double = state.lacks_suit[seat], state.lacks_double[seat]
    mixed = max(wide(lacks_suit[one]), wide(lacks_suit[other]))
    slot = mixed + (one == other) * (wide(lacks_double[one]) - mixed)  # a branch costs more
    if lacks_double[HEAVIER] and has(heavier_than_lead(state, max(one, other)), min(one, other)):
        return max(slot, wide(lacks_double[HEAVIER]))
    return slot


@compiled
def oldest_slots(state: Record, seat: int, suit: int) -> Any:
    """`oldest_slot` for the tiles whose high half is `suit`, in the lane of their low half."""
    lacks_suit, lacks_double = state.lacks_suit[seat], state.lacks_double[seat]
    others, own = bytes_at(lacks_suit, 0), lacks_suit[suit]
    slots = where(1 << suit, lacks_double[suit], where(others > own, others, own))
    if lacks_double[HEAVIER]:
        return where(heavier_than_lead(state, suit) & (slots <= lacks_double[HEAVIER]), lacks_double[HEAVIER], slots)
    return slots


@compiled
def _rule_out(state: Record, seat: int, mixed: int, doubles: int) -> None:
    size = state.hand_sizes[seat]
    lacks_suit, lacks_double = state.lacks_suit[seat], state.lacks_double[seat]
    put_bytes(lacks_suit, 0, where(mixed, size, bytes_at(lacks_suit, 0)))
    put_bytes(lacks_double, 0, where(doubles, size, bytes_at(lacks_double, 0)))


@compiled
def undealt_doubles(rules: Record, state: Record) -> int:
    """Before the first move: the doubles that nobody holds, or the hand would open another way; and HEAVIER too."""
    if opening(rules, state) != HUB and opening(rules, state) < HIGHEST_DOUBLE:
        return 0
    if state.lead_tile == hub_tile(state):
        if has(state.hands[state.turn, state.hub], state.hub):
            return 0
        return low_bits(rules.suits) if rules.draw == DRAW_NONE else 1 << state.hub
    if HIGH[state.lead_tile] != LOW[state.lead_tile]:
        return low_bits(rules.suits) | 1 << HEAVIER
    higher = low_bits(rules.suits) & ~low_bits(HIGH[state.lead_tile] + 1)
    return higher if state.hub == NONE else higher | 1 << state.hub


@compiled
def note_opening(rules: Record, state: Record) -> None:
    for seat in range(rules.players):
        _rule_out(state, seat, 0, undealt_doubles(rules, state))


@compiled
def _drop_slot(counts: Array, slot: int) -> None:
    lanes = bytes_at(counts, 0)
    put_bytes(counts, 0, where(lanes > slot, lanes - 1, lanes))


@compiled
def _tally(counts: Array, suits: int) -> None:
    lanes = bytes_at(counts, 0)
    put_bytes(counts, 0, where(suits, lanes + 1, lanes))


@compiled
def take_slot(state: Record, seat: int, one: int, other: int) -> int:
    """Account for a tile by the oldest slot that admits it, which assumes the least, and return that slot."""
    slot = oldest_slot(state, seat, one, other)
    _drop_slot(state.lacks_suit[seat], slot)
    _drop_slot(state.lacks_double[seat], slot)
    return slot


@compiled
def note_move(rules: Record, state: Record, move: Record, action: int) -> None:
    """Just before a move: note what it proves, and write all of `move` but its end."""
    if state.moves == 0:
        note_opening(rules, state)
    seat = state.turn
    move.seat, move.action, move.tile, move.slot = seat, action, NONE, NONE
    if action < draw_action(rules):
        _, against, leaving = split_action(rules, action)
        move.tile, move.slot = tile_id(against, leaving), take_slot(state, seat, against, leaving)
        _tally(state.passed_over[seat], state.fitting_doubles & ~(1 << against) if state.opened else 0)
        state.left_open[seat, leaving] += 1
    else:
        _rule_out(state, seat, state.fitting_mixed, state.fitting_doubles)
        if action == draw_action(rules):
            move.tile = state.stock[state.next_draw]


@compiled
def note_turn_end(state: Record, move: Record, first_turns_before: int) -> None:
    """Just after a move: a first turn that ends on the mover's own train shows that no tile of theirs fits there."""
    if state.first_turns != first_turns_before and move.end == move.seat:
        suit = 1 << wide(state.end_suits[move.end])
        _rule_out(state, wide(move.seat), suit, suit)
