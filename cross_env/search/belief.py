"""Reading the table: of the deals that fit a seat's view, those that the other seats' choices make likely."""

import numpy as np

from cross_env.agents.network_player import NeuralPlayer
from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.search.params import SearchParams
from cross_env.util.arrays import Array
from cross_env.util.seeds import draw_seed

_LEAST_CHANCE = 1e-3  # added on both sides of a ratio of chances


def table_reader(player: Player, view: GameArray) -> Player:
    """Whose belief a search for `player` draws its deals from: its own, or if it only counts, `expert`'s."""
    if isinstance(player, NeuralPlayer) and player.network(view.rules).has_reader:
        return player
    from cross_env.agents.shipped import shipped_level

    return shipped_level("expert", view.rules, 0, 0.0, None)


def odds_ratios(views: GameArray, reader: Player) -> Array:
    """(size, other seats, tiles): by what factor a tile in a hand makes a deal likelier than counting has it."""
    believed, counted = reader.belief(views, views.turn), views.tiles_in("held", views.turn)
    if not np.isfinite(believed).all():
        raise ValueError(f"{reader.name} is damaged: its belief is NaN or infinite")
    in_boneyard = (1 - believed.sum(axis=1, keepdims=True)).clip(0)
    odds = (believed + _LEAST_CHANCE) / (in_boneyard + _LEAST_CHANCE)
    return odds * (1 - counted + _LEAST_CHANCE) / (counted + _LEAST_CHANCE)


def _policy(player: Player, deals: GameArray, rows: Array) -> Array:
    if isinstance(player, NeuralPlayer):
        return player.policy_from(player.network(deals.rules).evaluate_deduplicated(deals, rows)[0])
    return player.policy(deals, rows)


def likely_deals(
    view: GameArray,
    count: int,
    tile_odds: Array,
    params: SearchParams,
    opponents: Player | None,
    rng: np.random.Generator,
) -> GameArray:
    """`count` whole games in the position of `view`, which came from `seen_by`, in no order.

    They are drawn from a belief, by its `odds_ratios`. But where the policy of the `opponents` is known, Bayes' rule
    reads them better: more deals are drawn, replayed from the start, and kept in proportion to the chance of the
    moves that were made. The least likely go on the way, so the cost does not grow with the hand. So do those in
    which the opponents would have played otherwise, and the hands of the rest then make up the number.
    """
    seat, sides, draw, log = int(view.turn[0]), view.rules.sides, view.rules.num_actions - 2, view.log(0)
    read = [time for time, (mover, _, action, *_) in enumerate(log) if (mover - seat) % sides and action < draw]
    if not (opponents and (read := read[-params.choices_read :])):
        return view.sample(seat, draw_seed(rng), count, tile_odds)
    deals = view.sample(seat, draw_seed(rng), count * params.proposals, tile_odds)
    rivals = np.arange(1, view.rules.players) % sides != 0
    favoured = (deals.tiles_in("other_hands", deals.turn) * np.log(tile_odds))[:, rivals].sum(axis=(1, 2))
    deals.rewind()
    rows, scores = deals.rows, rng.gumbel(size=len(deals))
    for time, (_, _, action, *_) in enumerate(log):
        if time in read:
            chose = rows[deals.legal_count[rows] > 1]
            chances = _policy(opponents, deals, chose)[:, action]
            scores[chose] += np.log(chances + params.least_chance)
            scores -= favoured / len(read)  # the moves take the place of what the belief made of them
            if len(possible := np.setdiff1d(rows, chose[chances == 0])):
                rows = possible
            done = (read.index(time) + 1) / len(read)
            kept = round(count * params.proposals ** (1 - done**params.thinning_power))
            rows = rows[np.argsort(-scores[rows], kind="stable")[:kept]]
        deals.step_unchecked(rows, np.full(len(rows), action))
    deals = deals.take(np.resize(np.sort(rows), count))
    for row in range(len(rows), count):
        deals.reorder_boneyard(row, rng.permutation(deals.boneyard(row)).tolist())
    return deals
