"""Networks and agents as a user would write them, for `module:name`."""

import os
from pathlib import Path

import torch
from torch import nn


class Flat(nn.Module):
    def __init__(self, observation_size, num_actions, hidden=16):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(observation_size, hidden), nn.Tanh(), nn.Dropout(0.05))
        self.policy, self.value = nn.Linear(hidden, num_actions), nn.Linear(hidden, 1)

    def forward(self, observation, action_mask):
        hidden = self.body(observation)
        return self.policy(hidden), self.value(hidden)


class Extreme(Flat):
    def forward(self, observation, action_mask):
        logits, value = super().forward(observation, action_mask)
        return logits * 1e7 - 1e12, value


class Witness(Flat):
    """Leaves each rank's weights and observations in the folder WITNESS names."""

    def forward(self, observation, action_mask):
        if "WITNESS" in os.environ and not self.training and not torch.compiler.is_exporting():
            path = Path(os.environ["WITNESS"], f"rank-{os.environ['RANK']}-{len(observation)}.pt")
            torch.save({"weights": self.state_dict(), "observation": observation}, path)
        return super().forward(observation, action_mask)


class FrozenBatch(Flat):
    def forward(self, observation, action_mask):
        return super().forward(observation.reshape(len(observation), -1), action_mask)


class NoValue(Flat):
    def forward(self, observation, action_mask):
        return super().forward(observation, action_mask)[0]


class FirstMove:
    def act(self, view):
        return view.legal_moves()[0]


class AlwaysPasses:
    def act(self, view):
        return "pass"


def misshapen(moves):
    return moves.rewards + moves.observation


def with_absolute_error(batch):
    return batch.loss + 0.1 * (batch.value - batch.returns).abs().mean()


faults = []


def faulty_loss(batch):
    """The usual loss, but that it is put through each of `faults` once."""
    return faults.pop()(batch.loss) if faults else batch.loss


def shed_pips(outcome):
    return -outcome.pips / 10
