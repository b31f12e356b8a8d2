"""Is a wider reader a better one? Several learn from the same games of a frozen player, and then read it on new deals.

It takes about a quarter of an hour on one core, and uses a GPU if there is one.
"""

import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from log_loss import log_loss_ratio
from measuring import print_table
from torch import Tensor

from cross_env.agents.agent import as_agent
from cross_env.agents.network_player import NetworkPlayer
from cross_env.learn.algorithm.objective import belief_loss
from cross_env.learn.algorithm.optimizer import Optimizer
from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.devices import CudaGraphs, choose_device, upload
from cross_env.learn.models.universal_module import UniversalWeights
from cross_env.learn.storage.initial_weights import initial_weights
from cross_env.networks.reader import reader_shapes
from cross_env.networks.universal import Parts
from cross_env.rules.variants import make_rules

PLAYER = "expert-v3"  # at temperature 1, in two-player Cross
WIDTHS = 12, 24, 48, 96
GAMES, HANDS_TO_READ = 2048, 4_000
DEVICE, START = choose_device("auto"), initial_weights(PLAYER, make_rules())
CONFIG = START.config


def frozen_games() -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Each mover's observation and mask, and the other hand. Several envs take turns, so that batches differ."""
    player, rng = CONFIG.network.build(CONFIG.encoding).to(DEVICE), np.random.default_rng(0)
    player.start_from(START.part("network."), PLAYER)
    envs = [TrainingEnv(CONFIG, CONFIG.rules, "win", GAMES, player, None, DEVICE) for _ in range(24)]
    for env in envs:
        env.deal(rng)
    while True:
        for env in envs:
            seen, games = env.games.observe(env.encoding, env.games.rows), env.games
            hands = games.tiles_in("other_hands", games.turn).reshape(GAMES, -1) != 0
            inputs, chance = env.policy.inputs(player, *seen), upload(rng.random(GAMES, np.float32), DEVICE)
            env.step(env.policy.actions(inputs, env.policy.decide(player, inputs, chance).column.cpu().numpy()))
            yield upload(seen[0], DEVICE), upload(seen[1], DEVICE), upload(hands, DEVICE)


class Student:
    def __init__(self, width: int) -> None:
        self.model = UniversalWeights(1, 1, Parts(width)).to(DEVICE)
        self._policy = self.model.policy(CONFIG.encoding, "win", DEVICE)
        self.optimizer = Optimizer({name: self.model.get_parameter(name) for name in reader_shapes(width)}, CONFIG.ppo)

    def gradient(self, observation: Tensor, action_mask: Tensor, hands: Tensor) -> Tensor:
        loss = belief_loss(self._policy.belief(self.model, observation, action_mask), hands)
        parts = torch.autograd.grad(loss, self.optimizer.parameters, materialize_grads=True)
        return torch.cat([part.flatten() for part in parts])


def main(batches: int = 2_500) -> None:
    torch.manual_seed(0)
    students, graphs = [*map(Student, WIDTHS)], CudaGraphs(DEVICE.type == "cuda")
    for number, batch in zip(range(batches), frozen_games(), strict=False):
        rate = CONFIG.ppo.reader_learning_rate * (1 - number / batches)
        for student in students:
            student.optimizer.step(graphs(student.gradient, *batch), rate, graphs)
    read = partial(log_loss_ratio, player=PLAYER, seats=(1,), hands=HANDS_TO_READ, seed=2027, temperature=1)
    rows = []
    for width, student in zip(WIDTHS, students, strict=True):
        found = read(as_agent(NetworkPlayer(student.model.as_network(CONFIG.encoding, "win", "a reader", {}))))
        rows.append([str(width), f"{sum(map(Tensor.numel, student.optimizer.parameters)):,}", str(found)])
    print_table(["width", "weights", "log-loss over that of `held`"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
