"""What a move does."""

from cross_env.engine.compiler.bits import has, low_bits, lowest
from cross_env.engine.compiler.jit import compiled
from cross_env.engine.legal import end_of_plane, is_blocked, list_moves, open_ends
from cross_env.engine.scoring import finish_hand, points_for_laying, reaches_target, track_pass, track_tile
from cross_env.engine.state import (
    ANYWHERE,
    CHAIN,
    NONE,
    RELEASE,
    Record,
    draw_action,
    seat_after,
    split_action,
    take_tile,
)


@compiled
def add_ends(state: Record, suit: int, number: int) -> int:
    """Open `number` more ends that show `suit`, and return them as a set."""
    added = low_bits(number) << state.end_count
    for _ in range(number):
        state.end_suits[state.end_count] = suit
        state.end_count += 1
    return added


@compiled
def end_for(rules: Record, state: Record, plane: int, against: int, leaving: int) -> int:
    """The end that a legal tile goes on, or NONE for the first tile."""
    if not state.opened:
        return NONE
    if rules.named_ends:
        return end_of_plane(rules, state, plane)
    showing = 0
    for end in range(state.end_count):
        showing |= (state.end_suits[end] == against) << end
    showing &= open_ends(rules, state)
    waiting = showing & state.locked
    # A double that an arm is waiting for can go nowhere else.
    return lowest(waiting if waiting and against == leaving else showing & ~waiting)


@compiled
def _open(rules: Record, state: Record, high: int, low: int) -> None:
    state.opened = 1
    if rules.hub_sides:
        state.hub = high
        state.owed = add_ends(state, high, rules.hub_sides)
        return
    line = add_ends(state, high, 2)
    state.end_suits[1] = low
    if high == low and rules.counts:
        state.crosswise = line
        if rules.spinner:
            state.hub, state.spinner_sides = high, line


@compiled
def _turn_spinner(state: Record, end: int, suit: int, double: bool) -> None:
    here = 1 << end
    state.bare &= ~here
    if state.spinner_sides & here:
        state.spinner_sides &= ~here
        if not state.spinner_sides:
            state.bare = add_ends(state, state.hub, 2)
    elif double and state.hub == NONE:
        state.hub = suit
        state.spinner_sides = here


@compiled
def _extend(rules: Record, state: Record, end: int, leaving: int, double: bool) -> None:
    here = 1 << end
    state.end_suits[end] = leaving
    state.locked = state.locked | here if rules.unlock and state.owed else state.locked & ~here
    state.owed &= ~here
    if end == state.turn:
        state.marked &= ~here
    if rules.counts:
        state.crosswise = state.crosswise | here if double else state.crosswise & ~here
    if rules.spinner:
        _turn_spinner(state, end, leaving, double)
    if double and state.owing_doubles < rules.owing_doubles:
        state.owing_doubles += 1
        state.owed |= here | add_ends(state, leaving, rules.double_sides - 1)


@compiled
def _drop_dead_debts(rules: Record, state: Record) -> None:
    ends = state.owed
    while ends:
        if state.table[state.end_suits[lowest(ends)]] == low_bits(rules.suits):
            state.owed &= ~(1 << lowest(ends))
        ends &= ends - 1


@compiled
def _lay(rules: Record, state: Record, action: int) -> int:
    seat = state.turn
    plane, against, leaving = split_action(rules, action)
    end = end_for(rules, state, plane, against, leaving)
    state.points[seat] += points_for_laying(rules, state, end, against, leaving)
    if rules.tracks_play:
        track_tile(rules, state, against, leaving)
    for suit, other in ((against, leaving), (leaving, against)):
        state.hands[seat, suit] &= ~(1 << other)
        state.table[suit] |= 1 << other
    state.hand_sizes[seat] -= 1
    if end == NONE:
        _open(rules, state, against, leaving)
    else:
        _extend(rules, state, end, leaving, against == leaving)
    if rules.after_double == ANYWHERE:  # several doubles may be owed, and a tile laid elsewhere can kill one
        if rules.dead_double == RELEASE:
            _drop_dead_debts(rules, state)
        state.free_move = has(state.owed, end)
    elif rules.dead_double == RELEASE and state.table[against] == low_bits(rules.suits):
        state.owed = 0
    return end


@compiled
def make_move(rules: Record, state: Record, action: int) -> int:
    """The part of `apply_move` that needs no hand but the mover's."""
    end, drawing = NONE, action == draw_action(rules)
    if action < draw_action(rules):
        end = _lay(rules, state, action)
    elif drawing:
        take_tile(state, state.turn, state.stock[state.next_draw])
        state.next_draw += 1
    elif rules.trains:
        state.marked |= 1 << state.turn
        state.free_move = 0
    elif rules.tracks_play:
        track_pass(rules, state)
    state.moves += 1
    state.drew = drawing
    return end


@compiled
def may_chain(state: Record, end: int) -> bool:
    """Whether the tile just laid on `end` is one that the mover must follow with another, if they hold one."""
    return has(state.first_turns, state.turn) != 0 and end == state.turn and not state.owed


@compiled
def holds_link(state: Record) -> bool:
    """Whether the mover holds a tile that fits their own train."""
    return state.hands[state.turn, state.end_suits[state.turn]] != 0


@compiled
def move_on(rules: Record, state: Record, end: int, chaining: bool) -> None:
    """After a move that did not end the hand: find who moves next, and how."""
    state.chaining = chaining
    owes_own_double = rules.trains != 0 and end != NONE and has(state.owed, end) != 0
    if not (state.drew or chaining or owes_own_double):
        state.first_turns &= ~(1 << state.turn)
        state.turn = seat_after(rules, state.turn, 1)
    list_moves(rules, state)


@compiled
def ends_hand(rules: Record, state: Record) -> bool:
    """Whether the move just made was the last."""
    return state.hand_sizes[state.turn] == 0 or reaches_target(rules, state) or is_blocked(rules, state)


@compiled
def apply_move(rules: Record, state: Record, action: int) -> int:
    """Make a legal move, and return the end that it went on."""
    end = make_move(rules, state, action)
    if ends_hand(rules, state):
        finish_hand(rules, state)
    else:
        move_on(rules, state, end, rules.first_turn == CHAIN and may_chain(state, end) and holds_link(state))
    return end
