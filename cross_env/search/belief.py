"""Reading the table: of the deals that fit a seat's view, those that best explain the other seats' choices."""

import numpy as np

from cross_env.agents.baselines import Baseline
from cross_env.agents.network_player import softmax
from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.networks.network import Network
from cross_env.search.params import SearchParams
from cross_env.util.arrays import Array
from cross_env.util.seeds import draw_seed

_HEURISTIC = Baseline("heuristic", 0)


def _chances_by_style(
    network: Network | None, games: GameArray, rows: Array, action: int, params: SearchParams
) -> Array:
    """(n, styles): the chance that each mover makes this move. Without a network, its styles count as random."""
    at_random = 1 / games.legal_count[rows]
    by_network = [at_random, at_random]
    if network:
        logits = network.evaluate_alike(games, rows)[0]
        by_network = [softmax(logits, temperature)[:, action] for temperature in params.temperatures]
    chances = np.column_stack([*by_network, _HEURISTIC.policy(games, rows)[:, action], at_random])
    return chances + params.random_share * (at_random[:, None] - chances)


def likely_deals(
    view: GameArray,
    count: int,
    params: SearchParams,
    network: Network | None,
    opponents: Player | None,
    rng: np.random.Generator,
) -> GameArray:
    """`count` whole games in the position of `view`, which came from `seen_by`, in no order.

    For each, several deals are sampled and replayed from the start. They are drawn from, without replacement, in
    proportion to the chance of the moves that were made. The least likely go on the way, so the cost does not grow
    with the hand. `opponents` is the policy of the other sides, if that is known. Deals in which it would have played
    otherwise are then dropped, and the hands of the rest make up the number.
    """
    seat, draw, log, proposals = int(view.turn[0]), view.rules.num_actions - 2, view.log(0), params.proposals
    read = [time for time, (mover, _, action, *_) in enumerate(log) if mover != seat and action < draw]
    read = read[-params.choices_read :]
    deals = view.sample(seat, draw_seed(rng), count * proposals if read else count)
    if not read:
        return deals
    deals.rewind()
    rows, noise = deals.rows, rng.gumbel(size=len(deals))
    odds = np.tile(params.styles, (len(deals), view.rules.players, 1))  # of each seat's style and its moves so far
    for time, (mover, _, action, *_) in enumerate(log):
        if time in read:
            chose = rows[deals.legal_count[rows] > 1]
            if opponents and (mover - seat) % view.rules.sides:
                chances = opponents.policy_alike(deals, chose)[:, action]
                odds[chose, mover] *= chances[:, None] + params.least_chance
                if len(possible := np.setdiff1d(rows, chose[chances == 0])):
                    rows = possible
            else:
                odds[chose, mover] *= _chances_by_style(network, deals, chose, action, params)
            kept = round(count * proposals ** (1 - ((read.index(time) + 1) / len(read)) ** params.thinning_power))
            rows = rows[np.argsort(-noise[rows] - np.log(odds[rows].sum(axis=2)).sum(axis=1), kind="stable")[:kept]]
        deals.step_unchecked(rows, np.full(len(rows), action))
    deals = deals.take(np.resize(np.sort(rows), count))
    for row in range(len(rows), count):
        deals.reorder_boneyard(row, rng.permutation(deals.boneyard(row)).tolist())
    return deals
