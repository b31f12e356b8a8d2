"""Starting a hand."""

from cross_env.engine.compiler.bits import has, low_bits
from cross_env.engine.compiler.jit import compiled, subroutine
from cross_env.engine.knowledge import HEAVIER
from cross_env.engine.legal import list_moves
from cross_env.engine.moves import add_ends
from cross_env.engine.rng import random_below, shuffle
from cross_env.engine.scoring import is_one_side
from cross_env.engine.state import (
    CHAIN,
    DRAW_NONE,
    FIRST_HAND,
    HAND_WINNER,
    HIGHEST_DOUBLE,
    HIGHEST_TILE,
    HUB,
    HUB_SET_ASIDE,
    NONE,
    ROTATE,
    Record,
    hub_tile,
    opening,
    seat_after,
    take_tile,
    tile_id,
)


@compiled
def _hub(rules: Record, state: Record) -> int:
    return rules.hubs[min(state.hand_number, rules.suits - 1)]


@compiled
def _holder(rules: Record, state: Record, high: int, low: int) -> int:
    for seat in range(rules.players):
        if has(state.hands[seat, high], low):
            return seat
    return NONE


@subroutine
def _find_opener(rules: Record, state: Record) -> tuple[int, int]:
    """The seat that moves first, and the tile that must open the hand (or NONE)."""
    rule = opening(rules, state)
    if rule == HUB and _holder(rules, state, state.hub, state.hub) != NONE:
        return _holder(rules, state, state.hub, state.hub), hub_tile(state)
    if rule >= HIGHEST_DOUBLE or (rule == HUB and rules.draw == DRAW_NONE):
        for suit in range(rules.suits - 1, -1, -1):
            if _holder(rules, state, suit, suit) != NONE:
                return _holder(rules, state, suit, suit), tile_id(suit, suit)
    if rule == HIGHEST_TILE:
        for pips in range(2 * rules.suits - 3, 0, -1):
            for high in range(min(pips, rules.suits - 1), pips // 2, -1):
                if _holder(rules, state, high, pips - high) != NONE:
                    return _holder(rules, state, high, pips - high), tile_id(high, pips - high)
    return state.leader, hub_tile(state)


@compiled
def _is_misdeal(rules: Record, state: Record) -> bool:
    return opening(rules, state) == HIGHEST_DOUBLE and state.lead_tile == NONE


@compiled
def opens(rules: Record, state: Record) -> bool:
    """Whether these hands give the first move to the seat whose turn it is. It also finds the tile that must open."""
    opener, state.lead_tile = _find_opener(rules, state)
    return opener == state.turn and not _is_misdeal(rules, state)


@compiled
def _clear(rules: Record, state: Record) -> None:
    state.moves = state.opened = state.drew = state.owing_doubles = state.end_count = 0
    state.owed = state.locked = state.marked = state.crosswise = state.bare = state.spinner_sides = 0
    state.over = state.blocked = state.winners = state.episode_over = state.episode_winners = 0
    state.lightest = state.bonus = state.chaining = state.free_move = 0
    state.laid = state.opener = state.last_layer = state.last_tile = state.passes = 0
    state.finish = NONE
    state.first_turns = low_bits(rules.players) if rules.first_turn == CHAIN else 0
    for suit in range(rules.suits):
        state.table[suit] = 0
    for seat in range(rules.players):
        state.hand_sizes[seat] = state.points[seat] = state.pips[seat] = state.lacks_double[seat, HEAVIER] = 0
        for suit in range(rules.suits):
            state.hands[seat, suit] = 0
            state.lacks_suit[seat, suit] = state.lacks_double[seat, suit] = 0
            state.left_open[seat, suit] = state.passed_over[seat, suit] = 0


@compiled
def set_table(rules: Record, state: Record) -> None:
    """The present hand before any tile is dealt."""
    _clear(rules, state)
    state.hub = hub = _hub(rules, state)
    state.next_draw = 0
    if opening(rules, state) == HUB_SET_ASIDE:
        state.next_draw = state.opened = 1
        state.table[hub] = 1 << hub
        add_ends(state, hub, rules.named_ends)


@subroutine
def deal_stock(rules: Record, state: Record) -> bool:
    """Start a hand from `state.stock` and `state.leader`. False if the rules want it dealt again."""
    set_table(rules, state)
    for seat in range(rules.players):
        for _ in range(rules.hand_size):
            take_tile(state, seat, state.stock[state.next_draw])
            state.next_draw += 1
    state.turn, state.lead_tile = _find_opener(rules, state)
    if _is_misdeal(rules, state):
        return False
    if rules.opening_hands == FIRST_HAND and state.hand_number == 0:
        state.leader = state.turn  # the lead moves on from here
    list_moves(rules, state)
    return True


@subroutine
def deal_hand(rules: Record, state: Record) -> None:
    """Shuffle and deal hand `state.hand_number`. Chance picks the leader of the first hand only."""
    state.deal_seed = state.rng[0]
    if state.hand_number == 0:
        state.leader = random_below(state.rng, rules.players)
    set_aside = 1 if opening(rules, state) == HUB_SET_ASIDE else 0
    while True:
        for tile in range(rules.tiles):
            state.stock[tile] = tile
        if set_aside:
            hub = tile_id(_hub(rules, state), _hub(rules, state))
            state.stock[0], state.stock[hub] = hub, 0
        shuffle(state.rng, state.stock, set_aside, rules.tiles)
        if deal_stock(rules, state):
            return


@compiled
def _next_leader(rules: Record, state: Record) -> int:
    if rules.next_leader != ROTATE and not state.blocked:
        return state.turn
    if rules.next_leader != HAND_WINNER:
        return seat_after(rules, state.leader, 1)
    if not is_one_side(rules, state.winners):
        return seat_after(rules, state.opener, 1)
    leader = NONE
    for steps in range(rules.players):
        seat = seat_after(rules, state.last_layer, steps)
        if has(state.winners, seat) and (leader == NONE or state.pips[seat] < state.pips[leader]):
            leader = seat
    return leader


@compiled
def deal_next(rules: Record, state: Record) -> None:
    """Deal the next hand of a match in progress, or else the first hand of a new episode."""
    if state.over and not state.episode_over:
        state.hand_number += 1
        state.leader = _next_leader(rules, state)
    else:
        state.hand_number = 0
        for seat in range(rules.players):
            state.totals[seat] = 0
    deal_hand(rules, state)
