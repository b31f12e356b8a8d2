"""Playing a batch of games to the end."""

import numpy as np

from cross_env.agents.player import Player
from cross_env.engine import NEXT_HAND, POINTS_REWARD, SKIP_FORCED, GameArray
from cross_env.util.arrays import Array
from cross_env.util.threads import stop_if_abandoned


def finish_episodes(games: GameArray, agent: Player, opponent: Player, sides: Array) -> tuple[Array, Array]:
    """Play each hand or match out, `agent` for the game's entry in `sides` and `opponent` for the rest.

    Returns that side's share of each win, and its `points` reward.
    """
    options, points = SKIP_FORCED | NEXT_HAND | POINTS_REWARD, np.zeros(len(games))
    games.reach_first_choice(games.rows, options)
    while len(rows := games.unfinished()):
        stop_if_abandoned()
        own = games.turn[rows] % games.rules.sides == sides[rows]
        actions = np.empty(len(rows), np.int64)
        actions[own] = agent.choose(games, rows[own])
        actions[~own] = opponent.choose(games, rows[~own])
        rewards, _ = games.step_unchecked(rows, actions, options)
        points[rows] = rewards[np.arange(len(rows)), sides[rows]]
    return games.win_shares(sides, episode=True), points
