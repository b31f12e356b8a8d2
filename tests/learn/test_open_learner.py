"""Changing the learner: a loss of one's own, the magnet, the full critic and weighted opponents."""

import numpy as np
import own_code
import pytest
import torch
from safetensors.numpy import load_file
from torch import nn
from training_support import SMALL, checkpoints, final_weights, metrics

import cross_env

FULL = cross_env.observation_slices(observation="full")
EVERYTHING = {"loss": own_code.with_absolute_error, "magnet": 0.1, "critic": "full"}


def test_a_loss_that_changes_nothing_trains_the_same_weights(tmp_path):
    cross_env.train(SMALL, tmp_path / "usual")
    cross_env.train(SMALL, tmp_path / "same", loss=lambda batch: batch.loss)
    cross_env.train(SMALL, tmp_path / "other", loss="own_code:with_absolute_error")
    assert final_weights(tmp_path / "usual") == final_weights(tmp_path / "same") != final_weights(tmp_path / "other")


def test_the_batch_holds_all_that_it_takes_to_write_ppo_again(tmp_path):
    ratios = []

    def ppo(batch):
        assert batch.action_mask.gather(1, batch.action[:, None]).all()
        assert (batch.logits.softmax(1)[~batch.action_mask] == 0).all()
        assert torch.equal(batch.state[:, : FULL["other_hands"].start], batch.observation)
        assert torch.allclose(batch.state[:, FULL["other_hands"]].sum(1) / 7, batch.state[:, FULL["hand_sizes"]][:, 1])
        new, old = (torch.distributions.Categorical(logits=logits) for logits in (batch.logits, batch.old_logits))
        ratios.append(ratio := (new.log_prob(batch.action) - old.log_prob(batch.action)).exp())
        gain = torch.minimum(ratio * batch.advantage, ratio.clamp(0.8, 1.2) * batch.advantage)
        loss = (2 * (batch.value - batch.returns) ** 2 - gain - 0.1 * new.entropy()).mean()
        assert torch.allclose(loss, batch.loss, atol=1e-5)
        return loss

    cross_env.train(SMALL, tmp_path, loss=ppo, entropy_start=0.1, entropy_end=0.1, value_weight=2, opponents="greedy")
    assert torch.allclose(ratios[0], torch.ones(()), atol=1e-5) and (ratios[-1] != 1).any()


class Guesser(own_code.Flat):
    def __init__(self, observation_size, num_actions):
        super().__init__(observation_size, num_actions)
        self.guess = nn.Linear(observation_size, 28)

    def forward(self, observation, action_mask):
        return *super().forward(observation, action_mask), self.guess(observation)


@pytest.mark.slow
def test_a_networks_further_outputs_reach_the_loss_and_not_the_export(tmp_path):
    errors = []

    def loss(batch):
        error = nn.functional.binary_cross_entropy_with_logits(batch.outputs[0], batch.state[:, FULL["other_hands"]])
        errors.append(error.item())
        return batch.loss + error

    agent = cross_env.load_agent(cross_env.train(SMALL, tmp_path, network=Guesser, loss=loss, steps=8192))
    assert errors[-1] < 0.7 * errors[0]
    assert cross_env.evaluate(agent, "random", hands=2)[0].hands == 2


def test_the_magnet_holds_the_policy_near_its_average(tmp_path):
    drift = {}
    for magnet in (1e-9, 10):
        cross_env.train(SMALL, tmp_path / str(magnet), magnet=magnet, steps=8192, entropy_start=0, entropy_end=0)
        drift[magnet] = float(metrics(tmp_path / str(magnet))[-1]["magnet_kl"])
    assert 0 < drift[10] < drift[1e-9] / 5


@pytest.mark.slow
def test_the_full_critic_knows_more_than_the_agent_and_stays_out_of_it(tmp_path):
    settings = {"variant": "block", "max_pip": 3, "games": 256, "minibatches": 8, "width": 16, "gae_lambda": 1}
    agent = cross_env.train(SMALL, tmp_path / "run", critic="full", steps=100_000, **settings)
    last = metrics(tmp_path / "run")[-1]
    assert float(last["critic_loss"]) < 0.85 * float(last["value_loss"])

    shared = load_file(cross_env.export(tmp_path / "run", tmp_path / "weights.safetensors"))
    assert {name.partition(".")[0] for name in shared} == {"network"}
    critic = load_file(checkpoints(tmp_path / "run")[-1])["critic.value_hidden"]
    assert critic.tobytes() not in agent.read_bytes() and shared["network.value_hidden"].tobytes() in agent.read_bytes()
    assert cross_env.load_agent(agent).observation == "belief"


class Counting(own_code.FirstMove):
    def __init__(self):
        self.moves = 0

    def act(self, view):
        self.moves += 1
        return super().act(view)


def test_opponents_are_met_by_their_weights(tmp_path):
    often, seldom = Counting(), Counting()
    cross_env.train(SMALL, tmp_path, opponents={often: 3, seldom: 1}, share=0.5, steps=8192)
    assert often.moves + seldom.moves == pytest.approx(8192 / 4, rel=0.15)
    assert often.moves / seldom.moves == pytest.approx(3, rel=0.2)


@pytest.mark.slow
def test_every_option_resumes_to_the_same_weights_with_workers(tmp_path):
    def stop(run):
        if run.steps == 1024:
            raise KeyboardInterrupt

    settings = EVERYTHING | {"opponents": {"easy": 3, "heuristic": 1}, "snapshots": 1, "threads": 2}
    cross_env.train(SMALL, tmp_path / "whole", **settings)
    with pytest.raises(KeyboardInterrupt):
        cross_env.train(SMALL, tmp_path / "broken", callback=stop, **settings)
    cross_env.train(out=tmp_path / "broken", resume=True, loss=EVERYTHING["loss"])
    whole, broken = (load_file(checkpoints(tmp_path / name)[-1]) for name in ("whole", "broken"))
    assert whole.keys() == broken.keys() and all(np.array_equal(whole[name], broken[name]) for name in whole)


def test_imitation_learns_the_policy_in_a_file_of_the_same_rules(tmp_path):
    data = cross_env.collect("greedy", tmp_path / "data.npz", hands=300)
    agent = cross_env.train(SMALL, tmp_path / "run", imitate=data, steps=20_000)
    with np.load(data) as file:
        chosen = cross_env.load_agent(agent).act_batch(file["observation"], file["action_mask"])
        assert (file["policy"][np.arange(len(chosen)), chosen] > 0).mean() > 0.9
    for settings, cause in [({"variant": "draw"}, "not of draw"), ({"reward": "points"}, "its reward is 'win'")]:
        with pytest.raises(ValueError, match=cause):
            cross_env.train(SMALL, tmp_path / "refused", imitate=data, **settings)
