"""Training for a function of the outcome."""

import numpy as np
import pytest
from training_support import SMALL

import cross_env


def test_it_learns_what_the_function_pays_for(tmp_path):
    pips = []
    for sign in (1, -1):
        settings = {"variant": "block", "games": 128, "steps": 20_000, "progress": False}
        path = cross_env.train(SMALL, tmp_path / str(sign), reward=lambda end, s=sign: s * end.pips / 10, **settings)
        batch = cross_env.BatchEnv("block", num_envs=500, seed=0, reward=lambda end: end.pips)
        batch.reset()
        steps = [(step.rewards.sum(), step.done.sum()) for step in (batch.step(batch.ask(path)) for _ in range(12))]
        pips.append(np.divide(*np.sum(steps, axis=0)))
    assert pips[0] > 1.2 * pips[1]


@pytest.mark.parametrize(
    ("reward", "cause"),
    [(lambda end: end.blocked, r"shaped \(n, players\)"), (lambda end: end.pips * np.nan, "NaN or infinite")],
)
def test_a_wrong_reward_is_refused_before_a_folder_is_made(reward, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        cross_env.train(SMALL, tmp_path / "run", reward=reward)
    assert not (tmp_path / "run").exists()


def test_a_config_that_names_one_needs_trust(tmp_path):
    (tmp_path / "config.toml").write_text('reward = "own_code:shed_pips"\nsteps = 1\ngames = 8\nevaluation_hands = 0')
    with pytest.raises(ValueError, match="trust"):
        cross_env.train(tmp_path / "config.toml", tmp_path / "run")
    assert cross_env.train(tmp_path / "config.toml", tmp_path / "run", trust=True, progress=False).exists()
