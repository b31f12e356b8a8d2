"""Which moves are open to the mover."""

from cross_env.engine.compiler.bits import count, has, low_bits, lowest
from cross_env.engine.compiler.jit import compiled
from cross_env.engine.state import (
    ANY_TILE,
    DRAW_NONE,
    DRAW_UNTIL,
    HIGH,
    HUB,
    LOW,
    NONE,
    UNLOCK_ALL,
    UNROLLED,
    Record,
    draw_action,
    opening,
    seat_after,
)


@compiled
def drawable(rules: Record, state: Record) -> int:
    if rules.draw == DRAW_NONE:
        return 0
    return max(rules.tiles - rules.reserve - state.next_draw, 0)


@compiled
def _is_bound(state: Record) -> bool:
    """Whether the next tile must pay a debt."""
    return state.owed != 0 and not state.free_move


@compiled
def open_ends(rules: Record, state: Record) -> int:
    if _is_bound(state):
        return state.owed
    if rules.trains:
        return 1 << state.turn | (0 if state.chaining else state.marked | 1 << rules.players)
    return low_bits(state.end_count)


@compiled
def demand(rules: Record, state: Record, ends: int) -> tuple[int, int]:
    """What fits on `ends`: the suits whose mixed tiles do, and the suits whose double does."""
    if not state.opened:
        if state.lead_tile == NONE:
            return low_bits(rules.suits) if opening(rules, state) == ANY_TILE else 0, low_bits(rules.suits)
        suit = HIGH[state.lead_tile]
        return (suit != LOW[state.lead_tile]) << suit, 1 << suit
    mixed = doubles = 0
    while ends:
        end = lowest(ends)
        ends &= ends - 1
        suit = state.end_suits[end]
        doubles |= 1 << suit
        mixed |= has(~state.locked, end) << suit
    if rules.unlock == UNLOCK_ALL and state.locked and not state.owed:
        mixed = 0
    return mixed, doubles


@compiled
def _fitting(state: Record, seat: int, suit: int, mixed: int) -> int:
    """The seat's tiles that fit on `suit`, given that its double does."""
    return state.hands[seat, suit] & (-has(mixed, suit) | 1 << suit)


@compiled
def is_blocked(rules: Record, state: Record) -> bool:
    if drawable(rules, state):
        return False
    mixed, suits = demand(rules, state, state.owed if _is_bound(state) else low_bits(state.end_count))
    while suits:
        for seat in range(rules.players):
            if _fitting(state, seat, lowest(suits), mixed):
                return False
        suits &= suits - 1
    return True


@compiled
def end_of_plane(rules: Record, state: Record, plane: int) -> int:
    """Trains are counted from the mover's own; in All Fives, plane 0 is the lead."""
    if not rules.trains:
        return plane - 1
    return plane if plane == rules.players else seat_after(rules, state.turn, plane)


@compiled
def _offer(state: Record, first_action: int, actions: int) -> None:
    """List a set of actions, counted from `first_action`."""
    start = state.legal_count
    state.legal_count += count(actions)
    # The first few are written whether they count or not: a loop of unforeseeable length costs more.
    for index in range(UNROLLED):
        state.legal[start + index] = first_action + lowest(actions)
        actions &= actions - 1
    index = start + UNROLLED
    while actions:
        state.legal[index] = first_action + lowest(actions)
        actions &= actions - 1
        index += 1


@compiled
def _offer_named_ends(rules: Record, state: Record) -> None:
    ends = open_ends(rules, state)
    for plane in range(1 - rules.trains, 1 - rules.trains + rules.named_ends):
        end = end_of_plane(rules, state, plane)
        if has(ends, end):
            suit = state.end_suits[end]
            _offer(state, (plane * rules.suits + suit) * rules.suits, state.hands[state.turn, suit])


@compiled
def _offer_suits(rules: Record, state: Record) -> None:
    """Gathers as many suits as one integer holds before it lists them: all of them, up to double-6."""
    suits, first_action, actions = state.fitting_doubles, 0, 0
    while suits:
        suit = lowest(suits)
        suits &= suits - 1
        if (suit + 1) * rules.suits - first_action > 63:
            _offer(state, first_action, actions)
            first_action, actions = suit * rules.suits, 0
        tiles = _fitting(state, state.turn, suit, state.fitting_mixed)
        if not state.opened:  # the first tile of a hand is written high-low
            tiles &= low_bits(suit + 1) if state.lead_tile == NONE else 1 << LOW[state.lead_tile]
        actions |= tiles << suit * rules.suits - first_action
    _offer(state, first_action, actions)


@compiled
def draw_or_pass(rules: Record, state: Record) -> int:
    """The action of a mover who can lay nothing."""
    seeking_hub = not state.opened and opening(rules, state) == HUB
    may_go_on = rules.draw == DRAW_UNTIL and not seeking_hub
    return draw_action(rules) + (0 if drawable(rules, state) > 0 and (may_go_on or not state.drew) else 1)


@compiled
def list_moves(rules: Record, state: Record) -> None:
    """Fill `state.legal`, in rising order of action id."""
    state.legal_count = 0
    state.fitting_mixed, state.fitting_doubles = demand(rules, state, open_ends(rules, state))
    if rules.named_ends and state.opened:
        _offer_named_ends(rules, state)
    else:
        _offer_suits(rules, state)
    if state.legal_count == 0:
        state.legal[0] = draw_or_pass(rules, state)
        state.legal_count = 1


@compiled
def is_legal(state: Record, action: int) -> bool:
    found = False
    for index in range(state.legal_count):
        found |= state.legal[index] == action
    return found
