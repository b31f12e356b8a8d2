"""The games that a run plays under one set of rules, and what each move in them earns."""

import numpy as np
import torch

from cross_env.agents.baselines import Baseline
from cross_env.agents.match_odds import match_odds
from cross_env.engine import NEXT_EPISODE, NEXT_HAND, SKIP_FORCED, GameArray
from cross_env.envs.options import step_options
from cross_env.envs.own_reward import Reward, step_for_reward
from cross_env.learn.models.policies import Model
from cross_env.learn.settings.config import Config
from cross_env.rules.encodings import encoding_for
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.seeds import draw_seed

_MOST_WARM_UP = 1000  # decisions


class TrainingEnv:
    def __init__(
        self,
        config: Config,
        rules: Rules,
        reward: Reward,
        size: int,
        actor: Model,
        critic: Model | None,
        device: torch.device,
    ) -> None:
        self.rules, self.games, self.actor, self.critic = rules, GameArray(rules, size), actor, critic
        self.encoding, self.full_encoding = encoding_for(rules, config.observation), encoding_for(rules, "full")
        self._reward, told = reward, config.reward if callable(reward) else reward
        self.policy = actor.policy(self.encoding, told, device)
        self.critic_policy = self.policy if critic is None else critic.policy(self.full_encoding, told, device)
        self._bfloat16 = config.run.precision == "bfloat16"
        self._odds = match_odds(rules) if reward == "match" else None
        self._options = SKIP_FORCED if self._odds else step_options(reward, True) | NEXT_EPISODE
        # Brings points to about the size of a win, so that one set of settings suits both rewards.
        self.reward_scale = 1 / rules.tiles if reward == "points" else 1.0

    def precision(self) -> torch.autocast:
        return torch.autocast(self.policy.device.type, torch.bfloat16, self._bfloat16, cache_enabled=False)

    def deal(self, rng: np.random.Generator) -> None:
        """Start the games at all stages of an episode, so that the first updates do not see openings alone."""
        games, player, options = self.games, Baseline("heuristic", draw_seed(rng)), NEXT_HAND | SKIP_FORCED
        games.start(games.rows, rng.bit_generator.random_raw(len(games)), options)
        hands = self._odds.hands if self._odds else self.rules.hands_an_episode
        stops = rng.integers(min(int(hands * self.rules.tiles), _MOST_WARM_UP), size=len(games))
        for time in range(stops.max()):
            rows = np.flatnonzero(stops > time)
            games.step_unchecked(rows, player.choose(games, rows), options | NEXT_EPISODE)

    def step(self, actions: Array) -> tuple[Array, Array]:
        """Rewards (n, players), and where credit stops (n,). Each game goes on to its next choice."""
        rows = self.games.rows
        if callable(self._reward):
            return step_for_reward(self.games, rows, actions, self._options, self._reward)
        rewards, done = self.games.step_unchecked(rows, actions, self._options)
        if self._odds:
            done = self.games.over != 0
            rewards[done] = self._odds.rewards(self.games, rows[done])
            self.games.deal_next_hand(rows[done])
            self.games.reach_first_choice(rows[done], NEXT_HAND | SKIP_FORCED)
        return rewards * self.reward_scale, done
