"""Playing a batch of games to the end."""

import numpy as np

from cross_env.agents.player import Player
from cross_env.engine import NEXT_HAND, POINTS_REWARD, SKIP_FORCED, GameArray
from cross_env.envs.options import forfeit_rewards, illegal_places
from cross_env.util.arrays import Array
from cross_env.util.threads import stop_if_abandoned

Choices = list[list[int]]


def finish_episodes(
    games: GameArray,
    agent: Player,
    opponent: Player,
    sides: Array,
    forfeits: bool,
    at_once: int,
    choices: Choices | None,
) -> tuple[Array, Array, int, int]:
    """Play each hand or match out, `agent` for the game's entry in `sides` and `opponent` for the rest.

    Returns that side's share of each win, its `points` reward, and how many illegal moves each of the two made. With
    `forfeits`, for which the two must be forked as forgiven, such a move loses its episode. Only `at_once` games are in
    play at a time, and each one's actions are added to `choices` wherever it had more than one.
    """
    options, points, rules = SKIP_FORCED | NEXT_HAND | POINTS_REWARD, np.zeros(len(games)), games.rules
    forfeited = np.zeros(len(games), np.bool_)
    games.reach_first_choice(games.rows, options)
    while len(rows := np.flatnonzero((games.over == 0) & ~forfeited)[:at_once]):
        stop_if_abandoned()
        own = games.turn[rows] % rules.sides == sides[rows]
        actions = np.empty(len(rows), np.int64)
        actions[own] = agent.choose(games, rows[own])
        actions[~own] = opponent.choose(games, rows[~own])
        if forfeits:
            forfeited[rows[illegal_places(games, rows, actions)]] = True
            rows, actions = rows[~forfeited[rows]], actions[~forfeited[rows]]
        if choices is not None:
            for place in np.flatnonzero(games.legal_count[rows] > 1):
                choices[rows[place]].append(int(actions[place]))
        rewards, _ = games.step_unchecked(rows, actions, options)
        points[rows] = rewards[np.arange(len(rows)), sides[rows]]

    with np.errstate(invalid="ignore"):  # a forfeited episode has no winners
        shares = games.win_shares(sides, episode=True)
    by_agent = games.turn[forfeited] % rules.sides == sides[forfeited]
    shares[forfeited] = ~by_agent / (rules.sides - 1)
    for row in np.flatnonzero(forfeited):
        points[row] = forfeit_rewards(rules, int(games.turn[row]), options)[sides[row]]
    return shares, points, int(by_agent.sum()), int((~by_agent).sum())
