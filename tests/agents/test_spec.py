"""A name that could be a shipped agent or a user's file."""

import shutil
import tomllib
from pathlib import Path

import gymnasium
import pytest
from support import DATA

import cross_env
from cross_env.cli import main
from cross_env.play.table.roster import Roster

QUICK = {"steps": 64, "games": 8, "rollout_steps": 8, "minibatches": 1, "threads": 1, "evaluation_hands": 0}


@pytest.fixture(autouse=True)
def among_runs_named_as_shipped_agents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("medium", "expert", "heuristic"):
        shutil.copytree(DATA / "run-v2", name)
    shutil.copy(DATA / "agent-v1.onnx", "master")


@pytest.mark.parametrize("name", ["medium", "heuristic", "master"])
def test_a_name_that_could_be_either_is_refused(name, capsys):
    assert main(["evaluate", name, "--hands", "2"]) == 2
    assert f"write ./{name} for yours" in capsys.readouterr().err
    for setting in ({"init": name}, {"opponents": [name]}):
        with pytest.raises(ValueError, match=f"write ./{name} for yours"):
            cross_env.train(QUICK, "run", **setting)
    assert not Path("run").exists()


def test_each_can_still_be_named():
    mine, by_path, shipped = cross_env.evaluate("random", ["./medium", Path("medium"), "medium-v2"], 20)
    assert (mine.versions, by_path.versions, shipped.versions) == ({}, {}, {"medium": "medium-v2"})


def test_a_path_stays_a_path_in_a_config_and_a_run_named_as_its_opponent_resumes():
    def interrupt(run):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cross_env.train(QUICK, "greedy", steps=200, opponents=["greedy", Path("master")], callback=interrupt)
    assert tomllib.loads(Path("greedy/config.toml").read_text())["opponents"]["names"] == ["greedy", "./master"]
    assert cross_env.train(out="greedy", resume=True).exists()


def test_a_folder_that_is_no_agent_leaves_the_name_alone():
    Path("easy", "notes").mkdir(parents=True)
    assert cross_env.evaluate("easy", "random", 2)[0].versions == {"easy": "easy-v2"}


def test_defaults_mean_the_shipped_agents():
    assert [result.opponent for result in cross_env.evaluate("easy", hands=2)] == ["random", "greedy", "heuristic"]
    assert gymnasium.make("cross_env:CrossDominoes-v0").reset(seed=0)
    assert Roster().new_agent("Medium", cross_env.Game().rules, 0).versions == {"medium": "medium-v2"}
    assert cross_env.advise(cross_env.Game(seed=0).view(), deals=2)
    assert cross_env.analyse(cross_env.Game(seed=0)).versions == {"expert": "expert-v4"}
