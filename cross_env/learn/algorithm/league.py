"""A run's opponents or partners: the agents that it was given, and snapshots of its own past."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.learn.algorithm.objective import frozen_copy
from cross_env.learn.algorithm.rollout import Others
from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.devices import upload
from cross_env.learn.models.policies import Model
from cross_env.learn.settings.config import LeagueConfig
from cross_env.util.arrays import Array
from cross_env.util.seeds import draw_seed

_GOLDEN_RATIO = (1 + 5**0.5) / 2


def most_crowded(steps: Sequence[int]) -> int:
    """Which of some rising steps to drop, so that the rest stay evenly spread. The last always stays."""
    return steps[min(range(1, len(steps) - 1), key=lambda index: steps[index + 1] - steps[index - 1], default=0)]


class _Snapshot(Player):
    """Samples its moves, as the learner did."""

    def __init__(self, env: TrainingEnv, module: Model, seed: int) -> None:
        super().__init__("a snapshot", seed)
        self._env, self._module = env, module

    def choose(self, games: GameArray, rows: Array) -> Array:
        policy = self._env.policy
        inputs = policy.inputs(self._module, *games.observe(policy.encoding, rows))
        chance = upload(self._rng.random(len(rows), np.float32), policy.device)
        with self._env.precision():
            return policy.actions(inputs, policy.decide(self._module, inputs, chance).column.cpu().numpy())


class League:
    def __init__(self, config: LeagueConfig, players: Sequence[Player], partners: bool) -> None:
        self._config, self.players, self._partners = config, players, partners
        self._snapshots: dict[int, Model] = {}  # by the update at which each was taken

    def take_snapshot_if_due(self, module: Model, update: int) -> None:
        if self._config.snapshots and (update % self._config.snapshot_updates == 0 or not self._snapshots):
            self._snapshots[update] = frozen_copy(module)
            if len(self._snapshots) > self._config.snapshots:
                del self._snapshots[most_crowded(sorted(self._snapshots))]

    def seat(self, env: TrainingEnv, rng: np.random.Generator) -> Others:
        """For one rollout. It meets one snapshot, since many would each get too few games to be quick."""
        if self._partners and not env.rules.teams:  # a mix may draw such rules
            return []
        players = [player.fork(draw_seed(rng)) for player in self.players]
        weights = list(self._config.weights or [1.0] * len(players))
        if self._snapshots:
            players.append(_Snapshot(env, self._snapshots[rng.choice(sorted(self._snapshots))], draw_seed(rng)))
            weights.append(float(np.mean(weights or 1)))
        # The learner has the seat `row % sides` of each game. Each member gets a run of games, in which the ends
        # wander, so that small shares are right on average. Partners' runs are shuffled, to meet every opponent.
        rows, sides, seats = env.games.rows, env.rules.sides, np.arange(env.rules.players)
        places = rows - rows % sides + rng.random() * sides
        if self._partners:
            places = places[(rows // sides * _GOLDEN_RATIO % 1).argsort(kind="stable")]
        met = (np.cumsum(weights) / sum(weights) * self._config.share * len(rows)).searchsorted(places, "right")
        if self._config.share == 1:
            met = met.clip(max=len(players) - 1)
        own = rows[:, None] % sides
        theirs = seats == own + sides if self._partners else seats % sides != own
        return [(player, (met == index)[:, None] & theirs) for index, player in enumerate(players)]

    def state(self) -> dict[str, Tensor]:
        saved = ((update, snapshot.state_dict()) for update, snapshot in self._snapshots.items())
        return {f"{update}.{name}": tensor for update, weights in saved for name, tensor in weights.items()}

    def restore(self, module: Model, state: Mapping[str, Tensor]) -> None:
        for update in {name.partition(".")[0] for name in state}:
            snapshot = self._snapshots[int(update)] = frozen_copy(module)
            own = {name.partition(".")[2]: rows for name, rows in state.items() if name.startswith(f"{update}.")}
            snapshot.load_state_dict({name: torch.as_tensor(rows) for name, rows in own.items()})
