"""The one-file PPO script."""

import runpy
import sys
from pathlib import Path

import pytest
import torch

import cross_env

SCRIPT = str(Path(__file__).parents[2] / "training" / "ppo_selfplay.py")


def run(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", [SCRIPT, *map(str, arguments)])
    runpy.run_path(SCRIPT, run_name="__main__")


@pytest.mark.slow
def test_a_short_run_learns_and_exports(tmp_path, monkeypatch, capsys):
    run(monkeypatch, "--steps", "6e4", "--num-envs", 128, "--evaluation-hands", 100, "--out", tmp_path)
    assert "against heuristic" in capsys.readouterr().out
    assert cross_env.evaluate(tmp_path / "agent.onnx", "random", 4000, seed=1)[0].ci95[0] > 0.65


def test_a_move_is_judged_by_its_own_seats_later_values():
    seats, values = torch.tensor([0, 1, 1, 0, 0, 1]), torch.tensor([0.1, 0.2, 0.4, 0.8, 0.3, 0.6])
    dones, rewards = torch.arange(6) == 3, torch.zeros(6, 1, 2)
    rewards[3, 0] = torch.tensor([1.0, -1.0])
    found = runpy.run_path(SCRIPT)["advantages_by_seat"](seats[:, None], values[:, None], rewards, dones[:, None], 0.5)
    expected = [(0.8 - 0.1) + 0.5 * (1 - 0.8), (0.4 - 0.2) + 0.5 * (-1 - 0.4), -1 - 0.4, 1 - 0.8, torch.nan, torch.nan]
    assert found[:, 0].tolist() == pytest.approx(expected, nan_ok=True, abs=1e-6)


@pytest.mark.parametrize(
    ("flag", "value", "cause"),
    [("--variant", "chess", "unknown variant"), ("--num-steps", 0, "at least 1"), ("--num-steps", 1, "too small")],
)
def test_a_mistake_is_named(flag, value, cause, tmp_path, monkeypatch, capsys):
    with pytest.raises(SystemExit):
        run(monkeypatch, flag, value, "--out", tmp_path)
    assert cause in capsys.readouterr().err
