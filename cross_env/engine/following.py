"""Following a hand from one seat, without the tiles that the others hold.

The `hidden` seats have empty hands of the right size. Each is lent a tile for just the move that lays it, so the usual
rules judge that move, and `knowledge` gathers what it proves. `judge` then asks whether any deal fits it all.
"""

import numpy as np

from cross_env.engine.compiler.bits import has
from cross_env.engine.compiler.jit import compiled, kernel, subroutine
from cross_env.engine.compiler.memory import copy_game, on_stack
from cross_env.engine.dealing import opens
from cross_env.engine.knowledge import note_move, note_opening, note_turn_end, oldest_slot, take_slot
from cross_env.engine.legal import list_moves
from cross_env.engine.moves import ends_hand, holds_link, make_move, may_chain, move_on
from cross_env.engine.sampling import MATCHING, fill_slots, set_up_matching, still_in_play
from cross_env.engine.scoring import finish_hand, reaches_target
from cross_env.engine.state import HIGH, LOW, NONE, STATE, Record, erase_hands, take_tile
from cross_env.util.arrays import Array

POSSIBLE, WRONG_OPENER, RULED_OUT, NO_DEAL, ENDED = range(5)  # what `offer` and `judge` find


@compiled
def _lend(state: Record, seat: int, tile: int) -> bool:
    """Put a name to one of the seat's tiles, unless it is known not to hold that one."""
    if oldest_slot(state, seat, HIGH[tile], LOW[tile]) >= state.hand_sizes[seat]:
        return False
    take_tile(state, seat, tile)
    state.hand_sizes[seat] -= 1
    return True


@kernel
def offer(rules: Array, states: Array, hidden: int, tile: int) -> int:
    """List the mover's moves. A hidden mover is taken to hold `tile`, or nothing that fits if that is NONE."""
    state = states[0]
    erase_hands(rules[0], state, hidden)
    if has(hidden, state.turn) and tile != NONE and not _lend(state, state.turn, tile):
        return RULED_OUT
    if state.moves == 0 and not opens(rules[0], state):
        return WRONG_OPENER
    list_moves(rules[0], state)
    return POSSIBLE


@kernel
def follow(rules: Array, states: Array, logs: Array, hidden: int, action: int, drawn: int, chain_goes_on: bool) -> None:
    """Make a move that `offer` listed. Only with no seat hidden can it end the hand."""
    state = states[0]
    seat, move, first_turns = state.turn, logs[0, state.moves], state.first_turns
    if drawn != NONE:
        state.stock[state.next_draw] = drawn
    note_move(rules[0], state, move, action)
    move.end = end = make_move(rules[0], state, action)
    erase_hands(rules[0], state, hidden)
    if not hidden and ends_hand(rules[0], state):
        finish_hand(rules[0], state)
    elif state.hand_sizes[seat] > 0 and not reaches_target(rules[0], state):
        linked = chain_goes_on if has(hidden, seat) else holds_link(state)
        move_on(rules[0], state, end, may_chain(state, end) and linked)
        note_turn_end(state, move, first_turns)


@subroutine
def _can_be_dealt(rules: Record, view: Record, seat: int) -> bool:
    matching, rng = on_stack(MATCHING, 1)[0], on_stack(np.uint64, 1)
    rng[0] = 0
    set_up_matching(rules, view, seat, matching)
    return fill_slots(matching, rng)


@subroutine
def _can_go_on(rules: Record, view: Record, seat: int, holder: int, tile: int) -> bool:
    """Whether `tile` in the hand of `holder` (or no such tile) keeps the hand in play, in some deal that fits."""
    trial = on_stack(STATE, 1)[0]
    copy_game(trial, view)
    if tile != NONE:
        if not _lend(trial, holder, tile):
            return False
        take_slot(trial, holder, HIGH[tile], LOW[tile])
        trial.hand_sizes[holder] -= 1
    if not still_in_play(rules, trial):
        return False
    if trial.moves == 0:
        note_opening(rules, trial)
    return _can_be_dealt(rules, trial, seat)


@kernel
def judge(rules: Array, views: Array, seat: int) -> int:
    """Whether some deal fits the first view, which is what the sampler takes for granted."""
    view = views[0]
    if not _can_be_dealt(rules[0], view, seat):
        return NO_DEAL
    if view.hand_sizes[view.turn] == 0 or reaches_target(rules[0], view):
        return ENDED
    if _can_go_on(rules[0], view, seat, seat, NONE):
        return POSSIBLE
    # One tile in the right hand is all that it takes to open, to carry on a chain or to avert a block.
    for tile in range(rules[0].tiles):
        if not has(view.table[HIGH[tile]] | view.hands[seat, HIGH[tile]], LOW[tile]):
            for holder in range(rules[0].players):
                if holder != seat and _can_go_on(rules[0], view, seat, holder, tile):
                    return POSSIBLE
    return ENDED if view.moves > 0 and not view.chaining else NO_DEAL
