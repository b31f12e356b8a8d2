"""What a reader learns from: a seat's observation, beside the hands that it could not see."""

import torch
from torch import Tensor, nn

from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.models.accelerator import upload
from cross_env.learn.models.rows import Rows
from cross_env.learn.models.universal_module import weights_of
from cross_env.rules.encodings import encoding_for
from cross_env.util.arrays import Array

STEPS_BETWEEN_SHOWDOWNS = 5  # the hands change little from one move to the next
_GAMES_FOR_ONE_WITHOUT_EVENTS = 11  # so that the same weights can play from the `belief` encoding


def showdown(env: TrainingEnv, seats: Array) -> Rows:
    """For one seat of each of the env's games."""
    observations = env.games.observe(env.encoding, env.games.rows, seats)[0]
    if env.encoding.name == "events":
        observations[::_GAMES_FOR_ONE_WITHOUT_EVENTS, encoding_for(env.rules, "belief").size :] = 0
    hands = env.games.observe(env.full_encoding, env.games.rows, seats)[0][:, env.full_encoding.slices["other_hands"]]
    return {"observation": upload(observations, env.policy.device), "hands": upload(hands != 0, env.policy.device)}


def belief_loss(env: TrainingEnv, actor: nn.Module, rows: Rows) -> Tensor:
    """The log-loss, as a mean over the tiles of the set and the other hands."""
    assert env.belief
    with torch.autocast(env.policy.device.type, enabled=False):
        (chances,) = env.belief(observation=rows["observation"], **weights_of(actor))
    return -(torch.where(rows["hands"], chances, 1 - chances) + 1e-5).log().mean()
