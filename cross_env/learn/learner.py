"""All that changes as one rank trains: the network, its optimizer and the games in progress."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from cross_env.agents.player import Player
from cross_env.learn import ppo
from cross_env.learn.checkpoints import Checkpoint, build_network, load_weights, read_checkpoint
from cross_env.learn.config import Config
from cross_env.learn.optimizer import Optimizer
from cross_env.learn.ranks import Ranks, choose_device
from cross_env.learn.rollout import Rollouts
from cross_env.learn.torch_network import MaskedPolicy, TorchNetwork
from cross_env.util.seeds import derive_seeds


class Learner:
    def __init__(self, config: Config, opponents: Sequence[Player], ranks: Ranks) -> None:
        self.config, self._opponents, self._ranks = config, opponents, ranks
        self.steps, self.seconds = 0, 0.0
        device = choose_device(config.run.device)
        if device.type == "cuda":
            torch.cuda.set_device(device)
        torch.manual_seed(config.seed)  # the same on every rank, so all start from the same weights
        self._network = build_network(config).to(device)
        self._policy = MaskedPolicy(self._network)
        self._optimizer = Optimizer(self._network, config.ppo.optimizer)
        self._rollouts = Rollouts(config, self._seeds(1)[0])

    def _seeds(self, count: int) -> list[int]:
        """Random numbers follow from the seed, the rank and the step, so a checkpoint need not hold them."""
        return derive_seeds(
            "training", self.config.seed + (self._ranks.rank << 64) + (self.steps << 96), count
        ).tolist()

    @property
    def progress(self) -> float:
        config = self.config
        return self.steps / config.steps if config.steps else self.seconds / (config.seconds or 1)

    def iterate(self) -> dict[str, float]:
        """Play one rollout and learn from it."""
        settings = self.config.ppo
        _, torch_seed, *seeds = self._seeds(2 + len(self._opponents))
        torch.manual_seed(torch_seed)
        opponents = [opponent.fork(seed) for opponent, seed in zip(self._opponents, seeds, strict=True)]
        samples = self._rollouts.collect(self._policy.eval(), opponents)
        statistics = ppo.update(self._policy.train(), self._optimizer, samples, settings, self.progress, self._ranks)
        self.steps += settings.games * settings.rollout_steps * self._ranks.size
        return statistics

    def network(self) -> TorchNetwork:
        training = Checkpoint(self.config, self.steps, self.seconds, self._ranks.size, {}).provenance
        return TorchNetwork(self._network, self.config.encoding, "the trained network", training)

    def checkpoint(self) -> Checkpoint:
        """Every rank must call this together."""
        weights = self._network.state_dict()
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            raise FloatingPointError("the network's weights are NaN or infinite")
        tensors = {f"network.{name}": tensor for name, tensor in weights.items()}
        tensors |= {f"optimizer.{name}": tensor for name, tensor in self._optimizer.state().items()}
        for rank, games in enumerate(self._ranks.gather(self._rollouts.env.get_state())):
            tensors |= {f"games.{rank}.{name}": torch.from_numpy(np.array(array)) for name, array in games.items()}
        return Checkpoint(self.config, self.steps, self.seconds, self._ranks.size, tensors)

    def start_from(self, source: Path) -> None:
        checkpoint = self._ranks.on_writer(lambda: read_checkpoint(source))
        load_weights(self._network, checkpoint, source)

    def restore(self, checkpoint: Checkpoint) -> None:
        load_weights(self._network, checkpoint, "the checkpoint")
        self._optimizer.restore(checkpoint.part("optimizer."))
        self.steps, self.seconds = checkpoint.steps, checkpoint.seconds
        env = self._rollouts.env
        if checkpoint.ranks == self._ranks.size:
            games = checkpoint.part(f"games.{self._ranks.rank}.")
            self._rollouts.step = env.set_state({name: tensor.numpy() for name, tensor in games.items()})
        else:
            self._rollouts.step = env.reset(self._seeds(1)[0])
