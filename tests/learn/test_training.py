"""Training as a user meets it: what a run leaves, that it learns, and that it repeats."""

import json
import re
import runpy
import shutil
import sys
import tomllib
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import DATA, positions, start
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from training_support import SMALL, TINY, checkpoints, contents, final_weights, metrics, weights

import cross_env
from cross_env.cli import main
from cross_env.learn.algorithm.rollout import lambda_returns

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_the_command_leaves_a_whole_run_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["train", "--steps", "8e4", "--seed", "3", "--set", "width=16", "run.threads=1"]) == 0
    run, shown = tmp_path / "runs" / "cross", capsys.readouterr()

    assert "against heuristic" in shown.err
    assert all(word in shown.out for word in ("random", "greedy", "heuristic", "agent.onnx"))
    config = tomllib.loads((run / "config.toml").read_text())
    assert (config["seed"], config["steps"], config["network"]["width"], config["ppo"]["clip"]) == (3, 80_000, 16, 0.2)
    logged = {
        "win_rate_random",
        "win_rate_heuristic",
        "policy_loss",
        "value_loss",
        "kl",
        "entropy",
        "explained_variance",
    }
    assert all(np.isfinite(float(metrics(run)[-1][name])) for name in logged)
    assert logged <= set(EventAccumulator(str(run / "tensorboard")).Reload().Tags()["scalars"])
    assert Image.open(run / "learning_curve.png").width > 500
    assert cross_env.evaluate(run, "random", hands=2000)[0].ci95[0] > 0.6

    before = contents(run)
    assert main(["train", "--out", str(run)]) == 2
    assert "finished run" in capsys.readouterr().err
    assert main(["train", "--resume", "--out", str(run)]) == 0
    assert "already finished" in capsys.readouterr().err
    assert contents(run) == before
    (run / "config.toml").write_text((run / "config.toml").read_text().replace("80000", "90000"))
    assert main(["train", "--resume", "--out", str(run)]) == 2
    assert "was changed" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("rules", [{"variant": "chicken_foot", "players": 4}, {"variant": "block", "teams": True}])
def test_a_short_run_beats_random_with_more_seats(rules, tmp_path):
    agent = cross_env.train(out=tmp_path, steps=130_000, width=16, threads=1, evaluation_hands=0, **rules)
    (result,) = cross_env.evaluate(agent, "random", hands=4000, seed=11)
    assert result.ci95[0] > result.even_share


@pytest.mark.parametrize(
    "settings",
    [
        {"variant": "mexican_train", "players": 3, "max_pip": 6, "hand_size": 4, "match": True, "reward": "points"},
        {"optimizer": "adam", "epochs": 2, "opponents": {"names": ["own_code:FirstMove"]}},
        {"variant": "cross", "players": 8, "hand_size": 3, "games": 1, "rollout_steps": 2, "steps": 8},
        {"network": {"name": "own_code:Extreme"}, "observation": "history", "players": 3},
    ],
)
def test_other_settings_give_an_agent_that_plays(settings, tmp_path):
    agent = cross_env.train(TINY if "network" in settings else SMALL, tmp_path, **settings)
    assert 0 <= cross_env.evaluate(agent, "random", hands=16)[0].win_rate <= 1
    assert all(np.isfinite(float(row["entropy"])) for row in metrics(tmp_path))


def test_a_run_in_steps_repeats_from_its_seed(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        cross_env.train(SMALL, tmp_path / name, seed=seed, opponents={"names": ["heuristic", "random"]})
    assert final_weights(tmp_path / "a") == final_weights(tmp_path / "b") != final_weights(tmp_path / "c")


def test_init_starts_from_other_weights_and_old_checkpoints_are_thinned(tmp_path):
    cross_env.train(SMALL, tmp_path / "first", checkpoint_seconds=0, keep_checkpoints=3)
    assert [int(path.stem[5:]) for path in checkpoints(tmp_path / "first")] == [0, 1024, 2048]
    cross_env.train(SMALL, tmp_path / "second", init=str(tmp_path / "first"), seconds=0.01)
    assert weights(checkpoints(tmp_path / "second")[0]) == final_weights(tmp_path / "first")
    with pytest.raises(ValueError, match="another network"):
        cross_env.train(SMALL, tmp_path / "third", init=str(tmp_path / "first"), width=4)
    assert not (tmp_path / "third").exists()


def test_an_agent_trained_on_open_hands_exports_but_cannot_play(tmp_path):
    agent = cross_env.train(SMALL, tmp_path / "run", observation="full")
    for path in (agent, cross_env.export(agent, tmp_path / "copy.onnx"), checkpoints(tmp_path / "run")[0]):
        with pytest.raises(ValueError, match="shows every hand"):
            cross_env.load_agent(path, trust=True)


def test_each_seat_gets_the_credit_for_its_own_moves():
    # One game: seats 0, 1, 1 and 2 move, the hand ends, and then seats 2, 0 and 2 move in the next.
    seats = np.array([[0], [1], [1], [2], [2], [0], [2]])
    values = np.array([[0.1], [0.2], [0.4], [0.0], [0.3], [0.6], [0.8]], np.float32)
    rewards, done = np.zeros((6, 1, 3), np.float32), np.zeros((6, 1), bool)
    rewards[3, 0], done[3] = [-0.5, 1, -0.5], True
    returns = lambda_returns(seats, values, rewards, done, 0.5)[:, 0]
    np.testing.assert_allclose(returns, [-0.5, (0.4 + 1) / 2, 1, -0.5, 0.8, np.nan], rtol=1e-6)


def test_exploit_finds_the_weakness_of_a_poor_agent(capsys):
    arguments = ["exploit", "greedy", "--steps", "1e5", "--hands", "4000", "--json", "--set", "width=16", "threads=1"]
    assert main(arguments) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["opponent"], result["hands"]) == ("greedy", 4000)
    assert result["ci95"][0] > 0.65


