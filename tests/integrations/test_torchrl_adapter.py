import numpy as np
import pytest
from seat_support import ADAPTER_GAMES, FirstMove, assert_returns_are_the_engines, engine_returns
from support import over

import cross_env

pytest.importorskip("torchrl")

from torchrl.envs import ActionMask, PettingZooWrapper, TransformedEnv, check_env_specs

from cross_env.integrations.torchrl import TorchrlEnv


def first_move(tensordict):
    return tensordict.set("action", tensordict["action_mask"].byte().argmax(-1))


@over(ADAPTER_GAMES)
def test_torchrls_checker_and_random_rollouts_pass(options):
    env = TransformedEnv(TorchrlEnv(4, seed=0, **options), ActionMask())
    check_env_specs(env, seed=0)
    assert env.rollout(40, break_when_any_done=False)["next", "done"].any()


@over(ADAPTER_GAMES)
def test_each_seats_return_is_the_engines(options):
    rollout = TorchrlEnv(8, seed=5, opponent=FirstMove(), **options).rollout(200, first_move, break_when_any_done=False)
    columns = rollout["next", "reward"][..., 0], rollout["next", "done"][..., 0], rollout["seat"]
    assert_returns_are_the_engines(options, zip(*(column.T.numpy() for column in columns), strict=True), seed=5, size=8)
    assert rollout["action_mask"].any(-1).all()
    assert rollout["next", "action_mask"].any(-1).all()


def test_a_game_in_progress_is_not_reset_alone():
    env = TorchrlEnv(2, seed=0)
    step = env.reset()
    with pytest.raises(ValueError, match="row 1"):
        env.reset(step.set("_reset", np.array([[False], [True]])))


def test_through_torchrls_pettingzoo_wrapper_each_seats_return_is_the_engines():
    def move(tensordict):
        for agent in ("player_0", "player_1"):
            first_move(tensordict[agent])
        return tensordict

    env = PettingZooWrapper(cross_env.env(), use_mask=True, categorical_actions=True)
    for seed, expected in enumerate(engine_returns({}, 1, seeds=range(4))):
        rollout = env.rollout(200, move, tensordict=env.reset(seed=seed), auto_reset=False)
        assert [rollout["next", f"player_{seat}", "reward"].sum() for seat in range(2)] == expected[0].tolist()
