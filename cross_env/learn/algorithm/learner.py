"""All that changes as one rank trains: the network, its optimizer, its opponents and the games in progress.

Each rank plays games of its own, and all take the same steps along their mean gradient.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cross_env.agents.demonstrations import Choices
from cross_env.agents.player import Player
from cross_env.envs.own_reward import RewardFunction
from cross_env.envs.snapshots import restore_snapshot, rules_of, take_snapshot
from cross_env.learn.algorithm.league import League
from cross_env.learn.algorithm.objective import Loss, Objective
from cross_env.learn.algorithm.optimizer import Optimizer
from cross_env.learn.algorithm.rollout import Batch, BeliefTargets, Experience, Rollout, demonstrated
from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.devices import CudaGraphs, seed_torch
from cross_env.learn.distributed.ranks import Ranks
from cross_env.learn.models.policies import Model
from cross_env.learn.settings.config import Config
from cross_env.learn.settings.mix import draw_rules
from cross_env.learn.settings.rewards import Shaping
from cross_env.learn.storage.checkpoints import Checkpoint
from cross_env.networks.network import Network
from cross_env.networks.reader import reader_shapes
from cross_env.util.seeds import draw_seed, generator, seed_sequence

_LEAST_GAMES_TO_HALVE = 8192  # an estimate: fewer are stepped in less time than a second replay takes


class OwnCode(NamedTuple):
    """What a config's names stand for."""

    network: Any  # a module or a factory that was given from Python, or None
    shaping: Shaping | None = None
    opponents: Sequence[Player] = ()
    partners: Sequence[Player] = ()
    reward: RewardFunction | None = None
    loss: Loss | None = None
    demonstrations: Choices | None = None


def _env_count(config: Config, device: torch.device) -> int:
    """One for each set of rules. On a GPU, one half of many games is stepped while it works on the other."""
    halved = device.type == "cuda" and not config.mix.draws and config.ppo.games >= _LEAST_GAMES_TO_HALVE
    return 2 if halved else config.rule_sets