def test_exploit_lays_settings_over_the_agents_own_rules(tmp_path):
    victim = cross_env.train(SMALL, tmp_path, steps=1, variant="chicken_foot")
    result = cross_env.exploit(victim, SMALL, hands=4, settings={"match": True, "steps": 1})
    assert result.rules == {"variant": "chicken_foot", "players": 4, "match": True}


def test_the_script_trains_from_python(tmp_path, monkeypatch, capsys):
    config = tmp_path / "tiny.toml"
    config.write_text("[network]\nwidth = 8\n[ppo]\ngames = 16\n")
    monkeypatch.setattr(sys, "argv", ["train.py", str(config), "--out", str(tmp_path / "run"), "--steps", "512"])
    runpy.run_path(str(ROOT / "training" / "train.py"), run_name="__main__")
    assert "against heuristic" in capsys.readouterr().out


def test_every_shipped_model_has_the_recipe_that_its_metadata_names():

    from cross_env.learn.settings.config_files import as_table, make_config
    from cross_env.learn.storage.checkpoints import read_checkpoint

    assert sum(model.stat().st_size for model in (ROOT / "models").iterdir()) < 10_000_000
    weights = sorted((ROOT / "models").glob("*.safetensors"))
    assert {model.stem for model in weights} == set(runpy.run_path(ROOT / "training" / "rebuild_models.py")["MODELS"])
    for model in weights:
        # A recipe that it names became the path of a run.
        text = json.dumps(as_table(ROOT / "models" / "recipes" / f"{model.stem}.toml"))
        table = json.loads(re.sub(r'"[\w.-]+\.toml"', '"<private>"', text))
        init = "expert" if model.stem == "expert-v2-multiplayer" else None  # as expert-v2 was then called
        checkpoint, recipe = read_checkpoint(model), make_config(table, {"init": init})
        assert checkpoint.config == recipe and checkpoint.steps >= recipe.steps


def test_a_rebuild_runs_the_recipes_that_one_names_and_runs_nothing_twice(tmp_path):
    from cross_env.learn.storage.checkpoints import read_checkpoint

    small = "version = 3\nsteps = 64\n[ppo]\ngames = 8\nrollout_steps = 8\n[run]\nevaluation_hands = 0\n"
    (tmp_path / "first.toml").write_text(small)
    (tmp_path / "last.toml").write_text(
        'extends = "first.toml"\ninit = "first.toml"\n[opponents]\nnames = ["first.toml"]'
    )
    trained, runs = runpy.run_path(ROOT / "training" / "rebuild_models.py")["trained"], tmp_path / "runs"
    last = trained(tmp_path / "last.toml", runs)
    (first,) = runs.glob("first-*")
    config = read_checkpoint(checkpoints(last)[-1]).config
    assert Path(config.init) == Path(*config.opponents.names) == first
    written = {path: path.stat().st_mtime_ns for path in runs.rglob("*.safetensors")}
    assert trained(tmp_path / "last.toml", runs) == last
    assert written == {path: path.stat().st_mtime_ns for path in runs.rglob("*.safetensors")}


def test_the_frozen_run_of_format_1_opens_and_resumes(tmp_path):
    run = Path(shutil.copytree(DATA / "run-v1", tmp_path / "run"))
    expected = json.loads((DATA / "run-v1-moves.json").read_text())
    for source in (checkpoints(run)[-1], DATA / "agent-v1.onnx"):
        agent, game = cross_env.load_agent(source), cross_env.Game(seed=0)
        while not game.over:
            game.play(agent.act(game.view()))
        assert [turn.move for turn in game.history] == expected
    assert cross_env.train(out=run, resume=True).is_file()
    assert [int(row["steps"]) for row in metrics(run)] == [512, 1024, 1536, 2048]


def test_the_frozen_run_of_format_2_plays_as_it_did_and_resumes(tmp_path):
    """Its values depend on every feature of the universal network, which stored weights rely on."""
    run = Path(shutil.copytree(DATA / "run-v2", tmp_path / "run"))
    for sample in json.loads((DATA / "run-v2-values.json").read_text()):
        assert summed_outputs(run, sample["options"]) == pytest.approx(sample["sums"], rel=1e-3)
    assert cross_env.train(out=run, resume=True).is_file()
    assert [int(row["steps"]) for row in metrics(run)] == [512, 1024, 1536, 2048]


def summed_outputs(run, options):
    agent, played = cross_env.load_agent(run, temperature=0.01, **options), start(options, 0)
    views = [position.view() for position in islice(positions(played), 80) if not position.over]
    return [sum(map(agent.value, views)), sum(max(agent.policy(view).values()) for view in views)]
