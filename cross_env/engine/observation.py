"""Writing a seat's observation. `cross_env.encodings` says what each field means and where it starts."""

import numpy as np

from cross_env.engine.bits import has
from cross_env.engine.jit import compiled
from cross_env.engine.knowledge import oldest_slot
from cross_env.engine.legal import drawable
from cross_env.engine.state import NONE, Array, Record, draw_action, integers, seat_after

# Where each field starts in an observation, or NONE if the encoding leaves it out.
LAYOUT = np.dtype(
    integers(
        "hand table ends owed hub locked second_hub end_suits end_flags left_open passed_over hand_sizes "
        "to_move boneyard opened drew points totals hand_number held lacks_suit lacks_double history "
        "other_hands draw_order seat"
    )
)

QUARTER = np.float32(0.25)


@compiled
def _write_tiles(rules: Record, rows: Array, out: Array) -> None:
    tile = 0
    for high in range(rules.suits):
        row = rows[high]
        for low in range(high + 1):
            out[tile] = (row >> low) & 1
            tile += 1


@compiled
def _write_ends(layout: Record, state: Record, out: Array) -> None:
    for end in range(state.end_count):
        suit = state.end_suits[end]
        out[layout.ends + suit] += 1
        out[layout.owed + suit] += QUARTER * has(state.owed, end)
        if has(state.locked, end):
            out[layout.locked + suit] = 1
    if state.hub != NONE:
        out[layout.hub + state.hub] = 1
    if layout.second_hub != NONE:
        out[layout.second_hub] = state.owing_doubles


@compiled
def _write_named_ends(rules: Record, layout: Record, state: Record, seat: int, out: Array) -> None:
    for place in range(state.end_count):
        end = seat_after(rules, seat, place) if rules.trains and place < rules.players else place
        out[layout.end_suits + place * rules.suits + state.end_suits[end]] = 1
        flags = (state.marked, state.owed, state.crosswise, state.bare, state.spinner_sides)
        for index in range(len(flags)):
            out[layout.end_flags + place * len(flags) + index] = has(flags[index], end)


@compiled
def _write_seat(rules: Record, layout: Record, state: Record, seat: int, place: int, out: Array) -> None:
    """What everyone knows of `seat`, which is `place` turns after the observer."""
    offset = place * rules.suits
    for suit in range(rules.suits):
        out[layout.left_open + offset + suit] = QUARTER * np.float32(state.left_open[seat, suit])
        out[layout.passed_over + offset + suit] = QUARTER * np.float32(state.passed_over[seat, suit])
    out[layout.hand_sizes + place] = state.hand_sizes[seat] / rules.hand_size
    out[layout.to_move + place] = seat == state.turn and not state.over
    if layout.points != NONE:
        out[layout.points + place] = state.points[seat] / 50
    if layout.totals != NONE:
        out[layout.totals + place] = state.totals[seat] / (100 if rules.target == NONE else rules.target)
    if layout.held != NONE:
        per_tile = 1 / max(state.hand_sizes[seat], 1)
        for suit in range(rules.suits):
            out[layout.lacks_suit + offset + suit] = state.lacks_suit[seat, suit] * per_tile
            out[layout.lacks_double + offset + suit] = state.lacks_double[seat, suit] * per_tile


@compiled
def _write_held(rules: Record, state: Record, observer: int, seat: int, out: Array, by_slot: Array) -> None:
    """The chance that `seat` holds each tile, if its slots are filled oldest first from the unseen tiles."""
    size = state.hand_sizes[seat]
    for slot in range(size + 1):
        by_slot[slot] = 0
    tile = 0
    for high in range(rules.suits):
        seen = state.table[high] | state.hands[observer, high]
        for low in range(high + 1):
            # A seen tile goes past the last slot, with those that are ruled out.
            slot = max(oldest_slot(state, seat, high, low), size * has(seen, low))
            by_slot[slot] += 1
            out[tile] = slot
            tile += 1

    admitted, escapes = rules.tiles - by_slot[size], 1.0
    by_slot[size] = 0
    for slot in range(size - 1, -1, -1):
        escapes *= 1 - 1 / (admitted - slot)
        admitted -= by_slot[slot]
        by_slot[slot] = 1 - escapes
    for tile in range(rules.tiles):
        out[tile] = by_slot[int(out[tile])]


@compiled
def _write_history(rules: Record, state: Record, log: Array, seat: int, out: Array) -> None:
    for index in range(state.moves):
        move = log[index]
        place = (move.seat - seat) % rules.players
        own_draw = place == 0 and move.action == draw_action(rules)
        code = rules.num_actions + move.tile if own_draw else move.action
        out[index] = 1 + place * (rules.num_actions + rules.tiles) + code


@compiled
def _write_hidden(rules: Record, layout: Record, state: Record, seat: int, out: Array) -> None:
    for place in range(1, rules.players):
        start = layout.other_hands + (place - 1) * rules.tiles
        _write_tiles(rules, state.hands[seat_after(rules, seat, place)], out[start:])
    if layout.draw_order != NONE:
        out[layout.seat + seat] = 1
        for index in range(state.next_draw, rules.tiles):
            out[layout.draw_order + state.stock[index]] = 1 - (index - state.next_draw) / rules.tiles


@compiled
def write_observation(
    rules: Record, layout: Record, state: Record, log: Array, seat: int, out: Array, scratch: Array
) -> None:
    for index in range(len(out)):
        out[index] = 0
    _write_tiles(rules, state.hands[seat], out[layout.hand :])
    _write_tiles(rules, state.table, out[layout.table :])
    _write_ends(layout, state, out)
    if rules.named_ends:
        _write_named_ends(rules, layout, state, seat, out)
    out[layout.boneyard] = drawable(rules, state) / rules.tiles
    out[layout.opened] = state.opened
    out[layout.drew] = state.drew
    if layout.hand_number != NONE:
        out[layout.hand_number] = state.hand_number / (rules.suits - 1)
    for place in range(rules.players):
        other = seat_after(rules, seat, place)
        _write_seat(rules, layout, state, other, place, out)
        if place > 0 and layout.held != NONE:
            _write_held(rules, state, seat, other, out[layout.held + (place - 1) * rules.tiles :], scratch)
    if layout.history != NONE:
        _write_history(rules, state, log, seat, out[layout.history :])
    if layout.other_hands != NONE:
        _write_hidden(rules, layout, state, seat, out)


@compiled
def write_mask(state: Record, seat: int, out: Array) -> None:
    for action in range(len(out)):
        out[action] = 0
    if seat == state.turn:
        for index in range(state.legal_count):
            out[state.legal[index]] = 1
