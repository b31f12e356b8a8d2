"""The PSRO script."""

import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

SCRIPT = str(Path(__file__).parents[2] / "training" / "psro.py")


@pytest.mark.slow
def test_the_mixture_gets_less_exploitable(tmp_path, monkeypatch, capsys):
    script = runpy.run_path(SCRIPT)
    script["RESPONSE"] |= {"threads": 1, "games": 256}
    monkeypatch.setattr(sys, "argv", [SCRIPT, "--rounds=2", "--steps=1e5", "--hands=2e4", f"--out={tmp_path}"])
    script["main"]()
    first, _, last = map(float, re.findall(r"wins ([\d.]+)%", capsys.readouterr().out))
    assert 50 < last < first - 0.5
    with pytest.raises(SystemExit):
        script["main"]()
    assert "finished run" in capsys.readouterr().err


def test_the_weights_are_an_equilibrium():
    """Rock, paper and scissors, where scissors lose double to rock; and a fourth choice that loses to all."""
    wins = np.array([[0, 0, 2, 1], [1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 0, 0]])
    assert runpy.run_path(SCRIPT)["equilibrium"](wins - wins.T).tolist() == [0.25, 0.5, 0.25, 0]
