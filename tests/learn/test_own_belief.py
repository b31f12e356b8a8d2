"""A user's network that returns a belief gets all that ours does."""

import pytest
import torch
from own_code import Flat
from support import play_some
from torch import nn
from training_support import TINY, metrics

import cross_env


class Believing(Flat):
    def __init__(self, observation_size=168, num_actions=51, tiles=28):
        super().__init__(observation_size, num_actions)
        self.belief = nn.Linear(observation_size, tiles)

    def forward(self, observation, action_mask):
        logits, value = super().forward(observation, action_mask)
        return {"logits": logits, "value": value, "belief": self.belief(observation)}


@pytest.mark.slow
def test_it_is_trained_and_exported(tmp_path):
    runs = []
    exported = cross_env.train(TINY, tmp_path, network=Believing(), steps=8192, callback=runs.append, progress=False)
    losses = [float(row["belief_loss"]) for row in metrics(tmp_path)]
    assert losses[-1] < 0.8 * losses[0]
    view = play_some(cross_env.Game(seed=0), 6).view()
    ours, its_export, counted = (
        [*next(iter(agent.belief(view).values())).values()]
        for agent in (runs[-1].agent(), cross_env.load_agent(exported), cross_env.load_agent("greedy"))
    )
    assert its_export == pytest.approx(ours, abs=1e-4) and ours != pytest.approx(counted, abs=1e-2)


def test_a_search_samples_from_it():
    def advice(bias):
        torch.manual_seed(0)
        module = Believing()
        module.belief.bias.data = bias * torch.linspace(-1, 1, 28)
        return cross_env.advise(view, module, deals=64, seed=0)

    view = next(
        view for seed in range(99) if len((view := play_some(cross_env.Game(seed=seed), 6).view()).legal_moves()) > 1
    )
    assert repr(advice(8)) == repr(advice(8)) != repr(advice(-8))


def test_a_belief_of_another_size_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"belief of .* must be \(batch, 28\)"):
        cross_env.train(TINY, tmp_path, network=Believing(tiles=7))
    assert not [*tmp_path.iterdir()]
