"""The transformer over a hand's moves."""

import runpy
from pathlib import Path

import pytest
import torch
from support import play_some
from training_support import TINY

import cross_env

SCRIPT = str(Path(__file__).parents[2] / "training" / "transformer.py")


@pytest.mark.parametrize("rules", [{}, {"variant": "block", "teams": True}], ids=str)
def test_it_reads_the_latest_moves_in_their_order(rules):
    torch.manual_seed(0)
    network = runpy.run_path(SCRIPT)["Transformer"](window=3, **rules)
    start = cross_env.observation_slices(observation="history", **rules)["history"].start
    observations = torch.tensor(cross_env.Game(seed=0, **rules).view().observation("history")).repeat(5, 1)
    moves = [[1, 2, 3, 4], [9, 2, 3, 4], [2, 3, 4, 0], [1, 2, 4, 3], [1, 9, 3, 4]]
    observations[:, start : start + 4] = torch.tensor(moves)
    first, *others = network(observations, None)["logits"]
    assert [torch.allclose(first, other, atol=1e-5) for other in others] == [True, True, False, False]


@pytest.mark.slow
def test_it_is_trained_and_exported_with_its_belief(tmp_path, capsys):
    script = runpy.run_path(SCRIPT)
    network = script["Transformer"](window=4, width=8)
    script["measure"]("tiny", tmp_path, 10, network=network, observation="history", steps=1024, ppo=TINY["ppo"])
    assert "tiny: 1,024 steps" in capsys.readouterr().out
    view = play_some(cross_env.Game(seed=0), 6).view()
    assert cross_env.load_agent(tmp_path / "agent.onnx").belief(view) != cross_env.load_agent("greedy").belief(view)
