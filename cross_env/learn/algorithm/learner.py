"""All that changes as one rank trains: the network, its optimizer, its opponents and the games in progress.

Each rank plays games of its own, and all take the same steps along their mean gradient.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cross_env.agents.player import Player
from cross_env.envs.snapshots import restore_snapshot, take_snapshot
from cross_env.learn.algorithm.league import League
from cross_env.learn.algorithm.optimizer import Optimizer
from cross_env.learn.algorithm.ppo import STATISTICS, Minibatches
from cross_env.learn.algorithm.rollout import Rollout
from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.distributed.devices import choose_device, seed_torch
from cross_env.learn.distributed.ranks import Ranks
from cross_env.learn.models.checkpoints import Checkpoint, load_weights
from cross_env.learn.models.modules import as_network, build_module, own_layers
from cross_env.learn.settings.config import Config
from cross_env.learn.settings.mix import draw_rules
from cross_env.learn.settings.rewards import Shaping
from cross_env.networks.network import Network
from cross_env.util.seeds import draw_seed, generator, seed_sequence


class OwnCode(NamedTuple):
    """What a config's names stand for."""

    network: Any  # a module or a factory that was given from Python, or None
    shaping: Shaping | None
    opponents: Sequence[Player]


class Learner:
    def __init__(self, config: Config, code: OwnCode, ranks: Ranks) -> None:
        self.config, self._shaping, self._ranks = config, code.shaping, ranks
        self.steps, self.seconds = 0, 0.0
        self.device = choose_device(config.run.device)
        seed_torch(config.seed, self.device)  # the same on every rank, so all start from the same weights
        self._module: nn.Module = build_module(config, code.network).to(self.device)
        self._optimizer = Optimizer(own_layers(self._module), config.ppo.optimizer)
        self._league = League(config.opponents, code.opponents)
        self._launched = 1 if ranks.shares_games else ranks.size
        self._steps_an_update = config.ppo.games * config.ppo.rollout_steps * self._launched
        self._envs = [self._new_env(index) for index in range(config.rule_sets)]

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
        rules, reward, games = config.rules, config.reward, range(config.ppo.games)[index :: config.rule_sets]
        if mix.draws:  # every rank draws the same, so that none has more work than another
            rng = np.random.default_rng(seed_sequence("mix", config.seed, self._generation(index, self.steps), index))
            rules, reward = draw_rules(mix.draws, mix.never, reward, rng)
        for player in self._league.players:
            player.check(rules)
        env = TrainingEnv(config, rules, reward, len(games[ranks.rank :: ranks.size] if ranks.shares_games else games))
        env.deal(self._rng("deals", index))
        return env

    def try_shaping(self) -> None:
        """On a few real moves, so that a mistake in it shows before anything is written."""
        if self._shaping:
            env = self._new_env(0)
            Rollout(env, 2, [], 0).play(env.policy.forward(self._module.eval()), self._rng("rollout"), self._shaping)

    def iterate(self, progress: float) -> dict[str, float]:
        """Play one rollout and learn from it, at this point of the schedules."""
        self._ranks.order("iterate", progress)
        seed_torch(draw_seed(self._rng("torch")), self.device)
        self._league.note(self._module, self.steps // self._steps_an_update)
        rng = self._rng("rollout")
        played = [(env, minibatches) for env in self._envs if (minibatches := self._play(env, rng))]
        statistics = self._learn(played, progress)
        before, self.steps = self.steps, self.steps + self._steps_an_update
        for index in range(len(self._envs) if self.config.mix.draws else 0):
            if self._generation(index, self.steps) > self._generation(index, before):
                self._envs[index] = self._new_env(index)
        return statistics

    def _precision(self) -> torch.autocast:
        wanted = self.config.run.precision == "bfloat16"
        return torch.autocast(self.device.type, torch.bfloat16, wanted, cache_enabled=False)

    def _play(self, env: TrainingEnv, rng: np.random.Generator) -> Minibatches | None:
        config, opponents = self.config, self._league.opponents(env, rng)
        rollout = Rollout(env, config.ppo.rollout_steps, opponents, config.opponents.share)
        with torch.no_grad(), self._precision():
            rollout.play(env.policy.forward(self._module.eval()), rng, self._shaping)
        samples = rollout.samples(config.ppo.gae_lambda)
        return Minibatches(samples, config.ppo, rng) if samples and not np.isnan(samples.returns).all() else None

    def _learn(self, played: list[tuple[TrainingEnv, Minibatches]], progress: float) -> dict[str, float]:
        ppo, module, parameters = self.config.ppo, self._module.train(), self._optimizer.parameters
        learning_rate = ppo.learning_rate * (1 - progress)
        entropy_weight = ppo.entropy_start + (ppo.entropy_end - ppo.entropy_start) * progress
        measured, size = [], sum(weights.numel() for weights in parameters)
        for _ in range(ppo.epochs * ppo.minibatches):
            # The gradient, and then the statistics. A tiny rollout can settle nothing, but every rank must step.
            total = torch.zeros(size + len(STATISTICS), device=self.device)
            for env, minibatches in played:
                with torch.enable_grad(), self._precision():
                    loss, statistics = minibatches.next_loss(env.policy.forward(module), entropy_weight)
                gradients = torch.autograd.grad(loss, parameters, materialize_grads=True)
                total += torch.cat([*(gradient.flatten() for gradient in gradients), statistics])
            mean = self._ranks.average(total / max(len(played), 1))
            norm = mean[:size].norm().item()
            if not np.isfinite(norm):
                raise FloatingPointError("the loss or its gradient is NaN or infinite")
            self._optimizer.step(
                mean[:size] * min(ppo.max_grad_norm / (norm + 1e-6), 1), learning_rate, ppo.weight_decay
            )
            measured.append(mean[size:].clone())
        return dict(zip(STATISTICS, torch.stack(measured).mean(dim=0).tolist(), strict=True))

    def network(self) -> Network:
        """A copy of the present weights, for the config's own game."""
        provenance = Checkpoint(self.config, self.steps, self.seconds, self._launched, {}).provenance
        return as_network(self._module, self.config, "the trained network", provenance)

    def _games_prefix(self, rank: int, index: int) -> str:
        return f"games.{rank}.{index}." if self.config.mix.draws else f"games.{rank}."

    def checkpoint(self) -> Checkpoint:
        self._ranks.order("checkpoint")
        weights = own_layers(self._module).state_dict()
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            raise FloatingPointError("the network's weights are NaN or infinite")
        parts: dict[str, Mapping[str, Tensor]]
        parts = {"network.": weights, "optimizer.": self._optimizer.state(), "snapshots.": self._league.state()}
        for rank, snapshots in enumerate(self._ranks.gather([take_snapshot(env.games) for env in self._envs])):
            for index, games in enumerate(snapshots):
                parts[self._games_prefix(rank, index)] = {name: torch.tensor(array) for name, array in games.items()}
        tensors = {prefix + name: tensor for prefix, part in parts.items() for name, tensor in part.items()}
        return Checkpoint(self.config, self.steps, self.seconds, self._launched, tensors)

    def start_from(self, weights: Mapping[str, Tensor], source: str) -> None:
        load_weights(own_layers(self._module), weights, source)
        self._ranks.order("start_from", weights, source)

    def restore(self, checkpoint: Checkpoint) -> None:
        """With another number of ranks than it was saved by, the games are dealt anew."""
        self._ranks.order("restore", checkpoint)
        load_weights(own_layers(self._module), checkpoint.part("network."), "the checkpoint")
        self._optimizer.restore(checkpoint.part("optimizer."))
        self._league.restore(self._module, checkpoint.part("snapshots."))
        self.steps, self.seconds = checkpoint.steps, checkpoint.seconds
        self._envs = [self._new_env(index) for index in range(len(self._envs))]
        ranks = len({name.partition(".")[0] for name in checkpoint.part("games.")})
        for index, env in enumerate(
            self._envs if (ranks, checkpoint.ranks) == (self._ranks.size, self._launched) else ()
        ):
            saved = checkpoint.part(self._games_prefix(self._ranks.rank, index))
            env.games = restore_snapshot({name: t.numpy() for name, t in saved.items()}, env.rules, len(env.games))
