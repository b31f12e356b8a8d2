"""The manual's search of one's own."""

import re
from pathlib import Path

import numpy as np

import cross_env


def test_a_move_that_wins_at_once_is_scored_as_a_win():
    page = (Path(__file__).parents[2] / "docs" / "batches.md").read_text()
    (example,) = [code for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if "reset(games=" in code]
    game = cross_env.Game("cross", seed=0)
    while not game.over:
        view = game.view()
        game.play(view.legal_moves()[0])
    assert game.winners == [view.seat]
    names = {"cross_env": cross_env, "np": np, "view": view}
    exec(example.partition("\n")[2], names)  # all but the line that sets `view`
    assert names["reward"] == 1
