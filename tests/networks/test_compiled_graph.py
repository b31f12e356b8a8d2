"""The engine runs a trace, and its gradient, as torch does."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from support import label

import cross_env
from cross_env.learn.models.policies import GridPolicy, LegalMovePolicy
from cross_env.learn.models.universal_module import UniversalWeights
from cross_env.networks.compiled_graph import CompiledGraph
from cross_env.networks.tracing import BATCH, Graph
from cross_env.networks.universal import Parts
from cross_env.rules.encodings import encoding_for

GAMES = [
    {"variant": "cross"},
    {"variant": "all_fives", "teams": True, "match": True},
    {"variant": "mexican_train", "max_pip": 6, "hand_size": 4, "players": 5},
    {"variant": "block", "max_pip": 2},
]


def some_positions(options, count):
    batch = cross_env.BatchEnv(num_envs=count, seed=0, observation="events", **options)
    step = batch.reset()
    for _ in range(4):
        step = batch.step(step.action_mask.argmax(axis=1))
    return batch, step


@pytest.mark.parametrize(("width", "count"), [(1, 1), (19, 131)])
@pytest.mark.parametrize("options", GAMES, ids=label)
def test_the_network_and_its_gradient_are_torchs(options, width, count):
    (batch, step), parts, found = some_positions(options, count), Parts(width, True), []
    torch.manual_seed(0)
    module, mask = UniversalWeights(width, 2, parts), torch.tensor(step.action_mask != 0)
    for weights in module.parameters():
        torch.nn.init.normal_(weights, 0.02, 0.1)
    for kind in (GridPolicy, LegalMovePolicy):
        policy = kind(encoding_for(batch.rules, "events"), "win", parts, torch.device("cpu"))
        inputs = policy.inputs(module, step.observation, step.action_mask)
        logits, value, _ = policy.forward(module, inputs)
        outputs = torch.cat([policy.by_action(inputs, logits)[mask], value])
        loss = outputs @ torch.arange(len(outputs)).sin().add(0.3)
        found.append([outputs, *torch.autograd.grad(loss, [*module.parameters()], materialize_grads=True)])
    assert any(gradient.any() for gradient in found[0][1:])
    for expected, ours in zip(*found, strict=True):
        torch.testing.assert_close(ours, expected, rtol=0, atol=1e-3 * expected.abs().max().item() + 1e-7)


@pytest.mark.parametrize("options", GAMES, ids=label)
def test_a_position_gets_the_same_bits_in_any_batch(options):
    batch, step = some_positions(options, 70)
    network = cross_env.load_agent("expert")._player.network(batch.rules)
    size = network.encoding.size
    whole = network.evaluate(step.observation[:, :size], step.action_mask)
    for rows in (slice(66, 67), slice(3, 20)):
        part = network.evaluate(step.observation[rows, :size], step.action_mask[rows])
        assert all(np.array_equal(few, many[rows]) for few, many in zip(part, whole, strict=True))


def test_exp_and_log_are_right_to_float32s_precision():
    given, numbers = Graph().input("x", [BATCH]), np.linspace(-60, 60, 10_001, dtype=np.float32)
    (powers,) = CompiledGraph([given.exp()])({"x": numbers}, len(numbers))
    (logs,) = CompiledGraph([given.log()])({"x": powers}, len(numbers))
    np.testing.assert_allclose(powers, np.exp(numbers.astype(float)), rtol=4e-7)
    np.testing.assert_allclose(logs, np.log(powers.astype(float)), rtol=4e-7, atol=2e-7)


def test_an_input_of_another_shape_is_refused_before_the_engine_reads_it():
    with pytest.raises(ValueError, match=r"x must be shaped \(2, 3\), not \(2, 2\)"):
        CompiledGraph([Graph().input("x", [BATCH, 3]) + 1])({"x": np.zeros((2, 2))}, 2)


def test_it_runs_uncompiled():
    code = "import cross_env; print(cross_env.load_agent('easy').value(cross_env.Game(seed=3).view()))"
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert float(printed) == pytest.approx(cross_env.load_agent("easy").value(cross_env.Game(seed=3).view()), abs=1e-5)
