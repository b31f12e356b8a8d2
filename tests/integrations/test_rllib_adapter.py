"""Nothing here may start Ray, which contacts cloud metadata addresses; so no algorithm or runner is built."""

import os

import numpy as np
import pytest
from seat_support import ADAPTER_GAMES, engine_returns
from support import over

os.environ.update(RAY_ENABLE_AUTO_CONNECT="0", RAY_USAGE_STATS_ENABLED="0")
ray = pytest.importorskip("ray")
pytest.importorskip("ray.rllib")

import torch  # noqa: E402
from ray.rllib.core.rl_module.rl_module import RLModuleSpec  # noqa: E402
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule  # noqa: E402
from ray.rllib.utils.pre_checks.env import check_multiagent_environments  # noqa: E402

from cross_env.integrations.rllib import RllibEnv  # noqa: E402


@pytest.fixture(autouse=True)
def ray_stays_off(monkeypatch):
    monkeypatch.setattr(ray, "init", lambda *_, **__: pytest.fail("Ray must not start"))
    yield
    assert not ray.is_initialized()


def play(env, seed, choose):
    """Each agent's return."""
    observations, _ = env.reset(seed=seed)
    returns, ended = dict.fromkeys(env.possible_agents, 0.0), {"__all__": False}
    while not ended["__all__"]:
        ((agent, seen),) = observations.items()
        assert seen in env.get_observation_space(agent)
        observations, rewards, ended, _, _ = env.step({agent: choose(seen)})
        for agent, reward in rewards.items():
            returns[agent] += reward
    return list(returns.values())


def test_rllibs_checker_passes():
    check_multiagent_environments(RllibEnv())


def test_seats_keep_their_order_and_the_game_renders():
    env = RllibEnv({"variant": "chicken_foot", "players": 8, "render_mode": "ansi"})
    assert env.possible_agents == env.agents == [f"player_{seat}" for seat in range(8)]
    assert env.render() == str(env.get_sub_environments.game)


@over(ADAPTER_GAMES)
def test_each_seats_return_is_the_engines(options):
    env = RllibEnv(options)
    for seed, expected in enumerate(engine_returns(options, 1, seeds=range(6))):
        assert play(env, seed, lambda seen: seen["action_mask"].argmax()) == expected[0].tolist()


def test_the_masking_module_plays_only_legal_moves():
    env = RllibEnv({"illegal_move": "raise"})
    spaces = {
        "observation_space": env.get_observation_space("player_0"),
        "action_space": env.get_action_space("player_0"),
    }
    module = RLModuleSpec(ActionMaskingTorchRLModule, **spaces).build()

    def sample(seen):
        batch = {"obs": {key: torch.tensor(value[None]) for key, value in seen.items()}}
        chances = module.forward_exploration(batch)["action_dist_inputs"][0].softmax(0)
        assert chances[seen["action_mask"] != 0].sum().item() == pytest.approx(1)
        return torch.multinomial(chances, 1).item()

    assert np.abs([play(env, seed, sample) for seed in range(5)]).max() == 1
