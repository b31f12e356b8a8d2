"""Starting a hand."""

from cross_env.engine.compiler.bits import has
from cross_env.engine.compiler.jit import compiled, subroutine
from cross_env.engine.legal import list_moves
from cross_env.engine.moves import add_ends
from cross_env.engine.rng import random_below, shuffle
from cross_env.engine.state import (
    DRAW_NONE,
    HIGHEST_DOUBLE,
    HUB,
    HUB_SET_ASIDE,
    NONE,
    Record,
    seat_after,
    take_tile,
    tile_id,
)


@compiled
def _hub(rules: Record, state: Record) -> int:
    return rules.hubs[min(state.hand_number, rules.suits - 1)]


@compiled
def _holder(rules: Record, state: Record, suit: int) -> int:
    for seat in range(rules.players):
        if has(state.hands[seat, suit], suit):
            return seat
    return NONE


@compiled
def find_opener(rules: Record, state: Record) -> tuple[int, int]:
    """The seat that moves first, and the double that must open the hand (or NONE)."""
    if rules.opening == HUB and _holder(rules, state, state.hub) != NONE:
        return _holder(rules, state, state.hub), state.hub
    if rules.opening == HIGHEST_DOUBLE or (rules.opening == HUB and rules.draw == DRAW_NONE):
        for suit in range(rules.suits - 1, -1, -1):
            if _holder(rules, state, suit) != NONE:
                return _holder(rules, state, suit), suit
    return state.leader, state.hub


@compiled
def _clear(rules: Record, state: Record) -> None:
    state.moves = state.opened = state.drew = state.owing_doubles = state.end_count = 0
    state.owed = state.locked = state.marked = state.crosswise = state.bare = state.spinner_sides = 0
    state.over = state.blocked = state.winners = state.episode_over = state.episode_winners = 0
    state.lightest = state.bonus = 0
    for suit in range(rules.suits):
        state.table[suit] = 0
    for seat in range(rules.players):
        state.hand_sizes[seat] = state.points[seat] = state.pips[seat] = 0
        for suit in range(rules.suits):
            state.hands[seat, suit] = 0
            state.lacks_suit[seat, suit] = state.lacks_double[seat, suit] = 0
            state.left_open[seat, suit] = state.passed_over[seat, suit] = 0


@subroutine
def deal_stock(rules: Record, state: Record) -> bool:
    """Start a hand from `state.stock` and `state.leader`. False if the rules want it dealt again."""
    _clear(rules, state)
    state.hub = hub = _hub(rules, state)
    state.next_draw = 0
    if rules.opening == HUB_SET_ASIDE:
        state.next_draw = state.opened = 1
        state.table[hub] = 1 << hub
        add_ends(state, hub, rules.named_ends)
    for seat in range(rules.players):
        for _ in range(rules.hand_size):
            take_tile(state, seat, state.stock[state.next_draw])
            state.next_draw += 1
    state.turn, state.lead_double = find_opener(rules, state)
    if rules.opening == HIGHEST_DOUBLE and state.lead_double == NONE:
        return False
    list_moves(rules, state)
    return True


@subroutine
def deal_hand(rules: Record, state: Record) -> None:
    """Shuffle and deal hand `state.hand_number`. Chance picks the leader of the first hand only."""
    state.deal_seed = state.rng[0]
    if state.hand_number == 0:
        state.leader = random_below(state.rng, rules.players)
    set_aside = 1 if rules.opening == HUB_SET_ASIDE else 0
    while True:
        for tile in range(rules.tiles):
            state.stock[tile] = tile
        if set_aside:
            hub_tile = tile_id(_hub(rules, state), _hub(rules, state))
            state.stock[0], state.stock[hub_tile] = hub_tile, 0
        shuffle(state.rng, state.stock, set_aside, rules.tiles)
        if deal_stock(rules, state):
            return


@compiled
def deal_next(rules: Record, state: Record) -> None:
    """Deal the next hand of a match in progress, or else the first hand of a new episode."""
    if state.over and not state.episode_over:
        state.hand_number += 1
        state.leader = seat_after(rules, state.leader, 1)
    else:
        state.hand_number = 0
        for seat in range(rules.players):
            state.totals[seat] = 0
    deal_hand(rules, state)