class Learner:
    def __init__(self, config: Config, code: OwnCode, ranks: Ranks, device: torch.device, graphs: CudaGraphs) -> None:
        self.config, self._code, self._ranks, self.device, self._graphs = config, code, ranks, device, graphs
        self.steps, self.seconds = 0, 0.0
        seed_torch(config.seed, self.device)  # the same on every rank, so all start from the same weights
        self._objective = Objective(config, config.network.build(config.encoding, code.network), code.loss, self.device)
        self._actor, self._critic = self._objective.actor, self._objective.critic
        _set_mode(self._actor, training=bool(config.imitate))
        self._running = sorted(dict(self._actor.named_buffers()).keys() & self._actor.state_dict().keys())
        self._optimizer = Optimizer(self._trained(), config.ppo, reader_shapes(config.network.reader))
        leagues = {
            "snapshots.": (config.opponents, code.opponents, False),
            "partners.": (config.partners, code.partners, True),
        }
        self._leagues = {prefix: League(*league) for prefix, league in leagues.items() if league[0].has_members}
        self._launched = 1 if ranks.shares_games else ranks.size
        self._steps_an_update = config.ppo.games * config.ppo.rollout_steps * self._launched
        self._env_count = _env_count(config, self.device)
        self._envs = [self._new_env(index) for index in range(self._env_count)]

    def update(self, progress: float) -> dict[str, float]:
        """Play one rollout and learn from it, at this point of the schedules."""
        self._ranks.order("update", progress)
        ppo, names, rng = self.config.ppo, self._objective.statistics, self._rng("rollout")
        seed_torch(draw_seed(self._rng("torch")), self.device)
        learning_rate = ppo.learning_rate * (1 - progress)
        entropy_weight = ppo.entropy_start + (ppo.entropy_end - ppo.entropy_start) * progress
        entropy_tensor = torch.full((), entropy_weight, device=self.device)
        for league in self._leagues.values():
            league.take_snapshot_if_due(self._actor, self.steps // self._steps_an_update)

        played = self._play(self._envs, rng)

        measured, size = [], sum(weights.numel() for weights in self._optimizer.parameters)
        for _ in range(ppo.epochs):
            epochs = [experience.minibatches(ppo.minibatches, self._graphs.enabled, rng) for experience in played]
            for _ in range(ppo.minibatches):  # a tiny rollout can settle nothing, but every rank must step
                total = torch.zeros(size + len(names), device=self.device)
                for env, batch, targets in map(next, epochs):
                    gradient = self._graphs(self._gradient, batch, targets, entropy_tensor, of=env)
                    total.add_(gradient, alpha=1 / len(played))
                mean = self._ranks.average(total)
                norm = self._optimizer.step(mean[:size], learning_rate, self._graphs)
                measured.append(torch.cat([norm.view(1), mean[size:]]))
        mean_norm, *statistics = torch.stack(measured).mean(dim=0).tolist()
        if not np.isfinite(mean_norm):
            raise FloatingPointError("the loss or its gradient is NaN or infinite")

        self._update_running_statistics(played, rng)
        self._objective.move_magnet()
        before, self.steps = self.steps, self.steps + self._steps_an_update
        for index in range(len(self._envs) if self.config.mix.draws else 0):
            if self._generation(index, self.steps) > self._generation(index, before):
                self._graphs.clear()
                self._envs[index] = self._new_env(index)
        return dict(zip(names, statistics, strict=True))

    def _play(self, envs: Sequence[TrainingEnv], rng: np.random.Generator) -> list[Experience]:
        code, ppo, rollouts = self._code, self.config.ppo, []
        if code.demonstrations:
            return [demonstrated(code.demonstrations, env, ppo.rollout_steps, rng) for env in envs]
        for env in envs:
            others = [member for league in self._leagues.values() for member in league.seat(env, rng)]
            rollouts.append(Rollout(env, others, self._graphs, ppo.rollout_steps, code.shaping, bool(code.loss), rng))
            rollouts[-1].ask()
        for _ in range(ppo.rollout_steps):
            for rollout in rollouts:
                rollout.move()
                rollout.ask()
        return [experience for rollout in rollouts if (experience := rollout.experience(ppo.gae_lambda))]

    def _gradient(
        self, env: TrainingEnv, batch: Batch, targets: BeliefTargets | None, entropy_weight: Tensor
    ) -> Tensor:
        """As one vector, followed by the objective's statistics."""
        with torch.enable_grad(), env.precision():
            loss, statistics = self._objective.loss(env, batch, targets, entropy_weight)
        gradients = torch.autograd.grad(loss, self._optimizer.parameters, materialize_grads=True)
        logged = (statistics[name].detach().float() for name in self._objective.statistics)
        return torch.cat([part.flatten() for part in (*gradients, *logged)])

    def _update_running_statistics(self, played: Sequence[Experience], rng: np.random.Generator) -> None:
        """Those of batch norm and its like stay as they are during an update, and see one minibatch after it."""
        if not self._running:
            return
        for experience in played:
            env, batch, _ = next(experience.minibatches(self.config.ppo.minibatches, False, rng))
            if len(batch.column) > 1:  # one row has no variance
                with torch.no_grad():
                    env.policy.forward(self._actor.train(), batch.inputs)
        _set_mode(self._actor, training=bool(self.config.imitate))
        buffers = [self._actor.get_buffer(name) for name in self._running]
        for buffer, *of_ranks in zip(buffers, *self._ranks.gather(buffers), strict=True):
            buffer.copy_(torch.stack(of_ranks).mean(dim=0) if buffer.is_floating_point() else of_ranks[0])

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
        for player in (*self._code.opponents, *self._code.partners):
            player.check(rules)
        size = len(games[ranks.rank :: ranks.size] if ranks.shares_games else games)
        paid = self._code.reward if self._code.reward and reward == config.reward else reward
        env = TrainingEnv(config, rules, paid, size, self._actor, self._critic, self.device)
        env.deal(self._rng("deals", index))
        return env

    def try_own_code(self) -> None:
        """On real moves, so that a mistake in the user's functions shows before anything is written."""
        if self._code.reward or self._code.shaping or self._code.loss:
            rng = self._rng("rollout")
            for experience in self._play([self._new_env(0)], rng):
                minibatch = next(experience.minibatches(self.config.ppo.minibatches, False, rng))
                self._gradient(*minibatch, torch.full((), self.config.ppo.entropy_start, device=self.device))
            self._graphs.clear()

    def _modules(self) -> dict[str, Model]:
        """As a checkpoint names them."""
        modules = {"network.": self._actor, "magnet.": self._objective.magnet, "critic.": self._critic}
        return {prefix: module for prefix, module in modules.items() if module is not None}

    def _trained(self) -> dict[str, Tensor]:
        weights: dict[str, Tensor] = dict(self._actor.layers.named_parameters())
        if not any(tensor.requires_grad for tensor in weights.values()):
            raise ValueError("the network has no weights to train")
        if self._critic is not None:
            weights.update(self._critic.named_parameters(".critic"))  # no name in a user's network starts with a dot
        return {name: tensor for name, tensor in weights.items() if tensor.requires_grad}

    def weights(self) -> Tensor:
        """A copy of all that are trained, as one vector on the CPU."""
        return nn.utils.parameters_to_vector(self._optimizer.parameters).detach().cpu()

    def network(self) -> Network:
        """A copy of the present weights, for the config's own game."""
        provenance = Checkpoint(self.config, self.steps, self.seconds, self._launched, {}).provenance
        return self._actor.as_network(self.config.encoding, self.config.reward, "the trained network", provenance)

    def _games_prefix(self, rank: int, index: int) -> str:
        return f"games.{rank}.{index}." if self.config.mix.draws or self._env_count > 1 else f"games.{rank}."

    def checkpoint(self) -> Checkpoint:
        self._ranks.order("checkpoint")
        parts: dict[str, Mapping[str, Tensor]]
        parts = {prefix: module.layers.state_dict() for prefix, module in self._modules().items()}
        if not all(tensor.isfinite().all() for weights in parts.values() for tensor in weights.values()):
            raise FloatingPointError("the network's weights are NaN or infinite")
        parts |= {"optimizer.": self._optimizer.state()}
        parts |= {prefix: league.state() for prefix, league in self._leagues.items()}
        for rank, snapshots in enumerate(self._ranks.gather([take_snapshot(env.games) for env in self._envs])):
            for index, games in enumerate(snapshots):
                parts[self._games_prefix(rank, index)] = {name: torch.tensor(array) for name, array in games.items()}
        tensors = {prefix + name: tensor for prefix, part in parts.items() for name, tensor in part.items()}
        return Checkpoint(self.config, self.steps, self.seconds, self._launched, tensors)

    def start_from(self, weights: Mapping[str, Tensor], source: str) -> None:
        self._actor.start_from(weights, source)
        for module in (self._objective.magnet, self._critic):
            if isinstance(module, type(self._actor)):
                module.load_state_dict(self._actor.state_dict(), strict=False)  # a critic has no reader
        self._ranks.order("start_from", weights, source)

    def restore(self, checkpoint: Checkpoint) -> None:
        """If the games were shared out in another way when it was saved, they are dealt anew."""
        self._ranks.order("restore", checkpoint)
        for prefix, module in self._modules().items():
            module.load_weights(checkpoint.part(prefix), "the checkpoint")
        critic = {f".critic.{name}": rows for name, rows in checkpoint.part("critic.").items()}
        self._optimizer.restore(checkpoint.part("optimizer."), checkpoint.part("network.") | critic)
        for prefix, league in self._leagues.items():
            league.restore(self._actor, checkpoint.part(prefix))
        self.steps, self.seconds = checkpoint.steps, checkpoint.seconds
        self._envs = [self._new_env(index) for index in range(len(self._envs))]
        saved = {f"{name.rpartition('.')[0]}." for name in checkpoint.tensors if name.startswith("games.")}
        ranks, indexes = range(self._ranks.size), range(self._env_count)
        if checkpoint.ranks == self._launched and saved == {self._games_prefix(r, i) for r in ranks for i in indexes}:
            for index, env in enumerate(self._envs):
                games = checkpoint.part(self._games_prefix(self._ranks.rank, index))
                snapshot = {name: np.asarray(tensor) for name, tensor in games.items()}
                if rules_of(snapshot) == env.rules:  # a mix draws others once there are more house rules to draw from
                    env.games = restore_snapshot(snapshot, env.rules, len(env.games))


def _set_mode(module: nn.Module, training: bool) -> None:
    """PPO compares the policy with itself as it played, so it runs without dropout or a batch's own statistics."""
    for layer in module.train(training).modules():
        if isinstance(layer, nn.RNNBase) and not training:  # cuDNN gives these a gradient only in training mode
            layer.train().dropout = 0
