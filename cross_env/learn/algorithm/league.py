"""A run's opponents: the agents that it was given, and snapshots of its own past."""

import copy
from collections.abc import Mapping, Sequence

import numpy as np
from torch import Tensor, nn

from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.learn.algorithm.rollout import decide
from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.models.policies import Forward
from cross_env.learn.settings.config import OpponentsConfig
from cross_env.util.arrays import Array
from cross_env.util.seeds import draw_seed


def most_crowded(steps: Sequence[int]) -> int:
    """Which of some rising steps to drop, so that the rest stay evenly spread. The last always stays."""
    return steps[min(range(1, len(steps) - 1), key=lambda index: steps[index + 1] - steps[index - 1], default=0)]


class _Snapshot(Player):
    """Samples its moves, as the learner did."""

    def __init__(self, env: TrainingEnv, forward: Forward, seed: int) -> None:
        super().__init__("a snapshot", seed)
        self._env, self._forward = env, forward

    def choose(self, games: GameArray, rows: Array) -> Array:
        inputs = self._env.policy.inputs(*games.observe(self._env.encoding, rows))
        return decide(self._forward, inputs, self._rng).actions


class League:
    def __init__(self, config: OpponentsConfig, players: Sequence[Player]) -> None:
        self._config, self.players = config, players
        self._snapshots: dict[int, nn.Module] = {}  # by the update at which each was taken

    def note(self, module: nn.Module, update: int) -> None:
        if self._config.snapshots and (update % self._config.snapshot_updates == 0 or not self._snapshots):
            self._snapshots[update] = copy.deepcopy(module).eval().requires_grad_(False)
            if len(self._snapshots) > self._config.snapshots:
                del self._snapshots[most_crowded(sorted(self._snapshots))]

    def opponents(self, env: TrainingEnv, rng: np.random.Generator) -> list[Player]:
        """For one rollout. It meets one snapshot, since many would each get too few games to be quick."""
        players = [player.fork(draw_seed(rng)) for player in self.players]
        if self._snapshots:
            snapshot = self._snapshots[rng.choice(sorted(self._snapshots))]
            players.append(_Snapshot(env, env.policy.forward(snapshot), draw_seed(rng)))
        return players

    def state(self) -> dict[str, Tensor]:
        saved = ((update, snapshot.state_dict()) for update, snapshot in self._snapshots.items())
        return {f"{update}.{name}": tensor for update, weights in saved for name, tensor in weights.items()}

    def restore(self, module: nn.Module, state: Mapping[str, Tensor]) -> None:
        for update in {name.partition(".")[0] for name in state}:
            snapshot = self._snapshots[int(update)] = copy.deepcopy(module).eval().requires_grad_(False)
            snapshot.load_state_dict({name: state[f"{update}.{name}"] for name in snapshot.state_dict()})
