"""The kernels that environments call.

Each takes `rules` (1,), `states` (B,) and `logs` (B, max_moves), and works on the games listed in `rows`.
Inputs and outputs have one entry for each listed row.
"""

from cross_env.engine.compiler.bits import wide
from cross_env.engine.compiler.jit import compiled, kernel, subroutine
from cross_env.engine.compiler.memory import copy_game, on_stack
from cross_env.engine.dealing import deal_hand, deal_next, deal_stock
from cross_env.engine.knowledge import note_move, note_turn_end
from cross_env.engine.legal import is_legal
from cross_env.engine.moves import apply_move
from cross_env.engine.observation import write_mask, write_observation
from cross_env.engine.prefetch import prefetch_game, prefetch_log, prefetch_moves, prefetch_row
from cross_env.engine.scoring import points_reward, win_reward
from cross_env.engine.state import NONE, STATE, Record
from cross_env.util.arrays import Array

# Options of `step`, combined with `|`.
SKIP_FORCED = 1
NEXT_HAND = 2  # go on to the next hand of a match
NEXT_EPISODE = 4
POINTS_REWARD = 8

_CHUNK = 16
# Games between fetching and use. A log can be fetched only once its game has arrived.
_AHEAD, _LOGS_AHEAD, _CHECKS_AHEAD = 8, 4, 48


@compiled
def _play(rules: Record, state: Record, log: Array, action: int) -> None:
    """Make a legal move in view of everyone, and write it down."""
    move, first_turns = log[state.moves], state.first_turns
    note_move(rules, state, move, action)
    move.end = apply_move(rules, state, action)
    if first_turns:
        note_turn_end(state, move, first_turns)


@subroutine
def _play_on(rules: Record, state: Record, log: Array, action: int, options: int) -> None:
    while True:
        _play(rules, state, log, action)
        if options & NEXT_HAND and state.over and not state.episode_over:
            deal_next(rules, state)
        if not (options & SKIP_FORCED and state.legal_count == 1):
            return
        action = wide(state.legal[0])


@subroutine
def _reach_first_choice(rules: Record, state: Record, log: Array, options: int) -> None:
    if options & SKIP_FORCED and state.legal_count == 1:
        as_dealt = on_stack(STATE, 1)[0]
        copy_game(as_dealt, state)
        _play_on(rules, state, log, wide(state.legal[0]), options)
        if state.episode_over:  # nobody had a choice: show the first move, so that the episode is not lost
            copy_game(state, as_dealt)


@kernel
def deal(rules: Array, states: Array, rows: Array, same_hand: bool) -> None:
    """Deal from each game's rng: its next hand, or the hand that its match fields describe."""
    for row in rows:
        if same_hand:
            deal_hand(rules[0], states[row])
        else:
            deal_next(rules[0], states[row])


@kernel
def deal_as_stacked(rules: Array, states: Array, row: int) -> bool:
    return deal_stock(rules[0], states[row])


@kernel
def first_illegal(states: Array, rows: Array, actions: Array) -> int:
    for index in range(len(rows)):
        prefetch_moves(states, rows[min(index + _CHECKS_AHEAD, len(rows) - 1)])
        state = states[rows[index]]
        if not is_legal(state, actions[index]) and not state.over:
            return index
    return NONE


@kernel
def hand_rewards(rules: Array, states: Array, seat: int, rewards: Array) -> None:
    for row in range(len(states)):
        rewards[row] = win_reward(rules[0], states[row].winners, seat) if states[row].over else 0


@compiled
def _reward(rules: Record, state: Record, seat: int, options: int) -> float:
    if options & POINTS_REWARD:
        return points_reward(rules, state, seat)
    return win_reward(rules, state.episode_winners, seat)


@kernel
def episode_rewards(rules: Array, states: Array, options: int, rewards: Array) -> None:
    for row in range(len(states)):
        for seat in range(rules[0].players):
            rewards[row, seat] = _reward(rules[0], states[row], seat, options)


@compiled
def _step_rows(
    rules: Record, states: Array, logs: Array, rows: Array, actions: Array, options: int,
    rewards: Array, done: Array, start: int, stop: int,
) -> None:  # fmt: skip
    for index in range(start, stop):
        prefetch_game(states, rows[min(index + _AHEAD, len(rows) - 1)])
        prefetch_log(states, logs, rows[min(index + _LOGS_AHEAD, len(rows) - 1)])
        row = rows[index]
        state = states[row]
        playing = not state.over and actions[index] != NONE
        if playing:
            _play_on(rules, state, logs[row], actions[index], options)
        done[index] = playing and state.episode_over != 0
        for seat in range(rules.players):
            rewards[index, seat] = _reward(rules, state, seat, options) if done[index] else 0.0
        redealt = done[index] and options & NEXT_EPISODE != 0
        if redealt:
            deal_next(rules, state)
        if redealt or actions[index] == NONE:
            _reach_first_choice(rules, state, logs[row], options)


@kernel
def step(
    rules: Array, states: Array, logs: Array, rows: Array, actions: Array, options: int,
    rewards: Array, done: Array,
) -> None:  # fmt: skip
    """Make one legal move in each unfinished game. The action NONE only brings a new deal to its first choice."""
    _step_rows(rules[0], states, logs, rows, actions, options, rewards, done, 0, len(rows))


@compiled
def _observe_rows(
    rules: Record, layout: Record, states: Array, logs: Array, rows: Array, seats: Array,
    observations: Array, masks: Array,
) -> None:  # fmt: skip
    for index in range(len(rows)):
        prefetch_row(observations, index + _AHEAD)
        prefetch_row(masks, index + _AHEAD)
        state = states[rows[index]]
        if seats[index] == NONE:
            seats[index] = state.turn
        write_observation(rules, layout, state, logs[rows[index]], seats[index], observations[index])
        write_mask(state, seats[index], masks[index])


@kernel
def observe(
    rules: Array, layout: Array, states: Array, logs: Array, rows: Array, seats: Array,
    observations: Array, masks: Array,
) -> None:  # fmt: skip
    """What `seats` see. An entry of NONE stands for the mover, and is replaced by that seat."""
    _observe_rows(rules[0], layout[0], states, logs, rows, seats, observations, masks)


@kernel
def step_and_observe(
    rules: Array, layout: Array, states: Array, logs: Array, rows: Array, actions: Array, options: int,
    observations: Array, masks: Array, seats: Array, rewards: Array, done: Array,
) -> None:  # fmt: skip
    """`step`, then `observe` for the movers, a few games at a time so that they are still in the CPU's cache."""
    for index in range(len(rows)):
        seats[index] = NONE
    for start in range(0, len(rows), _CHUNK):
        stop = min(start + _CHUNK, len(rows))
        some = slice(start, stop)
        _step_rows(rules[0], states, logs, rows, actions, options, rewards, done, start, stop)
        _observe_rows(rules[0], layout[0], states, logs, rows[some], seats[some], observations[some], masks[some])
