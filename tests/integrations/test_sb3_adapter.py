"""Stable-Baselines3: the environments, the policies, saved models and the recipe."""

import runpy
import sys
import zipfile
from contextlib import nullcontext
from pathlib import Path

import gymnasium
import numpy as np
import onnxruntime
import pytest
import torch
from gymnasium.wrappers import FlattenObservation, FrameStackObservation, TransformObservation
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from seat_support import ADAPTER_GAMES, ENV_ID, FirstMove, assert_returns_are_the_engines
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv, VecMonitor, VecNormalize
from support import DATA, VARIANTS, over

import cross_env
from cross_env.integrations.sb3 import DominoVecEnv, SelfPlay, SuitPolicy, UniversalPolicy, to_agent

TRAINING = Path(__file__).parents[2] / "training"
BRIEFLY = {"n_steps": 8, "batch_size": 8, "n_epochs": 1, "seed": 0, "device": "cpu"}


def positions(**options):
    step = cross_env.BatchEnv(num_envs=200, seed=0, **options).reset()
    return step.observation, step.action_mask


def saved(model, folder):
    model.save(folder / "model.zip")
    return folder / "model.zip"


def run_recipe(monkeypatch, *arguments):
    monkeypatch.syspath_prepend(TRAINING)
    monkeypatch.setattr("recipe.REPORT_HANDS", 100)
    monkeypatch.setattr(sys, "argv", ["train_sb3.py", *map(str, arguments)])
    runpy.run_path(str(TRAINING / "train_sb3.py"), run_name="__main__")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("variant", VARIANTS)
def test_sb3s_checker_passes(variant):
    check_env(gymnasium.make(ENV_ID, variant=variant, illegal_move="lose"))


@over(ADAPTER_GAMES)
def test_each_seats_return_is_the_engines(options):
    env = DominoVecEnv(8, seed=5, opponent=FirstMove(), **options)

    def steps():
        env.reset()
        while True:
            _, rewards, ended, infos = env.step(get_action_masks(env).argmax(axis=1))
            yield rewards, ended, [info["seat"] for info in infos]

    assert_returns_are_the_engines(options, steps(), seed=5, size=8)


def test_the_vec_env_returns_what_sb3s_own_would():
    ours, theirs = DominoVecEnv(1, seed=3), make_vec_env(lambda: gymnasium.make(ENV_ID), 1, seed=3)
    np.testing.assert_equal(ours.reset(), theirs.reset())
    for _ in range(30):
        actions = get_action_masks(theirs).argmax(axis=1)
        *arrays, (info,) = ours.step(actions)
        *expected, (expected_info,) = theirs.step(actions)
        expected_info.pop("episode", None)
        np.testing.assert_equal([arrays, {"TimeLimit.truncated": False, **info}], [expected, expected_info])
        np.testing.assert_equal(ours.reset_infos, theirs.reset_infos)


def test_masks_can_be_asked_of_some_games_but_opponents_are_set_for_all():
    env = DominoVecEnv(4, seed=0)
    env.reset()
    assert (env.env_method("action_masks", indices=[3, 1]) == get_action_masks(env)[[3, 1]]).all()
    with pytest.raises(ValueError, match="all of them"):
        env.env_method("set_opponents", "random", indices=0)


@pytest.mark.slow
def test_masks_and_self_play_work_in_subprocess_workers():
    env = SubprocVecEnv([lambda: gymnasium.make(ENV_ID)], start_method="spawn")
    try:
        model = MaskablePPO(SuitPolicy, env, **BRIEFLY).learn(32, SelfPlay(every=1))  # an illegal move would raise
    finally:
        env.close()
    assert model.rollout_buffer.episode_starts.any()


def test_self_play_keeps_the_latest_snapshots_as_they_were():
    env, pools = DominoVecEnv(4), []
    set_for_all = env.env_method

    def spy(name, *arguments, **keywords):
        pools.extend(arguments if name == "set_opponents" else ())
        return set_for_all(name, *arguments, **keywords)

    env.env_method = spy
    model = MaskablePPO("MlpPolicy", env, learning_rate=0.05, **BRIEFLY)
    first = to_agent(model)
    moves = first.act_batch(*positions())
    model.learn(6 * 32, SelfPlay(every=2, snapshots=2, others=["greedy"]))
    assert [len(pool) for pool in pools] == [2, 3, 3]
    assert pools[2][0] is pools[1][1]
    assert pools[2][2] == "greedy"
    assert (first.act_batch(*positions()) == moves).all()
    assert (to_agent(model).act_batch(*positions()) != moves).any()


