"""All that changes as one rank trains: the network, its optimizer, its opponents and the games in progress.

Each rank plays games of its own, and all take the same steps along their mean gradient.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from cross_env.agents.demonstrations import Choices
from cross_env.agents.player import Player
from cross_env.envs.snapshots import restore_snapshot, rules_of, take_snapshot
from cross_env.learn.algorithm.actor_critic import ActorCritic
from cross_env.learn.algorithm.imitation import demonstrated_samples
from cross_env.learn.algorithm.league import League
from cross_env.learn.algorithm.minibatches import Samples, minibatches
from cross_env.learn.algorithm.objective import Loss, Objective
from cross_env.learn.algorithm.optimizer import Optimizer
from cross_env.learn.algorithm.rollout import Rollout
from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.distributed.devices import choose_device, seed_torch
from cross_env.learn.distributed.ranks import Ranks
from cross_env.learn.models.checkpoints import Checkpoint, load_weights
from cross_env.learn.models.initial_weights import load_initial_weights
from cross_env.learn.models.modules import as_network, build_module, own_layers
from cross_env.learn.models.rows import Rows
from cross_env.learn.settings.config import Config
from cross_env.learn.settings.mix import draw_rules
from cross_env.learn.settings.rewards import Shaping
from cross_env.networks.network import Network
from cross_env.networks.reader import reader_shapes
from cross_env.util.seeds import draw_seed, generator, seed_sequence

_LEAST_GAMES_TO_HALVE = 8192  # an estimate: fewer are stepped in less time than a second replay takes


class OwnCode(NamedTuple):
    """What a config's names stand for."""

    network: Any  # a module or a factory that was given from Python, or None
    shaping: Shaping | None
    opponents: Sequence[Player]
    loss: Loss | None = None
    demonstrations: Choices | None = None


def _env_count(config: Config, device: torch.device) -> int:
    """One for each set of rules. On a GPU, one half of many games is stepped while it works on the other."""
    halved = device.type == "cuda" and not config.mix.draws and config.ppo.games >= _LEAST_GAMES_TO_HALVE
    return 2 if halved else config.rule_sets


