"""Hiding what a seat cannot see, and dealing it out again in a way that fits what it has seen.

A sample is a bipartite matching of the other hands' slots to the unseen tiles, held as an order of those tiles: one for
each slot, then the boneyard.
"""

import numpy as np

from cross_env.engine.compiler.bits import has
from cross_env.engine.compiler.jit import compiled, kernel
from cross_env.engine.compiler.memory import copy_game, on_stack
from cross_env.engine.dealing import deal_stock, opens
from cross_env.engine.knowledge import HEAVIER, heavier_than_lead, oldest_slot, undealt_doubles
from cross_env.engine.legal import is_blocked, list_moves
from cross_env.engine.moves import holds_link
from cross_env.engine.rng import random_below, random_bits, shuffle
from cross_env.engine.scoring import restore_totals
from cross_env.engine.state import (
    HIGH,
    LOW,
    NONE,
    SEATS,
    TILES,
    Record,
    draw_action,
    erase_hands,
    hub_tile,
    take_tile,
)
from cross_env.util.arrays import Array

UNIFORM = np.empty((0, 0))
_GRAIN = 2**15  # the most that `random_below` takes

MATCHING = np.dtype(
    [
        ("unseen", np.int64),
        ("slots", np.int64),
        ("mixed", np.int64),  # `order` holds an earlier deal
        ("order", np.int16, (TILES,)),
        ("owner", np.int16, (TILES,)),  # by slot: its seat
        ("age", np.int16, (TILES,)),  # by slot: its place in that hand
        ("oldest", np.int16, (SEATS, TILES)),  # by seat and tile: `knowledge.oldest_slot`
        ("queue", np.int16, (TILES,)),
        ("wanted_by", np.int16, (TILES,)),
    ],
    align=True,
)


@compiled
def hide_from(rules: Record, state: Record, seat: int) -> None:
    """Erase all that `seat` cannot see. The hands of a finished game lie face up, to be scored."""
    state.deal_seed = state.rng[0] = 0
    if seat != state.turn:
        state.legal_count = state.fitting_mixed = state.fitting_doubles = 0
        if state.moves == 0:
            state.lead_tile = hub_tile(state)
    for index in range(TILES):
        state.stock[index] = 0
    for index in range(state.legal_count, len(state.legal)):
        state.legal[index] = 0
    erase_hands(rules, state, 0 if state.over else ~(1 << seat))


@compiled
def set_up_matching(rules: Record, view: Record, seat: int, matching: Record) -> None:
    undealt = undealt_doubles(rules, view) if view.moves == 0 and seat == view.turn else 0
    matching.unseen = matching.slots = matching.mixed = 0
    for tile in range(rules.tiles):
        high, low = HIGH[tile], LOW[tile]
        seen = view.table[high]
        too_heavy = has(undealt, HEAVIER) != 0 and has(heavier_than_lead(view, high), low) != 0
        barred = too_heavy or (high == low and has(undealt, high) != 0)
        for other in range(rules.players):
            seen |= view.hands[other, high]
            matching.oldest[other, tile] = TILES if barred else oldest_slot(view, other, high, low)
        if not has(seen, low):
            matching.order[matching.unseen] = tile
            matching.unseen += 1
    for other in range(rules.players):
        if other != seat and not view.over:
            for age in range(view.hand_sizes[other]):
                matching.owner[matching.slots], matching.age[matching.slots] = other, age
                matching.slots += 1
    for place in range(matching.slots, matching.unseen):  # the boneyard admits any tile, at the seat's own odds of 1
        matching.owner[place], matching.age[place] = seat, TILES


@compiled
def _admits(matching: Record, slot: int, place: int) -> bool:
    """Whether `slot` could hold the tile now at `place`."""
    return matching.age[slot] >= matching.oldest[matching.owner[slot], matching.order[place]]


