"""Reading the table: of the deals that fit a seat's view, those that the other seats' choices make likely.

A reader gives a chance for each tile. Bayes' rule then weighs whole hands, by how well each explains the moves.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cross_env.agents.network_player import NeuralPlayer
from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.search.opponent_model import OpponentModel, speaks_for
from cross_env.search.params import SearchParams
from cross_env.util.arrays import Array
from cross_env.util.threads import stop_if_abandoned

_LEAST_CHANCE = 1e-3  # added on both sides of a ratio of chances


class LikelyDeals(NamedTuple):
    games: GameArray
    idea_odds: Array  # (games, other seats, ideas): in proportion to the chance that the seat follows the idea


def table_reader(player: Player, view: GameArray) -> NeuralPlayer:
    """Whose belief a search for `player` draws its deals from: its own, or if it only counts, `expert`'s."""
    if isinstance(player, NeuralPlayer) and player.network(view.rules).has_reader:
        return player
    from cross_env.agents.shipped import shipped_level

    return shipped_level("expert", view.rules, 0, 0.0, None)


def odds_ratios(views: GameArray, seats: Array, believed: Array) -> Array:
    """(size, other seats, tiles): by what factor a tile in a hand makes a deal likelier than counting has it."""
    counted = views.tiles_in("held", seats)
    in_boneyard = (1 - believed.sum(axis=1, keepdims=True)).clip(0)
    odds = (believed + _LEAST_CHANCE) / (in_boneyard + _LEAST_CHANCE)
    return (odds * (1 - counted + _LEAST_CHANCE) / (counted + _LEAST_CHANCE)).clip(_LEAST_CHANCE, 1 / _LEAST_CHANCE)


def likely_deals(
    views: GameArray,
    seats: Array,
    count: int,
    tile_odds: Array,
    model: OpponentModel,
    params: SearchParams,
    rngs: Sequence[np.random.Generator],
) -> LikelyDeals:
    """For each of some `views` from `seen_by`, `count` whole games in its position, in no order.

    More are proposed, by the `odds_ratios` of a belief. They are replayed from the start, and kept by the chance of
    the moves that were made. None is kept twice, so no few deals can take over, whatever the `model` makes of them.
    Only where a known player would have played otherwise in too many do the hands of the rest make up the number.
    """
    seeds = np.array([rng.bit_generator.random_raw() for rng in rngs], np.uint64)
    if params.proposals == 1 or not (read := _moves_to_read(views, seats, model, params.choices_read)).any():
        deals = views.sample(seats, seeds, count, tile_odds)
        return LikelyDeals(deals, np.tile(model.priors, (len(deals), views.rules.players - 1, 1)))
    deals = views.sample(seats, seeds, proposals := count * params.proposals, tile_odds)
    noise = np.array([np.random.default_rng(seed).gumbel(size=proposals) for seed in seeds])
    kept, idea_odds = _keep_likeliest(deals, seats, read, tile_odds, noise, model, params)
    rows = [np.flatnonzero(own) + place * proposals for place, own in enumerate(kept)]
    deals = deals.take(taken := np.concatenate([np.resize(own, count) for own in rows]))
    for place, (own, rng) in enumerate(zip(rows, rngs, strict=True)):
        for row in range(place * count + len(own), (place + 1) * count):
            deals.reorder_boneyard(row, rng.permutation(deals.boneyard(row)).tolist())
    return LikelyDeals(deals, idea_odds[taken])


def _moves_to_read(views: GameArray, seats: Array, model: OpponentModel, most: int) -> Array:
    """(views, moves, other seats): true for the latest tiles that each laid, if the model speaks for that seat."""
    rules, actions = views.rules, views.logged()
    places = (views.logged("seat") - seats[:, None]) % rules.players
    laid = (actions >= 0) & (actions < rules.num_actions - 2) & speaks_for(model, places, rules.sides)
    by_seat = laid[..., None] & (places[..., None] == np.arange(1, rules.players))
    return by_seat & (by_seat[:, ::-1].cumsum(axis=1)[:, ::-1] <= most)


def _keep_likeliest(
    deals: GameArray,
    seats: Array,
    read: Array,
    tile_odds: Array,
    noise: Array,
    model: OpponentModel,
    params: SearchParams,
) -> tuple[Array, Array]:
    """(views, proposals), true for those kept, and the `idea_odds`. The least likely go on the way, to save time."""
    (size, proposals), log, replayed = noise.shape, deals.logged().astype(np.int64), deals.take(deals.rows)
    hands = deals.tiles_held(deals.rows).reshape(size, proposals, deals.rules.players, -1)
    others = np.stack([np.roll(own, -seat, axis=1)[:, 1:] for own, seat in zip(hands, seats, strict=True)])
    # The moves take the place of what the belief made of them, a share at a time.
    favoured = np.einsum("vpst,vst->vps", others, np.log(tile_odds)) / read.sum(axis=1).clip(1)[:, None]
    joint = np.tile(model.priors, (size, proposals, read.shape[2], 1))  # with each idea of each seat
    scores, kept, to_read = noise.copy(), np.ones(noise.shape, np.bool_), read.sum(axis=(1, 2))
    left = to_read.copy()
    replayed.rewind()
    for time in range(read.nonzero()[1].max() + 1):
        stop_if_abandoned()
        reading, place = read[:, time].max(axis=1), read[:, time].argmax(axis=1)
        if reading.any():
            view, deal = (kept & reading[:, None] & (replayed.legal_count.reshape(size, -1) > 1)).nonzero()
            chances = model.chances(replayed, rows := view * proposals + deal, log[rows, time])
            joint[view, deal, place[view]] *= chances + params.least_chance
            possible = kept.copy()
            possible[view, deal] = chances.any(axis=1)
            kept = np.where(possible.any(axis=1, keepdims=True), possible, kept)
            scores[reading] -= favoured[reading, :, place[reading]]
            left -= reading
            thinning = params.proposals ** -((1 - left / to_read.clip(1)) ** params.thinning_power)
            ranks = _ranks(np.where(kept, scores + np.log(joint.sum(axis=3)).sum(axis=2), -np.inf))
            kept[reading] &= (ranks < (proposals * thinning).round()[:, None])[reading]
        rows = np.flatnonzero(kept & (left > 0)[:, None])
        replayed.step_unchecked(rows, log[rows, time])
    return kept, joint.reshape(len(deals), *joint.shape[2:])


def _ranks(scores: Array) -> Array:
    return np.argsort(-scores, axis=1, kind="stable").argsort(axis=1)
