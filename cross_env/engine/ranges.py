"""Two-player games in which each seat has a range of possible hands, for walking a game's whole public tree.

Here a hand is one integer with a bit for each tile id. A seat's place in the state holds every tile that it may have,
so the usual rules offer each move that any of its hands could make, and block the game once all of them are stuck.
"""

from cross_env.engine.compiler.bits import lowest, wide
from cross_env.engine.compiler.jit import compiled, kernel, subroutine
from cross_env.engine.compiler.memory import copy_game, on_stack
from cross_env.engine.dealing import opens
from cross_env.engine.knowledge import note_move, note_turn_end
from cross_env.engine.legal import draw_or_pass, drawable, list_moves
from cross_env.engine.moves import apply_move, ends_hand, holds_link, make_move, may_chain, move_on
from cross_env.engine.scoring import finish_hand, points_reward, win_reward
from cross_env.engine.state import STATE, Record, draw_action, erase_hands, split_action, take_tile, tile_id
from cross_env.util.arrays import Array


@subroutine
def _hold(rules: Record, state: Record, hands: Array) -> None:
    """Replace both seats' tiles, and leave the number that each is known to hold."""
    erase_hands(rules, state, 0b11)
    for seat in range(2):
        tiles, size = hands[seat], state.hand_sizes[seat]
        while tiles:
            take_tile(state, seat, lowest(tiles))
            tiles &= tiles - 1
        state.hand_sizes[seat] = size


@kernel
def hold(rules: Array, states: Array, hands: Array) -> None:
    for row in range(len(states)):
        state = states[row]
        _hold(rules[0], state, hands[row])
        state.over = state.moves == 0 and not opens(rules[0], state)
        list_moves(rules[0], state)


@kernel
def list_branches(rules: Array, states: Array, branches: Array) -> int:
    """Write each branch's row, action, tile laid, and the tiles that it proves the mover to lack; count them."""
    found = 0
    for row in range(len(states)):
        state, fitting = states[row], 0
        if state.over:
            continue
        for index in range(state.legal_count):
            action = wide(state.legal[index])
            if action < draw_action(rules[0]):
                _, against, leaving = split_action(rules[0], action)
                tile = 1 << tile_id(against, leaving)
                branches[found, 0], branches[found, 1], branches[found, 2], branches[found, 3] = row, action, tile, 0
                fitting |= tile
                found += 1
        action = draw_or_pass(rules[0], state)
        branches[found, 0], branches[found, 1], branches[found, 2], branches[found, 3] = row, action, 0, fitting
        found += 1
    return found


@compiled
def _is_settled(rules: Record, state: Record) -> bool:
    """With one tile each and none to draw, no choice is left that matters. Most of a tree lies past that point."""
    last_tiles = state.hand_sizes[0] == 1 and state.hand_sizes[1] == 1
    return last_tiles and not drawable(rules, state) and not rules.counts


@kernel
def advance(rules: Array, states: Array, logs: Array, actions: Array, hands: Array) -> None:
    """Make a move in each game, after which the seats may hold `hands`. A game is over once they decide its result."""
    for row in range(len(states)):
        state = states[row]
        move, first_turns = logs[row, state.moves], state.first_turns
        note_move(rules[0], state, move, actions[row])
        move.end = end = make_move(rules[0], state, actions[row])
        _hold(rules[0], state, hands[row])
        state.over, state.chaining = ends_hand(rules[0], state), 0
        if not state.over:
            move_on(rules[0], state, end, may_chain(state, end) and holds_link(state))
            note_turn_end(state, move, first_turns)
            state.over = _is_settled(rules[0], state)


@kernel
def score(rules: Array, states: Array, rows: Array, hands: Array, rewards: Array) -> None:
    """Seat 0's `win` and `points` rewards in each listed game, which `advance` left over, if `hands` were held."""
    state = on_stack(STATE, 1)[0]
    for index in range(len(rows)):
        copy_game(state, states[rows[index]])
        _hold(rules[0], state, hands[index])
        state.over = 0
        if ends_hand(rules[0], state):
            finish_hand(rules[0], state)
        else:
            list_moves(rules[0], state)
        while not state.over:
            apply_move(rules[0], state, wide(state.legal[0]))
        rewards[index, 0] = win_reward(rules[0], state.winners, 0)
        rewards[index, 1] = points_reward(rules[0], state, 0)


@kernel
def select(hands: Array, starts: Array, ranges: Array, held: Array, lacked: Array, most: int, matches: Array) -> int:
    """Write the query and the hand of each match, and count them: see `GameArray.select`."""
    found = 0
    for query in range(len(ranges)):
        enough, named = found + most, held[query] | lacked[query]
        for place in range(starts[ranges[query]], starts[ranges[query] + 1]):
            matches[0, found], matches[1, found] = query, place  # a branch costs more
            found += hands[place] & named == held[query]
            if found == enough:
                break
    return found
