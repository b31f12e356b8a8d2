"""Playing a batch of games to the end."""

import numpy as np

from cross_env.agents.protocol import Agent, agent_name, choose_actions
from cross_env.agents.yardsticks import STYLES
from cross_env.evaluation.workers import stop_if_abandoned
from cross_env.tables import NEXT_HAND, POINTS_REWARD, SKIP_FORCED, Array, Tables

_GAMES_FOR_QUICK_AGENTS = 2048  # enough to hide the cost of a call from Python
_GAMES_FOR_SLOW_AGENTS = 8


def games_at_once(*agents: Agent) -> int:
    """The size of a piece of work. It depends on no clock and no core count, so results repeat anywhere."""
    quick = all(hasattr(agent, "act_batch") or agent_name(agent) in STYLES for agent in agents)
    return _GAMES_FOR_QUICK_AGENTS if quick else _GAMES_FOR_SLOW_AGENTS


def finish_hands(tables: Tables, agent: Agent, sides: Array | int) -> Array:
    """Play each game's present hand out with `agent` in every seat. Returns the side's share of each win."""
    while len(rows := tables.unfinished()):
        stop_if_abandoned()
        tables.step_unchecked(rows, choose_actions(agent, tables, rows), SKIP_FORCED)
    return _shares(tables, "winners", sides)


def finish_episodes(tables: Tables, agent: Agent, opponent: Agent, sides: Array) -> tuple[Array, Array]:
    """Play each hand or match out, `agent` for the game's entry in `sides` and `opponent` for the rest.

    Returns that side's share of each win, and its `points` reward.
    """
    options, points = SKIP_FORCED | NEXT_HAND | POINTS_REWARD, np.zeros(len(tables))
    tables.reach_first_choice(tables.rows, options)
    while len(rows := tables.unfinished()):
        stop_if_abandoned()
        own = tables.seats(rows) % tables.rules.sides == sides[rows]
        actions = np.empty(len(rows), np.int64)
        actions[own] = choose_actions(agent, tables, rows[own])
        actions[~own] = choose_actions(opponent, tables, rows[~own])
        rewards, _ = tables.step_unchecked(rows, actions, options)
        points[rows] = rewards[np.arange(len(rows)), sides[rows]]
    return _shares(tables, "episode_winners", sides), points


def _shares(tables: Tables, field: str, sides: Array | int) -> Array:
    # Seat `s` stands for side `s`, since partners win together.
    winners = tables.states[field] & (1 << tables.rules.sides) - 1
    return (winners >> sides & 1) / np.bitwise_count(winners)
