"""PettingZoo's Parallel interface."""

import pettingzoo
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test
from support import GAMES, MATCHES, over

import cross_env

SETUPS = [options | {"skip_forced": index % 2 == 0} for index, options in enumerate(GAMES[::6] + MATCHES[::3])]


@pytest.mark.filterwarnings("error")
@over(SETUPS)
def test_pettingzoos_own_checks_pass(options):
    parallel_api_test(cross_env.parallel_env(**options), num_cycles=100)


def test_pettingzoos_check_of_seeds_passes():
    parallel_seed_test(lambda: cross_env.parallel_env(illegal_move="lose"))


@over(SETUPS)
def test_it_plays_the_turn_based_game_and_those_who_wait_may_only_pass(options):
    env, turns = cross_env.parallel_env(reward="points", **options), cross_env.env(reward="points", **options)
    observations, infos = env.reset(seed=3)
    turns.reset(seed=3)
    while env.agents:
        mover = turns.agent_selection
        for agent, seen in observations.items():
            expected = turns.observe(agent)
            assert infos[agent] == {"active_agent": mover}
            assert (seen["observation"] == expected["observation"]).all()
            legal = expected["action_mask"].nonzero()[0].tolist() or [env.game.action_id("pass")]
            assert seen["action_mask"].nonzero()[0].tolist() == legal
        action = observations[mover]["action_mask"].argmax()
        turns.step(action)
        observations, rewards, terminations, _, infos = env.step(dict.fromkeys(env.agents, -1) | {mover: action})
        assert (rewards, terminations) == (turns.rewards, turns.terminations)
    assert all(seen["action_mask"].sum() == 1 for seen in observations.values())
    assert (env.state() == turns.state()).all()


def test_a_missing_or_wrong_action_is_refused_and_changes_nothing():
    env = cross_env.parallel_env()
    with pytest.raises(RuntimeError, match="reset"):
        env.step({})
    mover = env.reset(seed=0)[1]["player_0"]["active_agent"]
    for actions, reason in ({}, f"an action for {mover}"), ([0, 0], "a dictionary"), ({mover: 50}, "legal moves"):
        with pytest.raises(ValueError, match=reason):
            env.step(actions)
    assert env.game.history == []


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="PettingZoo has a registry from 1.27")
def test_it_is_registered():
    assert isinstance(pettingzoo.make("parallel", "cross_dominoes_v0").unwrapped, cross_env.parallel_env)
