"""The games that a run plays under one set of rules, and what each move in them earns."""

from functools import cached_property

import numpy as np
import torch

from cross_env.agents.baselines import Baseline
from cross_env.agents.match_odds import match_odds
from cross_env.engine import NEXT_EPISODE, NEXT_HAND, SKIP_FORCED, GameArray
from cross_env.envs.options import step_options
from cross_env.learn.models.policies import Policy, universal_policy
from cross_env.learn.models.torch_graph import TorchGraph
from cross_env.learn.settings.config import Config
from cross_env.networks.universal import FeatureGraph
from cross_env.networks.versions import NO_PARTS
from cross_env.rules.encodings import encoding_for
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.seeds import draw_seed

_MOST_WARM_UP = 1000  # decisions


class TrainingEnv:
    def __init__(self, config: Config, rules: Rules, reward: str, size: int, device: torch.device) -> None:
        self.rules, self.encoding, self.games = rules, encoding_for(rules, config.observation), GameArray(rules, size)
        universal = config.network.built_in == "universal"
        self._parts = parts = config.network.parts
        self.policy = (
            universal_policy(self.encoding, reward, parts, device) if universal else Policy(self.encoding, device)
        )
        self.full_encoding, self._reward = encoding_for(rules, "full"), reward
        self._bfloat16 = config.run.precision == "bfloat16"
        self._odds = match_odds(rules) if reward == "match" else None
        self._options = SKIP_FORCED if self._odds else step_options(reward, True) | NEXT_EPISODE
        # Brings points to about the size of a win, so that one set of settings suits both rewards.
        self.reward_scale = 1 / rules.tiles if reward == "points" else 1.0

    @cached_property
    def critic_policy(self) -> Policy:
        return universal_policy(self.full_encoding, self._reward, NO_PARTS, self.policy.device)

    @cached_property
    def belief(self) -> TorchGraph | None:
        """The network's reader alone, if it has one."""
        if not self._parts.reader:
            return None
        return TorchGraph([FeatureGraph(self.encoding, self._reward, self._parts).belief]).to(self.policy.device)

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
        rewards, done = self.games.step_unchecked(rows, actions, self._options)
        if self._odds:
            done = self.games.over != 0
            rewards[done] = self._odds.rewards(self.games, rows[done])
            self.games.deal_next_hand(rows[done])
            self.games.reach_first_choice(rows[done], NEXT_HAND | SKIP_FORCED)
        return rewards * self.reward_scale, done