@compiled
def _swap(matching: Record, one: int, other: int) -> None:
    matching.order[one], matching.order[other] = matching.order[other], matching.order[one]


@compiled
def _pick_free_tile(matching: Record, slot: int, start: int, rng: Array) -> int:
    """The place of a random tile from `start` on that `slot` admits, or NONE."""
    choices = 0
    for place in range(start, matching.unseen):
        choices += _admits(matching, slot, place)
    wanted = random_below(rng, choices)
    for place in range(start, matching.unseen):
        wanted -= _admits(matching, slot, place)
        if wanted < 0:
            return place
    return NONE


@compiled
def _fill_slot(matching: Record, empty: int, rng: Array) -> bool:
    """Give a slot a free tile or, if other hands took all that it admits, find a chain of trades.

    Such a chain (an augmenting path) exists if any deal fits. False if none does.
    """
    for filled in range(empty):
        matching.wanted_by[filled] = NONE
    slot, head, tail = empty, 0, 0
    place = _pick_free_tile(matching, slot, empty, rng)
    while place == NONE:
        for filled in range(empty):
            if matching.wanted_by[filled] == NONE and _admits(matching, slot, filled):
                matching.wanted_by[filled], matching.queue[tail] = slot, filled
                tail += 1
        if head == tail:
            return False
        slot = matching.queue[head]
        head += 1
        place = _pick_free_tile(matching, slot, empty, rng)
    _swap(matching, empty, place)
    while slot != empty:
        _swap(matching, empty, slot)
        slot = matching.wanted_by[slot]
    return True


@compiled
def fill_slots(matching: Record, rng: Array) -> bool:
    slot = 0
    while slot < matching.slots and _fill_slot(matching, slot, rng):
        slot += 1
    return slot == matching.slots


@compiled
def _weight(matching: Record, tile_odds: Array, slot: int, place: int) -> float:
    return tile_odds[matching.owner[slot], matching.order[place]]


@compiled
def _accepts(matching: Record, tile_odds: Array, one: int, other: int, rng: Array) -> bool:
    """Metropolis's rule for an exchange of two tiles."""
    before = _weight(matching, tile_odds, one, one) * _weight(matching, tile_odds, other, other)
    after = _weight(matching, tile_odds, one, other) * _weight(matching, tile_odds, other, one)
    return before * random_below(rng, _GRAIN) < after * _GRAIN


@compiled
def _match_slots(rules: Record, matching: Record, rng: Array, tile_odds: Array) -> None:
    weighted = len(tile_odds) != 0
    # With one hidden hand, exchanges reach every deal. So they go on from the last, and need only forget it.
    goes_on = weighted and rules.players == 2 and matching.mixed != 0
    if not goes_on:
        fill_slots(matching, rng)
    if (rules.players > 2 or weighted) and matching.slots:
        # Filling hands in turn favours the first. Random exchanges lead toward each fitting deal's due share.
        for _ in range((12 if weighted and not goes_on else 4) * matching.unseen):
            one, other = random_below(rng, matching.slots), random_below(rng, matching.unseen)
            taken = _admits(matching, one, other) & _admits(matching, other, one)
            if weighted:
                taken &= _accepts(matching, tile_odds, one, other, rng)
            _swap(matching, one, one + (other - one) * taken)  # a branch costs more
    matching.mixed = 1
    shuffle(rng, matching.order, matching.slots, matching.unseen)


@compiled
def still_in_play(rules: Record, state: Record) -> bool:
    """Slots say what hands lack. That the hand or a chain goes on, and who opens, says what some hand has."""
    if state.moves == 0:
        return opens(rules, state)
    return holds_link(state) if state.chaining else not is_blocked(rules, state)


