"""The expert iteration script."""

import re
import runpy
import sys
from pathlib import Path

import torch

SCRIPT = str(Path(__file__).parents[2] / "training" / "expert_iteration.py")


def test_the_network_gets_far_less_exploitable(monkeypatch, capsys):
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)
    monkeypatch.setattr(sys, "argv", [SCRIPT, "--rounds=2", "--hands=1024", "--deals=4"])
    runpy.run_path(SCRIPT, run_name="__main__")
    first, _, last = map(float, re.findall(r"wins ([\d.]+)%", capsys.readouterr().out))
    assert 50 < last < first - 10
