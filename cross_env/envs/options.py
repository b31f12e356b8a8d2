"""Arguments that all environments share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from cross_env.engine import NEXT_HAND, NONE, POINTS_REWARD, SKIP_FORCED, GameArray
from cross_env.envs.own_reward import Reward
from cross_env.rules.encodings import Encoding
from cross_env.rules.score_table import FINISHES
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.checks import flag, one_of

REWARDS = ("win", "points")


def step_options(reward: Reward, skip_forced: bool) -> int:
    points = not callable(reward) and one_of("reward", reward, REWARDS) == "points"
    return NEXT_HAND | POINTS_REWARD * points | SKIP_FORCED * flag("skip_forced", skip_forced)


def observation_box(encoding: Encoding) -> spaces.Box:
    return spaces.Box(np.zeros_like(encoding.high), encoding.high.copy(), dtype=np.float32)


def forfeits(illegal_move: str, reward: Reward = "win") -> bool:
    """Whether an illegal move loses the episode."""
    loses = one_of("illegal_move", illegal_move, ("raise", "lose")) == "lose"
    if loses and callable(reward):
        raise ValueError("illegal_move='lose' does not go with a reward function: a forfeit has no outcome to give it")
    return loses


def illegal_places(games: GameArray, rows: Array, actions: Array) -> list[int]:
    """Where `actions`, one for each listed game, has an illegal one."""
    places, start = [], 0
    while (place := games.first_illegal(rows[start:], actions[start:])) != NONE:
        places.append(start + place)
        start += place + 1
    return places


def forfeit_rewards(rules: Rules, seat: int, options: int) -> list[float]:
    """Each seat's reward when `seat` loses by an illegal move: all other sides share the win.

    In points, the stake is more than any hand could cost, so that a forfeit is never a way out.
    """
    others = rules.sides - 1
    loss = 1 / others
    if options & POINTS_REWARD:
        best_tile = 4 * 2 * rules.max_pip if rules.count else rules.pass_bonus
        bonuses = max(getattr(rules, name) for name in FINISHES) + 2 * rules.first_pass_bonus
        loss = rules.tiles * (rules.max_pip + best_tile) + rules.blank_penalty + bonuses
        if rules.match:
            loss = loss * rules.suits if rules.target is None else loss + rules.target
    return [-loss if (other - seat) % rules.sides == 0 else loss / others for other in range(rules.players)]


def set_deal(options: Mapping[str, Any] | None) -> Any:
    """PettingZoo wants unknown options ignored, but a deal that is misspelt or misplaced must not be."""
    options = options or {}
    for key in options:
        if key != "deal" and str(key).lower() in ("deal", "deals", "hands", "boneyard", "leader"):
            raise ValueError(
                f"unknown option {key!r}; a set deal is options={{'deal': {{'hands': ..., 'boneyard': ...}}}}"
            )
    return options.get("deal")
