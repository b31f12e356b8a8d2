"""The table of built-in networks tells the truth about each."""

import numpy as np
import pytest
import torch

import cross_env
from cross_env.learn.settings.architectures import BUILT_IN
from cross_env.learn.settings.config_files import make_config

# Between them, these have every field.
SETTINGS = [
    {"variant": "double_cross", "observation": "history"},
    {"variant": "maltese_cross", "observation": "full"},
    {"variant": "all_fives", "reward": "match"},
    {"variant": "mexican_train", "max_pip": 6, "hand_size": 5, "first_turn": "chain", "reward": "match"},
]


def module_for(name, settings):
    torch.manual_seed(0)
    config = make_config({"network": name, **settings})
    return config.network.build(config.encoding), config


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_network_reads_every_field_but_the_history(name):
    read, fields = set(), set()
    for settings in SETTINGS:
        model, config = module_for(name, settings)
        network = model.as_network(config.encoding, config.reward, name, {})
        fields |= {*config.encoding.slices}
        env = cross_env.BatchEnv(num_envs=32, seed=0, observation=network.encoding.name, **network.rules.to_dict())
        step = env.reset()
        for _ in range(3):
            step = env.step(step.action_mask.argmax(axis=1))
        observations, masks = step.observation, step.action_mask
        outputs = network.evaluate(observations, masks)
        assert not np.isnan(outputs[-1]).any()
        for field, place in network.encoding.slices.items():
            changed = observations.copy()
            changed[:, place.start] = abs(changed[:, place.start] - 0.25)
            if not all(map(np.array_equal, network.evaluate(changed, masks), outputs)):
                read.add(field)
    assert read == fields - {"to_move", "history"} and not BUILT_IN[name].reads_history


@pytest.mark.parametrize("name", BUILT_IN)
def test_weights_fit_any_rules_if_the_row_says_so(name):
    modules = (module_for(name, settings)[0] for settings in SETTINGS)
    shapes = {tuple(tensor.shape for tensor in module.parameters()) for module in modules}
    assert (len(shapes) == 1) == BUILT_IN[name].any_rules
