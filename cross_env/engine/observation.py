"""Writing a seat's observation. `cross_env.rules.encodings` says what each field means and where it starts."""

from functools import lru_cache

import numpy as np

from cross_env.engine.compiler.bits import count, has, low_bits, wide
from cross_env.engine.compiler.jit import compiled
from cross_env.engine.compiler.lanes import (
    BYTE_LANES,
    FLOAT_LANES,
    bytes_at,
    floats_at,
    ones_at,
    put_bytes,
    put_floats,
    where,
)
from cross_env.engine.compiler.memory import on_stack
from cross_env.engine.events import write_events
from cross_env.engine.knowledge import oldest_slots
from cross_env.engine.legal import drawable
from cross_env.engine.state import NONE, TILES, Record, draw_action, integers, seat_after
from cross_env.rules.encodings import Encoding
from cross_env.util.arrays import Array

# Where each field starts in an observation, or NONE if the encoding leaves it out.
LAYOUT = np.dtype(
    integers(
        "hand table ends owed hub locked second_hub end_suits end_flags left_open passed_over hand_sizes "
        "to_move boneyard opened drew points totals hand_number first_turns chaining free_move held lacks_suit "
        "lacks_double history other_hands draw_order seat event_age event_drawn event_size event_kept event_against "
        "event_leaving event_ends event_offer event_table event_lacked event_scores"
    )
)

_ONE, _QUARTER = np.float32(1), np.float32(0.25)
_BY_TILE = TILES + BYTE_LANES  # room to write whole lanes from any tile on
_UNSEEN, _IN_HAND, _ON_TABLE = range(3)


@lru_cache(maxsize=256)
def layout_record(encoding: Encoding) -> Array:
    record = np.full(1, NONE, LAYOUT)
    for name, place in encoding.slices.items():
        record[name] = place.start
    return record


@compiled
def _locate_tiles(rules: Record, state: Record, seat: int, places: Array) -> None:
    """Where each tile is, as far as the seat sees. Each suit writes over what the one before spilled."""
    tile = 0
    for high in range(rules.suits):
        put_bytes(places, tile, where(state.table[high], _ON_TABLE, where(state.hands[seat, high], _IN_HAND, _UNSEEN)))
        tile += high + 1


@compiled
def _write_tiles(rules: Record, places: Array, place: int, out: Array, start: int) -> None:
    for tile in range(0, rules.tiles, BYTE_LANES):
        put_floats(out, start + tile, ones_at(bytes_at(places, tile) == place), rules.tiles - tile)


@compiled
def _write_ends(layout: Record, state: Record, out: Array) -> None:
    for end in range(state.end_count):
        suit = state.end_suits[end]
        out[layout.ends + suit] += _ONE
        out[layout.owed + suit] += _QUARTER if has(state.owed, end) else np.float32(0)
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
    size = state.hand_sizes[seat]
    slots = max(size, 1)
    for suit in range(0, rules.suits, FLOAT_LANES):
        offset, rest = place * rules.suits + suit, rules.suits - suit
        put_floats(out, layout.left_open + offset, floats_at(state.left_open[seat], suit) / 4, rest)
        put_floats(out, layout.passed_over + offset, floats_at(state.passed_over[seat], suit) / 4, rest)
        if layout.held != NONE:
            put_floats(out, layout.lacks_suit + offset, floats_at(state.lacks_suit[seat], suit) / slots, rest)
            put_floats(out, layout.lacks_double + offset, floats_at(state.lacks_double[seat], suit) / slots, rest)
    out[layout.hand_sizes + place] = size / rules.hand_size
    out[layout.to_move + place] = (seat == state.turn) & (state.over == 0)
    if layout.first_turns != NONE:
        out[layout.first_turns + place] = has(state.first_turns, seat)
    if layout.points != NONE:
        out[layout.points + place] = state.points[seat] / 50
    if layout.totals != NONE:
        out[layout.totals + place] = state.totals[seat] / (100 if rules.penalties else rules.target)


@compiled
def _write_held(rules: Record, state: Record, seat: int, places: Array, out: Array, start: int) -> None:
    """The chance that `seat` holds each tile, if its slots are filled oldest first from the unseen tiles."""
    oldest, size, tile = on_stack(np.uint8, _BY_TILE), wide(state.hand_sizes[seat]), 0
    for high in range(rules.suits):
        put_bytes(oldest, tile, oldest_slots(state, seat, high))
        tile += high + 1
    # A tile that is seen or ruled out has its oldest slot past the last.
    for tile in range(0, rules.tiles, BYTE_LANES):
        unseen = (bytes_at(places, tile) == _UNSEEN) & low_bits(min(rules.tiles - tile, BYTE_LANES))
        put_bytes(oldest, tile, where(unseen, bytes_at(oldest, tile), size))

    chances, escapes = on_stack(np.float32, TILES), 1.0  # by slot: of holding a tile whose oldest slot it is
    chances[size] = 0
    for slot in range(size - 1, -1, -1):
        admitted = 0
        for tile in range(0, rules.tiles, BYTE_LANES):
            admitted += count(bytes_at(oldest, tile) <= slot)
        escapes *= 1 - 1 / (admitted - slot)
        chances[slot] = 1 - escapes
    for tile in range(rules.tiles):
        out[start + tile] = chances[oldest[tile]]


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
    places = on_stack(np.uint8, _BY_TILE)
    for place in range(1, rules.players):
        _locate_tiles(rules, state, seat_after(rules, seat, place), places)
        _write_tiles(rules, places, _IN_HAND, out, layout.other_hands + (place - 1) * rules.tiles)
    if layout.draw_order != NONE:
        out[layout.seat + seat] = 1
        for index in range(state.next_draw, rules.tiles):
            out[layout.draw_order + state.stock[index]] = 1 - (index - state.next_draw) / rules.tiles


@compiled
def write_observation(rules: Record, layout: Record, state: Record, log: Array, seat: int, out: Array) -> None:
    for index in range(len(out)):
        out[index] = 0
    places = on_stack(np.uint8, _BY_TILE)
    _locate_tiles(rules, state, seat, places)
    _write_tiles(rules, places, _IN_HAND, out, layout.hand)
    _write_tiles(rules, places, _ON_TABLE, out, layout.table)
    _write_ends(layout, state, out)
    if rules.named_ends:
        _write_named_ends(rules, layout, state, seat, out)
    out[layout.boneyard] = drawable(rules, state) / rules.tiles
    out[layout.opened] = state.opened
    out[layout.drew] = state.drew
    if layout.chaining != NONE:
        out[layout.chaining] = state.chaining
    if layout.free_move != NONE:
        out[layout.free_move] = state.free_move
    if layout.hand_number != NONE:
        out[layout.hand_number] = state.hand_number / (rules.suits - 1)
    for place in range(rules.players):
        other = seat_after(rules, seat, place)
        _write_seat(rules, layout, state, other, place, out)
        if place > 0 and layout.held != NONE:
            _write_held(rules, state, other, places, out, layout.held + (place - 1) * rules.tiles)
    if layout.history != NONE:
        _write_history(rules, state, log, seat, out[layout.history :])
    if layout.event_age != NONE:
        write_events(rules, layout, state, log, seat, out)
    if layout.other_hands != NONE:
        _write_hidden(rules, layout, state, seat, out)


@compiled
def write_mask(state: Record, seat: int, out: Array) -> None:
    for action in range(len(out)):
        out[action] = 0
    if seat == state.turn:
        for index in range(state.legal_count):
            out[state.legal[index]] = 1
