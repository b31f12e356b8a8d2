"""Training on a GPU, where the work is recorded once and then replayed."""

import own_code
import pytest
import torch
from training_support import SMALL, final_weights

import cross_env

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU"),
    pytest.mark.filterwarnings("error:.*failed (its|their) check"),
]

OPTIONS = {
    "usual": {},
    "helpers": {"magnet": 0.1, "critic": "full", "opponents": "greedy", "snapshots": 1, "precision": "bfloat16"},
    "halves": {"games": 8192, "rollout_steps": 4, "steps": 6 * 8192 * 4},
    "mix": {"draws": [{"variant": ["mexican_train", "all_fives"]}], "rule_sets": 2, "lifetime": 2},
    "reader": {"observation": "events"},
    "own network": {"network": "own_code:Flat"},
    "own code": {"network": "own_code:Flat", "loss": own_code.with_absolute_error},
}


@pytest.mark.parametrize("name", OPTIONS)
def test_a_resumed_run_reaches_the_same_weights(name, tmp_path):
    """So a replay computes what the first, plain call does."""
    settings, updates = {"device": "cuda", "steps": 3072, **OPTIONS[name]}, []

    def stop(run):
        updates.append(run.steps)
        if len(updates) == 3:
            raise KeyboardInterrupt

    cross_env.train(SMALL, tmp_path / "whole", **settings)
    with pytest.raises(KeyboardInterrupt):
        cross_env.train(SMALL, tmp_path / "broken", callback=stop, **settings)
    cross_env.train(SMALL, tmp_path / "broken", resume=True, **settings)
    assert final_weights(tmp_path / "whole") == final_weights(tmp_path / "broken")


def test_it_learns(tmp_path):
    agent = cross_env.train(out=tmp_path, device="cuda", evaluation_hands=0)
    assert cross_env.evaluate(agent, "heuristic", hands=10_000)[0].win_rate > 0.64
