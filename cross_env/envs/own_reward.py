"""A reward of the user's own: a function of how episodes ended."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cross_env.engine import NEXT_EPISODE, GameArray
from cross_env.util.arrays import Array
from cross_env.util.checks import quote
from cross_env.util.importing import call_own


class Outcome(NamedTuple):
    """How n hands or matches ended. In a match, the last three fields are those of its last hand."""

    winners: Array  # (n, players) bool
    points: Array  # (n, players), of the hand, or the totals of the match
    pips: Array  # (n, players), left in each hand
    hands: Array  # (n, players, tiles), with 1 for each tile left
    blocked: Array  # (n,) bool


RewardFunction = Callable[[Outcome], Any]
Reward = str | RewardFunction


def own_rewards(function: RewardFunction, games: GameArray, rows: Array) -> Array:
    """(n, players) float32, for listed games whose episodes are over."""
    winners = games.episode_winners[rows, None] >> np.arange(games.rules.players) & 1 == 1
    outcome = Outcome(winners, games.totals[rows], games.pips[rows], games.tiles_held(rows), games.blocked[rows] != 0)
    return call_for_rewards(function, outcome, "the reward function", "n", winners.shape)


def call_for_rewards(
    function: Callable[..., Any], shown: object, role: str, rows: str, shape: tuple[int, ...]
) -> Array:
    """What a user's function returns, as float32 of that shape. `rows` is what the manual calls its first axis."""
    result = call_own(function, shown, role)
    try:
        rewards = np.array(result, np.float32)
    except (TypeError, ValueError):
        rewards = np.empty((), np.float32)
    if rewards.shape != shape:
        given = f"the shape {rewards.shape}" if rewards.ndim else quote(result)
        raise ValueError(f"{role} must return an array shaped ({rows}, players), {shape}, not {given}")
    if not np.isfinite(rewards).all():
        raise ValueError(f"{role} returned a reward that is NaN or infinite")
    return rewards


def step_for_reward(games: GameArray, rows: Array, actions: Array, options: int, reward: Reward) -> tuple[Array, Array]:
    """`games.step_unchecked`, with the rewards of a function where `reward` is one."""
    if not callable(reward):
        return games.step_unchecked(rows, actions, options)
    rewards, done = games.step_unchecked(rows, actions, options & ~NEXT_EPISODE)
    if done.any():
        try:
            rewards[done] = own_rewards(reward, games, rows[done])
        finally:
            if options & NEXT_EPISODE:
                games.start(rows[done], None, options)
    return rewards, done
