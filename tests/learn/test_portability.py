"""Exported files load in other runtimes, and choose the same moves there."""

import json
import re
from pathlib import Path

import numpy as np
import onnx
import own_code
import pytest
import torch
import tract
from client_support import decisions
from support import DATA, EXTREME_GAMES, MATCHES, VARIANTS

import cross_env
from cross_env.integrations.networks import suit_network
from cross_env.networks.onnx_network import OnnxNetwork

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[2] / "docs" / "game-makers.md").read_text()
OPERATORS = set(re.findall(r"`(\w+)`", re.search(r"only these operators:(.*?)\.\s", PAGE, re.DOTALL)[1]))


def assert_plain(path):
    model = onnx.load(path)
    onnx.checker.check_model(model)
    assert {node.op_type for node in model.graph.node} <= OPERATORS
    for tensor in (*model.graph.input, *model.graph.output):
        tensor.type.tensor_type.shape.dim[0].dim_value = 3
    for tensor in onnx.shape_inference.infer_shapes(model, strict_mode=True).graph.value_info:
        assert all(size.dim_value for size in tensor.type.tensor_type.shape.dim), "the batch decides every shape"


def assert_same_moves_in_tract(path, source=None):
    """As in onnxruntime, and as `source` plays."""
    network, runnable = OnnxNetwork.load(path), tract.onnx().load(path).into_model().into_runnable()
    views = decisions(network.rules.to_dict(), 60)
    observations = np.stack([view.observation(network.encoding.name) for view in views])
    masks = np.stack([view.action_mask() for view in views])
    expected = network.evaluate(observations, masks)[0]
    choices = [runnable.run([observations[:size], masks[:size]])[0].to_numpy().argmax(axis=1) for size in (1, 60)]
    for actions in choices + ([[source.act(view) for view in views]] if source else []):
        # Only moves that are level to within rounding may be told apart differently.
        assert (expected[range(len(actions)), actions] >= expected[: len(actions)].max(axis=1) - 1e-4).all()


SHIPPED = [("expert", {"variant": variant}) for variant in VARIANTS]
SHIPPED += [("easy", {}), ("medium", {}), *(("expert", options) for options in (*EXTREME_GAMES[::2], *MATCHES[::4]))]


@pytest.mark.parametrize(("name", "options"), SHIPPED, ids=str)
def test_a_shipped_opponent_exports_with_plain_operators_and_the_same_moves(name, options, tmp_path):
    observation = "events" if name == "expert" else None
    path = cross_env.export(name, tmp_path / "agent.onnx", observation=observation, **options)
    assert_plain(path)
    assert_same_moves_in_tract(path, cross_env.load_agent(name))


def test_so_does_expert_without_events(tmp_path):
    path = cross_env.export("expert", tmp_path / "agent.onnx", variant="block", teams=True)
    assert_plain(path)
    assert_same_moves_in_tract(path)


def test_a_file_exported_from_expert_v1_keeps_the_outputs_that_it_had(tmp_path):
    reference = json.loads((DATA / "frozen" / "cross-expert-v1-hand.json").read_text())
    network = OnnxNetwork.load(cross_env.export(DATA / "exported-expert-v1.onnx", tmp_path / "agent.onnx"))
    game = cross_env.Game.from_deal(**reference["rules"], **reference["deal"])
    for position in reference["positions"]:
        view = game.view()
        np.testing.assert_allclose(view.observation(), position["observation"], atol=1e-6)
        logits, value = network.predict(view.observation()[None], view.action_mask()[None])
        np.testing.assert_allclose([*logits[0], *value], [*position["logits"], position["value"]], atol=1e-3)
        game.play(position["move"])
    assert game.over


@pytest.mark.parametrize(
    ("rules", "observation"),
    [
        ({"variant": "all_fives", "players": 2}, "basic"),
        ({"variant": "double_cross", "teams": True, "hand_size": 5, "match": True, "target": 5}, "history"),
        ({"variant": "mexican_train", "max_pip": 6, "hand_size": 4}, "belief"),
    ],
    ids=str,
)
def test_the_suit_network_exports_with_torchs_moves_over_whole_hands_and_in_tract(rules, observation, tmp_path):
    torch.manual_seed(0)
    network = suit_network(observation=observation, width=8, **rules)
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.1)
    agent = cross_env.load_agent(path := cross_env.export(network, tmp_path / "a.onnx"))
    assert list(tmp_path.glob("[!.]*")) == [path]
    assert_same_moves_in_tract(path)

    for size in (1, 1024):
        env = cross_env.BatchEnv(num_envs=size, seed=0, observation=observation, skip_forced=False, **rules)
        step, finished, chosen = env.reset(), np.zeros(size, bool), set()
        while not finished.all():
            with torch.no_grad():
                logits = network(torch.tensor(step.observation), torch.tensor(step.action_mask))[0].numpy()
            logits[step.action_mask == 0] = -np.inf
            actions = agent.act_batch(step.observation, step.action_mask)
            # Only moves that are level to within rounding may be told apart differently.
            best = logits.max(axis=1)
            assert (logits[np.arange(size), actions] >= best - 3e-5 * abs(best) - 1e-6).all()
            step = env.step(actions)
            finished |= step.done
            chosen |= set(actions.tolist())
        assert len(chosen) > 5
    assert {env.num_actions - 2, env.num_actions - 1} <= chosen  # draw and pass


def test_an_old_export_loads_in_tract_once_exported_again_and_keeps_its_metadata(tmp_path):
    old = DATA / "agent-v1.onnx"
    path = cross_env.export(old, tmp_path / "agent.onnx")
    assert_same_moves_in_tract(path, cross_env.load_agent(old))
    assert onnx.load(path).metadata_props == onnx.load(old).metadata_props


def test_a_users_module_loads_in_tract(tmp_path):
    assert_same_moves_in_tract(cross_env.export(own_code.Flat(168, 51), tmp_path / "agent.onnx"))
    assert "Tanh" in {node.op_type for node in onnx.load(tmp_path / "agent.onnx").graph.node}
