"""RecurrentPPO's models as agents that remember."""

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import RecurrentPPO

import cross_env
from cross_env.integrations.sb3 import to_agent


@pytest.fixture(scope="module")
def model():
    env = gymnasium.make("cross_env:CrossDominoes-v0", variant="block", illegal_move="lose")
    sizes = {"lstm_hidden_size": 8, "net_arch": [8]}
    model = RecurrentPPO("MlpLstmPolicy", env, n_steps=8, batch_size=8, n_epochs=1, policy_kwargs=sizes, seed=0).learn(
        8
    )
    with torch.no_grad():
        model.policy.lstm_actor.weight_hh_l0 *= 30  # so that its memory decides many moves
        model.policy.action_net.weight *= 1000  # and none is a near-tie
    return model


def best_move(model, view, state):
    with torch.no_grad():
        policy, state = model.policy.get_distribution(torch.tensor(view.observation()[None]), state, torch.zeros(1))
    return int(np.where(view.action_mask(), policy.distribution.logits[0], -np.inf).argmax()), state


def test_a_file_plays_without_trust_and_carries_its_memory_through_each_hand(model, tmp_path):
    class ByHand:
        def __init__(self, remembers):
            self.remembers, self.state = remembers, (torch.zeros(1, 1, 8),) * 2

        def for_hand(self):
            return ByHand(self.remembers)

        def act(self, view):
            move, state = best_move(model, view, self.state)
            self.state = state if self.remembers else self.state
            return move

    model.save(path := tmp_path / "model.zip")
    agents = path, to_agent(model), ByHand(remembers=True), ByHand(remembers=False)
    *alike, forgetful = (cross_env.evaluate(agent, "heuristic", 40, variant="block") for agent in agents)
    assert alike[0] == alike[1] == alike[2] != forgetful

    agent, view = cross_env.load_agent(path), cross_env.Game("block", seed=0).view()
    assert agent.for_hand().act(view) == ByHand(True).act(view)
    for use, reason in (
        (lambda: agent.act(view), r"ask for_hand\(\)"),
        (lambda: cross_env.evaluate(path, hands=2, variant="draw"), "was trained on"),
        (lambda: cross_env.export(path, tmp_path / "a.onnx"), "cannot be exported"),
        (lambda: cross_env.load_agent(f"master:{path}"), "remembers"),
    ):
        with pytest.raises(ValueError, match=reason):
            use()
