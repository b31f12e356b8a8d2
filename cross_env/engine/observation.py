"""Writing a seat's observation. `cross_env.encodings` says what each field means and where it starts."""

import numpy as np

from cross_env.engine.bits import has, unsigned
from cross_env.engine.jit import compiled
from cross_env.engine.knowledge import oldest_slot
from cross_env.engine.legal import drawable
from cross_env.engine.state import HIGH, LOW, NONE, TILES, Array, Record, draw_action, integers, seat_after

# Where each field starts in an observation, or NONE if the encoding leaves it out.
LAYOUT = np.dtype(
    integers(
        "hand table ends owed hub locked second_hub end_suits end_flags left_open passed_over hand_sizes "
        "to_move boneyard opened drew points totals hand_number held lacks_suit lacks_double history "
        "other_hands draw_order seat"
    )
)

SCRATCH = np.dtype(
    [
        ("unseen_count", np.int64),
        ("chance", np.float32, (TILES,)),  # by slot: of holding a tile whose oldest slot it is
        ("newly", np.uint8, (TILES,)),  # by slot: how many unseen tiles have it as their oldest
        ("unseen", np.uint8, (TILES + 1,)),
        ("oldest", np.uint8, (TILES,)),  # by entry of `unseen`
    ],
    align=True,
)

QUARTER = np.float32(0.25)


@compiled
def _write_seen(rules: Record, layout: Record, state: Record, seat: int, out: Array, scratch: Record) -> None:
    """Write the seat's hand and the table, and list the other tiles."""
    hand, table, own = unsigned(layout.hand), unsigned(layout.table), state.hands[seat]
    unseen = 0
    for tile in range(unsigned(rules.tiles)):
        high, low = unsigned(HIGH[tile]), LOW[tile]
        held, laid = has(own[high], low), has(state.table[high], low)
        out[hand + tile], out[table + tile] = held, laid
        scratch.unseen[unsigned(unseen)] = tile
        unseen += 1 - held - laid
    scratch.unseen_count = unseen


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
    left_open, passed_over = unsigned(layout.left_open + offset), unsigned(layout.passed_over + offset)
    for suit in range(unsigned(rules.suits)):
        out[left_open + suit] = QUARTER * np.float32(state.left_open[seat, suit])
        out[passed_over + suit] = QUARTER * np.float32(state.passed_over[seat, suit])
    out[layout.hand_sizes + place] = state.hand_sizes[seat] / rules.hand_size
    out[layout.to_move + place] = (seat == state.turn) & (state.over == 0)
    if layout.points != NONE:
        out[layout.points + place] = state.points[seat] / 50
    if layout.totals != NONE:
        out[layout.totals + place] = state.totals[seat] / (100 if rules.target == NONE else rules.target)
    if layout.held != NONE:
        per_tile = 1 / max(state.hand_sizes[seat], 1)
        lacks_suit, lacks_double = unsigned(layout.lacks_suit + offset), unsigned(layout.lacks_double + offset)
        for suit in range(unsigned(rules.suits)):
            out[lacks_suit + suit] = state.lacks_suit[seat, suit] * per_tile
            out[lacks_double + suit] = state.lacks_double[seat, suit] * per_tile


@compiled
def _write_held(state: Record, seat: int, out: Array, scratch: Record) -> None:
    """The chance that `seat` holds each tile, if its slots are filled oldest first from the unseen tiles."""
    size, unseen = np.int64(state.hand_sizes[seat]), scratch.unseen_count
    for slot in range(TILES):
        scratch.newly[slot] = 0
    for index in range(unseen):
        tile = scratch.unseen[index]
        scratch.oldest[index] = oldest = oldest_slot(state, seat, HIGH[tile], LOW[tile])
        scratch.newly[unsigned(oldest)] += 1

    # A tile that is ruled out has its oldest slot past the last.
    admitted, escapes = unseen - np.int64(scratch.newly[size]), 1.0
    scratch.chance[size] = 0
    for slot in range(size - 1, -1, -1):
        escapes *= 1 - 1 / (admitted - slot)
        admitted -= np.int64(scratch.newly[unsigned(slot)])
        scratch.chance[unsigned(slot)] = 1 - escapes
    for index in range(unseen):
        out[scratch.unseen[index]] = scratch.chance[scratch.oldest[index]]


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
        start, hand = layout.other_hands + (place - 1) * rules.tiles, state.hands[seat_after(rules, seat, place)]
        for tile in range(rules.tiles):
            out[start + tile] = has(hand[HIGH[tile]], LOW[tile])
    if layout.draw_order != NONE:
        out[layout.seat + seat] = 1
        for index in range(state.next_draw, rules.tiles):
            out[layout.draw_order + state.stock[index]] = 1 - (index - state.next_draw) / rules.tiles


@compiled
def write_observation(
    rules: Record, layout: Record, state: Record, log: Array, seat: int, out: Array, scratch: Record
) -> None:
    for index in range(len(out)):
        out[index] = 0
    _write_seen(rules, layout, state, seat, out, scratch)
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
            _write_held(state, other, out[layout.held + (place - 1) * rules.tiles :], scratch)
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
            out[unsigned(state.legal[index])] = 1