@pytest.mark.parametrize(
    ("policy", "settings", "options"),
    [
        ("MlpPolicy", {}, {"variant": "cross"}),
        ("MlpPolicy", {"share_features_extractor": False}, {"variant": "block", "teams": True, "observation": "basic"}),
        (SuitPolicy, {"width": 8, "rounds": 1}, {"variant": "all_fives", "players": 3}),
        (UniversalPolicy, {"width": 8}, {"variant": "all_fives", "players": 3}),
    ],
)
def test_a_saved_model_knows_its_game_and_plays_as_it_did(policy, settings, options, tmp_path):
    env = FlattenObservation(gymnasium.make(ENV_ID, **options))  # which rebuilds the observation space
    model = MaskablePPO(policy, env, policy_kwargs=settings, **BRIEFLY).learn(16)
    observations, masks = positions(**options)
    expected, _ = model.predict(observations, action_masks=masks, deterministic=True)
    odds = model.policy.get_distribution(torch.tensor(observations), masks).distribution.probs.detach().numpy()
    path = saved(model, tmp_path)

    chance = torch.get_rng_state()
    moves = cross_env.load_agent(path).act_batch(observations, masks)
    assert odds[np.arange(len(moves)), moves] == pytest.approx(odds.max(axis=1), rel=1e-4)  # or tied with it
    assert (torch.get_rng_state() == chance).all()
    assert (MaskablePPO.load(path).predict(observations, action_masks=masks, deterministic=True)[0] == expected).all()
    assert cross_env.evaluate(path, "random", 12)[0].hands == 12
    with pytest.raises(ValueError, match="cannot play"):
        cross_env.load_agent(path, variant="draw")


def test_a_stock_model_exports_and_plays_varied_legal_moves(tmp_path):
    model = MaskablePPO("MlpPolicy", gymnasium.make(ENV_ID, opponent="heuristic"), **BRIEFLY).learn(16)
    with torch.no_grad():
        model.policy.action_net.weight *= 1e7  # extreme logits must not upset the masking
    exported = cross_env.export(saved(model, tmp_path), tmp_path / "agent.onnx")
    observations, masks = positions()
    moves = cross_env.load_agent(exported).act_batch(observations, masks)
    assert (moves == model.predict(observations, action_masks=masks, deterministic=True)[0]).all()
    assert masks[np.arange(len(masks)), moves].all()
    assert len(set(moves)) > 10

    inputs = {"observation": observations, "action_mask": masks}
    logits = onnxruntime.InferenceSession(exported).run(["logits"], inputs)[0]
    assert (torch.tensor(logits).softmax(1).numpy() * masks).sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_a_model_saved_by_the_first_release_still_plays():
    agent = cross_env.load_agent(DATA / "maskable_ppo.zip")
    assert (str(agent.rules), agent.observation) == ("block for 3 players, max_pip=3, hand_size=2", "basic")
    assert cross_env.evaluate(agent, "random", 30)[0].hands == 30


@pytest.mark.parametrize("scale", [1, 1e6, 1e12])
def test_the_suit_policys_probabilities_sum_to_one_over_the_legal_moves(scale):
    policy = MaskablePPO(SuitPolicy, DominoVecEnv(1), **BRIEFLY).policy
    observations, masks = positions(skip_forced=False)
    assert set(masks.sum(axis=1)) > {1, 2}
    with torch.no_grad():
        policy.network.score[-1].weight *= -scale
        chances = policy.get_distribution(torch.tensor(observations), masks).distribution.probs.numpy()
    assert (chances * masks).sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_sb3s_wrappers_and_evaluation_accept_the_vec_env(tmp_path):
    env = VecNormalize(VecMonitor(DominoVecEnv(4)), norm_obs=False)
    model = MaskablePPO(SuitPolicy, env, **BRIEFLY).learn(32)
    rewards, _ = evaluate_policy(model, env, 20, return_episode_rewards=True)
    assert {-1, 1} <= set(rewards) <= {-1, 0, 1}
    assert cross_env.load_agent(saved(model, tmp_path)).observation == "belief"