class Learner:
    def __init__(self, config: Config, code: OwnCode, ranks: Ranks) -> None:
        self.config, self._code, self._ranks = config, code, ranks
        self.steps, self.seconds = 0, 0.0
        self.device = choose_device(config.run.device)
        seed_torch(config.seed, self.device)  # the same on every rank, so all start from the same weights
        self._networks = ActorCritic(config, build_module(config, code.network), self.device)
        self._optimizer = Optimizer(self._networks.trained(), config.ppo, reader_shapes(config.network.reader))
        self._objective = Objective(config, self._networks, code.loss)
        self._league = League(config.opponents, code.opponents)
        self._launched = 1 if ranks.shares_games else ranks.size
        self._steps_an_update = config.ppo.games * config.ppo.rollout_steps * self._launched
        self._env_count = _env_count(config, self.device)
        self._envs = [self._new_env(index) for index in range(self._env_count)]

    @property
    def progress(self) -> float:
        config = self.config
        return self.steps / config.steps if config.steps else self.seconds / (config.seconds or 1)

    def _rng(self, purpose: str, *keys: int) -> np.random.Generator:
        """Random numbers follow from the seed, the rank and the time, so a checkpoint need not hold them."""
        return generator(purpose, self.config.seed, self._ranks.rank, self.steps, *keys)

    def _generation(self, index: int, steps: int) -> int:
        """How often an env's rules have been drawn anew. The envs take turns."""
        mix = self.config.mix
        return (steps // self._steps_an_update + index * mix.lifetime // mix.rule_sets) // mix.lifetime

    def _new_env(self, index: int) -> TrainingEnv:
        config, mix, ranks = self.config, self.config.mix, self._ranks
        rules, reward, games = config.rules, config.reward, range(config.ppo.games)[index :: self._env_count]
        if mix.draws:  # every rank draws the same, so that none has more work than another
            rng = np.random.default_rng(seed_sequence("mix", config.seed, self._generation(index, self.steps), index))
            rules, reward = draw_rules(mix.draws, mix.never, reward, rng)
        for player in self._league.players:
            player.check(rules)
        size = len(games[ranks.rank :: ranks.size] if ranks.shares_games else games)
        env = TrainingEnv(config, rules, reward, size, self.device)
        env.deal(self._rng("deals", index))
        return env

    def try_own_code(self) -> None:
        """On real moves, so that a mistake in the user's shaping or loss shows before anything is written."""
        if self._code.shaping or self._code.loss:
            env, rng = self._new_env(0), self._rng("rollout")
            for samples in filter(None, self._samples([env], rng)):
                rows = next(minibatches(env, samples, self.config.ppo.minibatches, rng))
                self._objective.gradient(env, self._optimizer.parameters, rows | self._entropy_weight(0))

    def iterate(self, progress: float) -> dict[str, float]:
        """Play one rollout and learn from it, at this point of the schedules."""
        self._ranks.order("iterate", progress)
        seed_torch(draw_seed(self._rng("torch")), self.device)
        self._league.take_snapshot_if_due(self._networks.actor, self.steps // self._steps_an_update)
        rng, count = self._rng("rollout"), self.config.ppo.minibatches
        played = zip(self._envs, self._samples(self._envs, rng), strict=True)
        served = {env: minibatches(env, samples, count, rng) for env, samples in played if samples}
        statistics = self._learn(served, progress)
        self._networks.move_magnet()
        before, self.steps = self.steps, self.steps + self._steps_an_update
        for index in range(len(self._envs) if self.config.mix.draws else 0):
            if self._generation(index, self.steps) > self._generation(index, before):
                self._envs[index] = self._new_env(index)
        return statistics

    def _samples(self, envs: Sequence[TrainingEnv], rng: np.random.Generator) -> list[Samples | None]:
        code, ppo, actor = self._code, self.config.ppo, self._networks.actor.eval()
        if code.demonstrations:
            return [demonstrated_samples(code.demonstrations, env, actor, ppo.rollout_steps, rng) for env in envs]
        rollouts = [
            Rollout(env, self._networks, ppo.rollout_steps, self._league.opponents(env, rng), bool(code.loss))
            for env in envs
        ]
        for _ in zip_longest(*(rollout.play(code.shaping) for rollout in rollouts)):  # they take turns
            pass
        return [rollout.samples(ppo.gae_lambda) for rollout in rollouts]

    def _entropy_weight(self, progress: float) -> Rows:
        start, end = self.config.ppo.entropy_start, self.config.ppo.entropy_end
        return {"entropy_weight": torch.full((), start + (end - start) * progress, device=self.device)}

    def _learn(self, served: Mapping[TrainingEnv, Iterator[Rows]], progress: float) -> dict[str, float]:
        ppo, parameters, names = self.config.ppo, self._optimizer.parameters, self._objective.statistics
        self._networks.actor.train()
        measured, size, schedule = [], sum(weights.numel() for weights in parameters), self._entropy_weight(progress)
        for _ in range(ppo.epochs * ppo.minibatches):
            # The gradient, and then the statistics. A tiny rollout can settle nothing, but every rank must step.
            total = torch.zeros(size + len(names), device=self.device)
            for env, rows in served.items():
                gradient = partial(self._objective.gradient, env, parameters)
                total.add_(env.replay("gradient", gradient, next(rows) | schedule), alpha=1 / len(served))
            mean = self._ranks.average(total)
            norm = self._optimizer.step(mean[:size], ppo.learning_rate * (1 - progress))
            measured.append(torch.cat([norm.view(1), mean[size:]]))
        mean_norm, *statistics = torch.stack(measured).mean(dim=0).tolist()
        if not np.isfinite(mean_norm):
            raise FloatingPointError("the loss or its gradient is NaN or infinite")
        return dict(zip(names, statistics, strict=True))

    def network(self) -> Network:
        """A copy of the present weights, for the config's own game."""
        provenance = Checkpoint(self.config, self.steps, self.seconds, self._launched, {}).provenance
        return as_network(self._networks.actor, self.config, "the trained network", provenance)

    def _games_prefix(self, rank: int, index: int) -> str:
        return f"games.{rank}.{index}." if self.config.mix.draws or self._env_count > 1 else f"games.{rank}."

    def checkpoint(self) -> Checkpoint:
        self._ranks.order("checkpoint")
        parts: dict[str, Mapping[str, Tensor]]
        parts = {prefix: module.state_dict() for prefix, module in self._networks.by_prefix().items()}
        if not all(tensor.isfinite().all() for weights in parts.values() for tensor in weights.values()):
            raise FloatingPointError("the network's weights are NaN or infinite")
        parts |= {"optimizer.": self._optimizer.state(), "snapshots.": self._league.state()}
        for rank, snapshots in enumerate(self._ranks.gather([take_snapshot(env.games) for env in self._envs])):
            for index, games in enumerate(snapshots):
                parts[self._games_prefix(rank, index)] = {name: torch.tensor(array) for name, array in games.items()}
        tensors = {prefix + name: tensor for prefix, part in parts.items() for name, tensor in part.items()}
        return Checkpoint(self.config, self.steps, self.seconds, self._launched, tensors)

    def start_from(self, weights: Mapping[str, Tensor], source: str) -> None:
        load_initial_weights(own_layers(self._networks.actor), weights, source)
        self._networks.start_like_actor()
        self._ranks.order("start_from", weights, source)

    def restore(self, checkpoint: Checkpoint) -> None:
        """If the games were shared out in another way when it was saved, they are dealt anew."""
        self._ranks.order("restore", checkpoint)
        for prefix, module in self._networks.by_prefix().items():
            load_weights(module, checkpoint.part(prefix), "the checkpoint")
        self._optimizer.restore(checkpoint.part("optimizer."))
        self._league.restore(self._networks.actor, checkpoint.part("snapshots."))
        self.steps, self.seconds = checkpoint.steps, checkpoint.seconds
        self._envs = [self._new_env(index) for index in range(len(self._envs))]
        saved = {f"{name.rpartition('.')[0]}." for name in checkpoint.tensors if name.startswith("games.")}
        ranks, indexes = range(self._ranks.size), range(self._env_count)
        if checkpoint.ranks == self._launched and saved == {self._games_prefix(r, i) for r in ranks for i in indexes}:
            for index, env in enumerate(self._envs):
                games = checkpoint.part(self._games_prefix(self._ranks.rank, index))
                snapshot = {name: tensor.numpy() for name, tensor in games.items()}
                if rules_of(snapshot) == env.rules:  # a mix draws others once there are more house rules to draw from
                    env.games = restore_snapshot(snapshot, env.rules, len(env.games))
