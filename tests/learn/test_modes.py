"""Layers that behave otherwise in training mode must not distort PPO's ratios."""

import pytest
import torch
from own_code import Flat
from safetensors.torch import load_file
from torch import nn
from training_support import TINY, checkpoints, final_weights, metrics

import cross_env
from cross_env.learn.run import trainer


def with_layer(layer):
    network = Flat(168, 51)
    network.body = nn.Sequential(nn.Linear(168, 16), layer)
    nn.init.normal_(network.policy.weight)
    return network


@pytest.fixture(autouse=True)
def _no_export(monkeypatch):
    monkeypatch.setattr(trainer, "to_onnx", lambda network: b"")
    monkeypatch.setattr("cross_env.learn.run.loop.to_onnx", lambda network: b"")


@pytest.mark.parametrize("layer", [nn.Dropout(0.5), nn.BatchNorm1d(16), nn.RReLU(0, 1)], ids=str)
def test_with_frozen_weights_the_policy_is_the_one_that_played(layer, tmp_path):
    cross_env.train(TINY, tmp_path, network=with_layer(layer), learning_rate=1e-12, progress=False)
    assert {float(row["clip_fraction"]) for row in metrics(tmp_path)} == {0}
    assert max(float(row["kl"]) for row in metrics(tmp_path)) < 1e-6


@pytest.mark.slow
def test_batch_norm_follows_the_inputs_and_workers_resume_with_the_same_statistics(tmp_path):
    def stop(run):
        raise KeyboardInterrupt

    settings = {"network": with_layer(nn.BatchNorm1d(16)), "threads": 2, "progress": False}
    cross_env.train(TINY, tmp_path / "whole", **settings)
    with pytest.raises(KeyboardInterrupt):
        cross_env.train(TINY, tmp_path / "halves", callback=stop, **settings)
    cross_env.train(TINY, tmp_path / "halves", resume=True, **settings)
    assert final_weights(tmp_path / "whole") == final_weights(tmp_path / "halves")
    stored = load_file(checkpoints(tmp_path / "whole")[-1])
    assert stored["network.body.1.num_batches_tracked"] == 4
    assert torch.all(stored["network.body.1.running_var"] < 0.8)
