"""What everyone at the table can prove about each hand.

A draw or pass shows that the mover held nothing that fitted, but only of the tiles held then. So a hand is a
row of slots, oldest first, and all that is known fits in two counts for each suit: `lacks_suit` oldest slots
hold no mixed tile of it, and `lacks_double` oldest slots are not its double.
"""

from cross_env.engine.bits import first, has, lowest, unsigned
from cross_env.engine.jit import compiled
from cross_env.engine.state import DRAW_NONE, HIGHEST_DOUBLE, HUB, NONE, Record


@compiled
def oldest_slot(state: Record, seat: int, one: int, other: int) -> int:
    """The oldest slot that could hold the tile; every newer one could too."""
    mixed = max(state.lacks_suit[seat, unsigned(one)], state.lacks_suit[seat, unsigned(other)])
    return mixed + (one == other) * (state.lacks_double[seat, unsigned(one)] - mixed)  # a branch costs more


@compiled
def _rule_out(state: Record, seat: int, mixed: int, doubles: int) -> None:
    while mixed:
        state.lacks_suit[seat, lowest(mixed)] = state.hand_sizes[seat]
        mixed &= mixed - 1
    while doubles:
        state.lacks_double[seat, lowest(doubles)] = state.hand_sizes[seat]
        doubles &= doubles - 1


@compiled
def undealt_doubles(rules: Record, state: Record) -> int:
    """Before the first move: the doubles that nobody holds, or the hand would open another way."""
    if rules.opening != HUB and rules.opening != HIGHEST_DOUBLE:
        return 0
    if state.lead_double == state.hub:
        if has(state.hands[state.turn, state.hub], state.hub):
            return 0
        return first(rules.suits) if rules.draw == DRAW_NONE else 1 << state.hub
    higher = first(rules.suits) & ~first(state.lead_double + 1)
    return higher if state.hub == NONE else higher | 1 << state.hub


@compiled
def note_opening(rules: Record, state: Record) -> None:
    for seat in range(rules.players):
        _rule_out(state, seat, 0, undealt_doubles(rules, state))


@compiled
def note_no_fit(state: Record) -> None:
    _rule_out(state, state.turn, state.fitting_mixed, state.fitting_doubles)


@compiled
def note_tile(rules: Record, state: Record, against: int, leaving: int) -> int:
    """Take the tile from the oldest slot that admits it, which assumes the least, and return that slot."""
    seat = state.turn
    slot = oldest_slot(state, seat, against, leaving)
    ignored = state.fitting_doubles & ~(1 << against) if state.opened else 0
    for suit in range(rules.suits):
        state.lacks_suit[seat, suit] -= state.lacks_suit[seat, suit] > slot
        state.lacks_double[seat, suit] -= state.lacks_double[seat, suit] > slot
        state.passed_over[seat, suit] += (ignored >> suit) & 1
    state.left_open[seat, leaving] += 1
    return slot
