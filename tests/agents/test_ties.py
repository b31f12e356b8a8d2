"""Moves whose logits differ only by rounding."""

import numpy as np
from client_support import barely_decided_agent, decisions

import cross_env


def test_the_lowest_action_id_wins_a_near_tie(tmp_path):
    path = barely_decided_agent(tmp_path)
    agent, master = cross_env.load_agent(path), cross_env.load_agent(f"master:{path}")
    for view in decisions({}, 3):  # in the opening, where `master` leaves the choice to its network
        first = view.legal_moves()[0]
        assert view.move_name(agent.act(view)) == view.move_name(master.act(view)) == first
        assert agent.policy(view)[first] == 1
        assert agent.act_batch(view.observation()[None], view.action_mask()[None]) == [view.action_id(first)]


def test_expert_makes_the_same_move_alone_as_in_a_batch():
    """In All Fives, two ends can make the very same move."""
    expert, batch = cross_env.load_agent("expert"), cross_env.BatchEnv("all_fives", num_envs=100, seed=0)
    batch.reset()
    for _ in range(8):
        actions = batch.ask(expert)
        assert np.array_equal(actions, [expert.act(batch.game(row).view()) for row in range(100)])
        batch.step(actions)