@pytest.mark.parametrize(
    ("algorithm", "make_env", "reason"),
    [
        (PPO, lambda: gymnasium.make(ENV_ID), "not one of MaskablePPO's"),
        (MaskablePPO, lambda: gymnasium.make("CartPole-v1"), "does not come from"),
        (MaskablePPO, lambda: FrameStackObservation(gymnasium.make(ENV_ID), 2), "changed its observations"),
        (MaskablePPO, lambda: TransformObservation(gymnasium.make(ENV_ID), np.tanh, None), "changed its observations"),
        (MaskablePPO, lambda: VecNormalize(DominoVecEnv(2)), "norm_obs=False"),
    ],
)
def test_a_model_that_would_be_misplayed_is_refused(algorithm, make_env, reason, tmp_path):
    model = algorithm("MlpPolicy", make_env(), **BRIEFLY).learn(0)
    with pytest.raises(ValueError, match=reason):
        cross_env.load_agent(saved(model, tmp_path))


@pytest.mark.parametrize("rescaled", [True, False])
def test_loading_and_saving_again_does_not_hide_vec_normalize(rescaled, tmp_path):
    def env():
        return VecNormalize(DominoVecEnv(2), norm_obs=rescaled)

    first = saved(MaskablePPO("MlpPolicy", env(), **BRIEFLY).learn(0), tmp_path)
    reset, kept = MaskablePPO.load(first, env()), MaskablePPO.load(first, env(), force_reset=False)
    with pytest.raises(ValueError, match=r"behind VecNormalize.*force_reset=False"):
        cross_env.load_agent(saved(reset, tmp_path))
    for use in lambda: to_agent(reset), lambda: cross_env.load_agent(saved(kept, tmp_path)):
        with pytest.raises(ValueError, match="rescaled its observations") if rescaled else nullcontext():
            assert use().observation == "belief"


def test_the_vec_env_takes_no_autoreset_mode():
    with pytest.raises(ValueError, match="takes no autoreset_mode"):
        DominoVecEnv(2, autoreset_mode="NextStep")


def test_a_zip_that_is_no_model_is_refused(tmp_path):
    whole = (DATA / "maskable_ppo.zip").read_bytes()
    (tmp_path / "cut.zip").write_bytes(whole[: len(whole) // 2])
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("notes.txt", "6-6")
    for name in ("cut.zip", "other.zip"):
        with pytest.raises(ValueError, match=f"{name} is damaged or is not"):
            cross_env.load_agent(tmp_path / name)


@pytest.mark.slow
def test_a_short_run_of_the_recipe_beats_random(tmp_path, monkeypatch):
    config = tmp_path / "short.toml"
    config.write_text("\ufeffSteps = 3e4\r\n[PPO]\r\nnum_envs = 256\r\nbatch_size = 512\r\n", encoding="utf-8")
    run_recipe(monkeypatch, config, "--out", tmp_path)
    from_zip, from_onnx = (
        cross_env.evaluate(tmp_path / name, "random", 1000, 1)[0] for name in ("model.zip", "agent.onnx")
    )
    assert from_zip.ci95[0] > 0.55
    with pytest.raises(SystemExit, match="holds an earlier run"):
        run_recipe(monkeypatch, config, "--out", tmp_path)
    assert from_onnx.win_rate == pytest.approx(from_zip.win_rate, abs=0.01)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("[ppo]\nn_stepz = 4", "did you mean 'n_steps'"),
        ("ppo = 3", "table"),
        ("[ppo]\ngamma = 'high'", "gamma"),
        ("[self_play]\nothers = ['search:5', 'run:bot']", "would run 'run:bot'"),
        ("[game]\ntrust = true", "cannot trust itself"),
    ],
)
def test_the_recipe_refuses_a_wrong_config_in_one_line(text, reason, tmp_path, monkeypatch):
    (tmp_path / "wrong.toml").write_text(text)
    with pytest.raises(SystemExit, match=reason):
        run_recipe(monkeypatch, tmp_path / "wrong.toml", "--out", tmp_path)
