"""Writing each seat's latest events: a tile laid or a pass, with the draws before it and the table as it then lay.

The log holds only the moves, so the table is laid out again from them. That needs nobody's hand.
"""

import numpy as np

from cross_env.engine.compiler.bits import count, has, wide
from cross_env.engine.compiler.jit import compiled, kernel, subroutine
from cross_env.engine.compiler.memory import copy_game, on_stack
from cross_env.engine.dealing import set_table
from cross_env.engine.legal import demand, open_ends
from cross_env.engine.moves import make_move
from cross_env.engine.scoring import points_for_laying, restore_totals
from cross_env.engine.state import CHAIN, NONE, SEATS, STATE, Record, draw_action, seat_after, split_action, tile_id
from cross_env.rules.encodings import EVENTS
from cross_env.util.arrays import Array

_MOST_EVENTS = SEATS * EVENTS


@compiled
def _before_first_move(rules: Record, then: Record, state: Record) -> None:
    copy_game(then, state)
    restore_totals(rules, then)
    set_table(rules, then)


@kernel
def points_by_move(rules: Array, states: Array, logs: Array, row: int, points: Array) -> None:
    """Fill `points` (moves, players) with what each seat had made in play after each move of a game."""
    then = on_stack(STATE, 1)[0]
    _before_first_move(rules[0], then, states[row])
    for index in range(len(points)):
        then.turn = logs[row, index].seat
        make_move(rules[0], then, wide(logs[row, index].action))
        for seat in range(rules[0].players):
            points[index, seat] = then.points[seat]


@compiled
def _offer(rules: Record, then: Record) -> tuple[int, int]:
    """As `demand`, but nothing is on offer on an empty table."""
    return demand(rules, then, open_ends(rules, then)) if then.opened else (0, 0)


@compiled
def _write_table(rules: Record, layout: Record, then: Record, lacked: int, start: int, out: Array) -> None:
    for end in range(then.end_count):
        out[layout.event_ends + start + then.end_suits[end]] += 1
    mixed, doubles = _offer(rules, then)
    for suit in range(rules.suits):
        out[layout.event_offer + start + suit] = (has(mixed, suit) + has(doubles, suit)) / 2
        out[layout.event_table + start + suit] = count(wide(then.table[suit])) / 4
        out[layout.event_lacked + start + suit] = has(lacked, suit)


@compiled
def _write_scores(rules: Record, then: Record, out: Array, start: int) -> None:
    """The most points that each tile would have made."""
    for place in range(then.end_count if then.opened else rules.suits):
        end, against = (place, wide(then.end_suits[place])) if then.opened else (NONE, place)
        for leaving in range(rules.suits):
            tile = start + tile_id(against, leaving)
            out[tile] = max(out[tile], points_for_laying(rules, then, end, against, leaving) / 20)


@subroutine
def write_events(rules: Record, layout: Record, state: Record, log: Array, seat: int, out: Array) -> None:
    to_come, lacked, kept = on_stack(np.int64, SEATS), on_stack(np.int64, SEATS), on_stack(np.int64, _MOST_EVENTS)
    then, all_to_come, drawn, laid_last = on_stack(STATE, 1)[0], 0, 0, NONE
    _before_first_move(rules, then, state)
    for mover in range(rules.players):
        to_come[mover], lacked[mover], then.hand_sizes[mover] = 0, 0, rules.hand_size
    for index in range(rules.players * EVENTS):
        kept[index] = 0
    for index in range(state.moves):
        is_event = log[index].action != draw_action(rules)
        to_come[log[index].seat] += is_event
        all_to_come += is_event

    for index in range(state.moves):
        mover, action = wide(log[index].seat), wide(log[index].action)
        then.turn, then.chaining = mover, rules.first_turn == CHAIN and laid_last == mover
        lays, first = action < draw_action(rules), (mover - seat) % rules.players * EVENTS
        if action != draw_action(rules):
            to_come[mover] -= 1
            if to_come[mover] < EVENTS:
                event = first + to_come[mover]
                out[layout.event_age + event] = 1 / all_to_come
                out[layout.event_drawn + event] = drawn / 4
                out[layout.event_size + event] = then.hand_sizes[mover] / rules.hand_size
                kept[event] = then.hand_sizes[mover]
                _write_table(rules, layout, then, lacked[seat_after(rules, mover, 1)], event * rules.suits, out)
                if layout.event_scores != NONE:
                    _write_scores(rules, then, out, layout.event_scores + event * rules.tiles)
                if lays:
                    _, against, leaving = split_action(rules, action)
                    out[layout.event_against + event * rules.suits + against] = 1
                    out[layout.event_leaving + event * rules.suits + leaving] = 1
            all_to_come -= 1
        if lays:
            for event in range(first, first + EVENTS):
                kept[event] -= log[index].slot < kept[event]
        else:
            lacked[mover] = _offer(rules, then)[0]
        drawn, laid_last = drawn + 1 if action == draw_action(rules) else 0, mover if lays else NONE
        make_move(rules, then, action)

    for event in range(rules.players * EVENTS):
        size = state.hand_sizes[(seat + event // EVENTS) % rules.players]
        out[layout.event_kept + event] = kept[event] / max(size, 1)
