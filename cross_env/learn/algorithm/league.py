"""A run's opponents: the agents that it was given, and snapshots of its own past."""

from collections.abc import Mapping, Sequence

import numpy as np
from torch import Tensor, nn

from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.learn.algorithm.objective import frozen_copy
from cross_env.learn.algorithm.rollout import Others
from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.settings.config import OpponentsConfig
from cross_env.util.arrays import Array
from cross_env.util.seeds import draw_seed


def most_crowded(steps: Sequence[int]) -> int:
    """Which of some rising steps to drop, so that the rest stay evenly spread. The last always stays."""
    return steps[min(range(1, len(steps) - 1), key=lambda index: steps[index + 1] - steps[index - 1], default=0)]


class _Snapshot(Player):
    """Samples its moves, as the learner did."""

    def __init__(self, env: TrainingEnv, module: nn.Module) -> None:
        super().__init__("a snapshot", 0)
        self._env, self._module = env, module

    def choose(self, games: GameArray, rows: Array) -> Array:
        policy = self._env.policy
        inputs = policy.inputs(self._module, *games.observe(policy.encoding, rows))
        with self._env.precision():
            return policy.actions(inputs, policy.decide(self._module, inputs).column.cpu().numpy())


class League:
    def __init__(self, config: OpponentsConfig, players: Sequence[Player]) -> None:
        self._config, self.players = config, players
        self._snapshots: dict[int, nn.Module] = {}  # by the update at which each was taken

    def take_snapshot_if_due(self, module: nn.Module, update: int) -> None:
        if self._config.snapshots and (update % self._config.snapshot_updates == 0 or not self._snapshots):
            self._snapshots[update] = frozen_copy(module)
            if len(self._snapshots) > self._config.snapshots:
                del self._snapshots[most_crowded(sorted(self._snapshots))]

    def seat(self, env: TrainingEnv, rng: np.random.Generator) -> Others:
        """For one rollout. It meets one snapshot, since many would each get too few games to be quick."""
        players = [player.fork(draw_seed(rng)) for player in self.players]
        weights = list(self._config.weights or [1.0] * len(players))
        if self._snapshots:
            players.append(_Snapshot(env, self._snapshots[rng.choice(sorted(self._snapshots))]))
            weights.append(float(np.mean(weights or 1)))
        # Each opponent gets a run of games. The ends of the runs wander, so that small shares are right on average.
        rows, sides = env.games.rows, env.rules.sides
        ends = np.cumsum(weights) / sum(weights) * self._config.share * len(rows)
        met = ends.searchsorted(rows - rows % sides + rng.random() * sides, "right")
        if self._config.share == 1:
            met = met.clip(max=len(players) - 1)
        rivals = np.arange(env.rules.players) % sides != rows[:, None] % sides
        return [(player, (met == index)[:, None] & rivals) for index, player in enumerate(players)]

    def state(self) -> dict[str, Tensor]:
        saved = ((update, snapshot.state_dict()) for update, snapshot in self._snapshots.items())
        return {f"{update}.{name}": tensor for update, weights in saved for name, tensor in weights.items()}

    def restore(self, module: nn.Module, state: Mapping[str, Tensor]) -> None:
        for update in {name.partition(".")[0] for name in state}:
            snapshot = self._snapshots[int(update)] = frozen_copy(module)
            snapshot.load_state_dict({name: state[f"{update}.{name}"] for name in snapshot.state_dict()})
