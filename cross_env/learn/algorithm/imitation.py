"""Samples from a file of another player's choices, in the place of a rollout."""

import numpy as np
from torch import nn

from cross_env.agents.demonstrations import Choices
from cross_env.learn.algorithm.minibatches import Samples
from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.models.accelerator import upload
from cross_env.learn.models.rows import map_rows
from cross_env.networks.universal import ILLEGAL


def demonstrated_samples(
    choices: Choices, env: TrainingEnv, actor: nn.Module, steps: int, rng: np.random.Generator
) -> Samples:
    """As many as `steps` in each of the env's games would give."""
    policy, count = env.policy, len(env.games) * steps
    drawn = choices.take(rng.choice(len(choices.action), count, replace=count > len(choices.action)))
    logits = np.log(drawn.policy, out=np.full_like(drawn.policy, ILLEGAL), where=drawn.policy > 0)
    arrays = {
        "batch": {
            "action": drawn.action,
            "old_log_prob": logits[np.arange(count), drawn.action],
            "returns": drawn.reward * env.reward_scale,
            "advantage": np.zeros_like(drawn.reward),
        },
        "by_action": {"observation": drawn.observation, "action_mask": drawn.action_mask != 0, "old_logits": logits},
    }
    rows = map_rows(lambda array: upload(array, policy.device), arrays)
    return Samples(rows | {"inputs": policy.inputs(actor, drawn.observation, drawn.action_mask)}, np.arange(count))