@compiled
def sample_into(rules: Record, view: Record, matching: Record, rng: Array, tile_odds: Array, state: Record) -> None:
    """A deal's share is the product of `tile_odds` (seats, tiles) over the hidden hands' tiles, if it has any."""
    while True:
        _match_slots(rules, matching, rng, tile_odds)
        copy_game(state, view)
        state.rng[0] = random_bits(rng)
        for slot in range(matching.slots):
            take_tile(state, matching.owner[slot], matching.order[slot])
            state.hand_sizes[matching.owner[slot]] -= 1  # the view had counted it
        for place in range(matching.slots, matching.unseen):
            state.stock[state.next_draw + place - matching.slots] = matching.order[place]
        if view.over:
            return
        if still_in_play(rules, state):
            list_moves(rules, state)
            return


@compiled
def _name_draws(rules: Record, state: Record, log: Array, seat: int, matching: Record) -> None:
    """Undo the seat's moves from its sampled hand, to learn which tile each of its draws would have been."""
    hand, size = matching.queue, 0
    for slot in range(matching.slots):
        if matching.owner[slot] == seat:
            hand[size] = matching.order[slot]
            size += 1
    for index in range(state.moves - 1, -1, -1):
        move = log[index]
        if move.seat == seat and move.action == draw_action(rules):
            size -= 1
            move.tile = hand[size]
        elif move.seat == seat and move.action < draw_action(rules):
            for slot in range(size, move.slot, -1):
                hand[slot] = hand[slot - 1]
            hand[move.slot] = move.tile
            size += 1


@kernel
def rewind(rules: Array, states: Array, logs: Array, restart: bool) -> None:
    """Put each game's hands and boneyard back as dealt, from its log; and to `restart` it, all else too."""
    for row in range(len(states)):
        state = states[row]
        for index in range(state.moves - 1, -1, -1):
            move = logs[row, index]
            if move.tile != NONE:
                hand, high, low = state.hands[move.seat], HIGH[move.tile], LOW[move.tile]
                hand[high] ^= 1 << low
                hand[low] ^= 1 << high if high != low else 0
            if move.action == draw_action(rules[0]):
                state.next_draw -= 1
                state.stock[state.next_draw] = move.tile
        if not restart:
            continue
        place = state.next_draw - rules[0].players * rules[0].hand_size
        restore_totals(rules[0], state)
        state.stock[0] = hub_tile(state)  # where it is set aside; if not, a hand's tile takes its place
        for seat in range(rules[0].players):
            for tile in range(rules[0].tiles):
                if has(state.hands[seat, HIGH[tile]], LOW[tile]):
                    state.stock[place] = tile
                    place += 1
        deal_stock(rules[0], state)


@kernel
def hide(rules: Array, states: Array, logs: Array, seats: Array) -> None:
    """Turn each game into what its entry of `seats` knows of it."""
    for row in range(len(states)):
        state, seat = states[row], seats[row]
        hide_from(rules[0], state, seat)
        for index in range(logs.shape[1]):
            move = logs[row, index]
            if index >= state.moves:
                move.seat = move.end = move.action = move.tile = move.slot = 0
            elif move.action == draw_action(rules[0]) and move.seat != seat and not state.over:
                move.tile = NONE


@kernel
def sample(
    rules: Array, views: Array, view_logs: Array, seats: Array, rng: Array, tile_odds: Array, states: Array, logs: Array
) -> None:
    """Fill `states` and `logs` with whole games that fit the views, as many for each, by its `tile_odds` and `rng`."""
    matchings = on_stack(MATCHING, 1)
    for seen in range(len(views)):
        view, seat, each = views[seen], seats[seen], len(states) // len(views)
        set_up_matching(rules[0], view, seat, matchings[0])
        for row in range(seen * each, (seen + 1) * each):
            sample_into(rules[0], view, matchings[0], rng[seen], tile_odds[seen], states[row])
            for index in range(view.moves):
                logs[row, index] = view_logs[seen, index]
            for other in range(rules[0].players):
                if other != seat and not view.over:
                    _name_draws(rules[0], view, logs[row], other, matchings[0])
