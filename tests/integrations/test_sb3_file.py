"""A Stable-Baselines3 file plays without any of its pickles being run."""

import base64
import io
import json
import os
import pickle
import zipfile

import gymnasium
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from support import DATA

import cross_env

STOCK = DATA / "maskable_ppo.zip"
with zipfile.ZipFile(STOCK) as stock:
    MEMBERS = {name: stock.read(name) for name in stock.namelist()}
ATTRIBUTES = json.loads(MEMBERS["data"])
NEEDED = ["policy_class", "policy_kwargs", "observation_space", "action_space", "_last_obs", "_last_original_obs"]


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def rewritten(path, changes):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (MEMBERS | changes).items():
            archive.writestr(name, content)
    return path


def with_pickles(path, keys):
    entry = {":serialized:": base64.b64encode(pickle.dumps(MakesAFolder(path.with_name("ran")))).decode()}
    return rewritten(path, {"data": json.dumps(ATTRIBUTES | dict.fromkeys(keys, entry))})


@pytest.mark.parametrize("key", NEEDED)
def test_code_where_playing_needs_a_value_is_refused_by_name(key, tmp_path):
    with pytest.raises(ValueError, match=r"would run '\w+:mkdir'.*--trust"):
        cross_env.load_agent(with_pickles(tmp_path / "model.zip", [key]))
    assert not (tmp_path / "ran").exists()


def test_code_anywhere_else_is_never_read(tmp_path):
    path = with_pickles(tmp_path / "model.zip", {*ATTRIBUTES, "extra"} - {*NEEDED, "num_timesteps"})
    assert cross_env.evaluate(path, "random", 30)[0].by_deal == pytest.approx(
        cross_env.evaluate(STOCK, "random", 30)[0].by_deal
    )
    assert not (tmp_path / "ran").exists()


def test_code_among_the_weights_is_refused(tmp_path):
    torch.save(MakesAFolder(tmp_path / "ran"), weights := io.BytesIO())
    with pytest.raises(ValueError, match="damaged"):
        cross_env.load_agent(rewritten(tmp_path / "model.zip", {"policy.pth": weights.getvalue()}))
    assert not (tmp_path / "ran").exists()


def assert_plays_as(model, agent):
    step = cross_env.BatchEnv(num_envs=50, seed=0).reset()
    expected, _ = model.predict(step.observation, action_masks=step.action_mask, deterministic=True)
    assert (agent.act_batch(step.observation, step.action_mask) == expected).all()


def test_the_usual_settings_need_no_trust(tmp_path):
    settings = {"activation_fn": torch.nn.ELU, "net_arch": {"pi": [8], "vf": [4]}, "optimizer_class": torch.optim.SGD}
    env = gymnasium.make("cross_env:CrossDominoes-v0")
    model = MaskablePPO("MlpPolicy", env, lambda left: 0.1 * left, 8, 8, policy_kwargs=settings, seed=0).learn(8)
    model.save(tmp_path / "model.zip")
    assert_plays_as(model, cross_env.load_agent(tmp_path / "model.zip"))


def test_a_policy_of_ones_own_needs_trust(tmp_path):
    class Own(MaskableActorCriticPolicy):
        def _build(self, schedule):
            self.activation_fn = torch.nn.ELU
            super()._build(schedule)

    model = MaskablePPO(Own, gymnasium.make("cross_env:CrossDominoes-v0"), seed=0)
    model.save(tmp_path / "model.zip")
    with pytest.raises(ValueError, match="would run 'code that is stored in it'"):
        cross_env.load_agent(tmp_path / "model.zip")
    assert_plays_as(model, cross_env.load_agent(tmp_path / "model.zip", trust=True))
