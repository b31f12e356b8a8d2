"""What a researcher can hand the trainer: a callback, a network, shaping, opponents, a mix and first weights."""

import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import own_code
import pytest
import torch
from training_support import IN_TESTS, SMALL, STEPS_AN_UPDATE, checkpoints, final_weights, metrics, weights

import cross_env
from cross_env.cli import main


def test_a_callback_reads_the_metrics_logs_its_own_and_ends_the_run(tmp_path):
    seen = []

    def callback(run):
        seen.append(run.steps)
        if len(seen) > 1:
            run.log(twice_kl=2 * run.metrics["kl"], **{"a, b": cross_env.evaluate(run.agent(), "random", 2)[0].hands})
        return len(seen) < 3

    agent = cross_env.train(SMALL, tmp_path, steps=1e9, callback=callback)
    assert seen == [512, 1024, 1536]
    assert cross_env.load_agent(agent).rules.variant == "cross"
    first, *rest = metrics(tmp_path)
    assert (first["twice_kl"], [row["a, b"] for row in rest]) == ("", ["2", "2"])
    assert float(rest[0]["twice_kl"]) == pytest.approx(2 * float(rest[0]["kl"]), rel=1e-4)


@pytest.mark.parametrize(
    ("answer", "updates"),
    [(0, 1), (0.0, 1), (np.int64(0), 1), (torch.zeros(1), 1), (None, 2), (1, 2), ([], 2)],
    ids=repr,
)
def test_zero_ends_a_run_as_false_does(answer, updates, tmp_path):
    cross_env.train(SMALL, tmp_path, steps=2 * STEPS_AN_UPDATE, callback=lambda run: answer)
    assert len(metrics(tmp_path)) == updates


def test_a_failing_callback_raises_its_own_error_once_the_run_is_saved(tmp_path):
    with pytest.raises(ZeroDivisionError):
        cross_env.train(SMALL, tmp_path / "failed", callback=lambda run: 1 / (run.steps - 1024))
    assert checkpoints(tmp_path / "failed")[-1].stem == "step-000000001024"
    cross_env.train(out=tmp_path / "failed", resume=True)
    cross_env.train(SMALL, tmp_path / "whole")
    assert final_weights(tmp_path / "failed") == final_weights(tmp_path / "whole")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"callback": "print"}, "callback must be a function of one argument"),
        ({"callback": lambda: None}, "callback must be a function of one argument"),
        ({"reward": lambda: 0}, "reward must be a function of one argument, the outcome"),
        ({"shaping": lambda one, two: 0}, "shaping must be a function of one argument"),
        ({"shaping": lambda moves: None}, r"shaped \(moves, players\)"),
        ({"shaping": lambda moves: moves.rewards * np.nan}, "NaN"),
        ({"shaping": "own_code:missing"}, "has no 'missing'"),
        ({"network": lambda observation_size, num_actions: 3}, "must make a torch.nn.Module"),
        ({"network": torch.nn.Linear(3, 3)}, "does not take observations"),
        ({"draws": [{"variant": "cross", "players": 3, "teams": True}]}, "teams need four players"),
        ({"draws": [{"variant": "draw"}], "network": "suit"}, "needs the universal network"),
        ({"init": "expert", "network": "suit"}, "kind 'universal' cannot start the kind 'suit'"),
        ({"init": "expert", "width": 5}, "another network"),
        ({"loss": lambda batch: batch.value}, "one number, not the shape"),
        ({"loss": lambda batch: 1.0}, "one number, not 1.0"),
        ({"loss": lambda batch: batch.loss.detach()}, "has no gradient"),
        ({"loss": lambda: 0}, "loss must be a function of one argument"),
        ({"critic": "partial"}, "shared"),
        ({"magnet": -1}, "ppo.magnet"),
        ({"opponents": {"easy": 0}}, "opponents.weights"),
        ({"opponents": {"names": ["easy"], "weights": [1, 2]}}, "as many weights"),
        ({"imitate": "data.npz", "opponents": "easy"}, "no use for opponents"),
        ({"imitate": "absent.npz"}, "cannot imitate absent.npz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_refused_before_a_folder_is_made(settings, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        cross_env.train(SMALL, tmp_path / "run", **settings)
    assert not list(tmp_path.iterdir())


def test_shaping_changes_what_is_learnt(tmp_path):
    def lose(moves):
        assert (moves.rewards[~moves.done] == 0).all() and moves.observation.shape == (len(moves.seat), 168)
        return -moves.rewards

    agent = cross_env.train(out=tmp_path, steps=50_000, width=8, rounds=1, threads=1, evaluation_hands=0, shaping=lose)
    assert cross_env.evaluate(agent, "random", hands=2000)[0].ci95[1] < 0.45


class ForBooleans(own_code.Flat):
    def forward(self, observation, action_mask):
        logits, value = super().forward(observation, action_mask)
        return logits.masked_fill(~action_mask, -1e8), value


class ForIntegers(own_code.Flat):
    def forward(self, observation, action_mask):
        logits, value = super().forward(observation, action_mask)
        return logits - (1 - action_mask) * 1e8, value


@pytest.mark.slow
@pytest.mark.parametrize("network", [ForBooleans(168, 51), lambda **sizes: ForIntegers(**sizes)], ids=["bool", "int"])
def test_a_module_or_a_factory_trains_and_exports_with_its_kind_of_mask(network, tmp_path):
    def stop(run):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cross_env.train(SMALL, tmp_path, network=network, callback=stop)
    with pytest.raises(ValueError, match="from Python; call train with it again"):
        cross_env.train(out=tmp_path, resume=True)
    agent, game = (
        cross_env.load_agent(cross_env.train(out=tmp_path, resume=True, network=network), temperature=1),
        cross_env.Game(seed=1),
    )
    while len(game.legal_moves()) < 2:
        game.play(game.legal_moves()[0])
    assert len(set(agent.policy(game.view()).values())) > 1  # no huge number has swamped the legal moves
    assert final_weights(tmp_path) != weights(checkpoints(tmp_path)[0])


def test_agents_and_run_folders_are_opponents(tmp_path):
    class Counting(own_code.FirstMove):
        moves = 0

        def act(self, view):
            self.moves += 1
            return super().act(view)

    runs, agent = (
        [cross_env.train(SMALL, tmp_path / name, seed=seed).parent for seed, name in enumerate("ab")],
        Counting(),
    )
    cross_env.train(SMALL, tmp_path / "league", opponents=[agent, *runs], share=1)
    assert agent.moves > 100
    saved = tomllib.loads((tmp_path / "league" / "config.toml").read_text())
    assert saved["opponents"]["names"] == ["<Counting>", *map(str, runs)]


@pytest.mark.parametrize("name", ["expert", "easy"])
def test_init_takes_a_shipped_opponent(name, tmp_path):
    settings = {key: value for key, value in SMALL.items() if key != "network"}
    observation = {"easy": "basic", "expert": "events"}.get(name, "belief")
    with pytest.raises(ZeroDivisionError):  # the first checkpoint is all that is needed
        cross_env.train(
            settings, tmp_path, init=name, variant="draw", observation=observation, callback=lambda _: 1 / 0
        )
    results = (
        cross_env.evaluate(agent, "heuristic", 200, variant="draw")[0] for agent in (checkpoints(tmp_path)[0], name)
    )
    assert len({result.points for result in results}) == 1


@pytest.mark.slow
def test_a_mix_teaches_one_network_several_games_and_starts_a_curriculum(tmp_path):
    draws = [{"variant": ["block", "draw"], "players": [2, 3], "reward": ["win", "match"], "house_rules": 0.2}]
    common = {"threads": 1, "evaluation_hands": 0}
    mix = {"draws": draws, "rule_sets": 2, "lifetime": 2}
    first = cross_env.train(out=tmp_path / "mix", steps=80_000, width=8, rounds=1, mix=mix, **common).parent
    cross_env.train(SMALL, tmp_path / "next", init=first, variant="sebastopol", max_pip=9, steps=1)
    assert weights(checkpoints(tmp_path / "next")[0]) == final_weights(first)
    (result,) = cross_env.evaluate(first, "random", hands=2000, variant="sebastopol")
    assert result.ci95[0] > result.even_share  # at a game that it has never played


def test_win_rates_can_be_logged_at_fixed_steps(tmp_path):
    cross_env.train(SMALL, tmp_path, steps=2560, evaluation_steps=1024, evaluation_hands=20, checkpoint_seconds=0)
    assert [int(row["steps"]) for row in metrics(tmp_path) if row["win_rate_random"]] == [1024, 2048, 2560]


KILLED = """
import os, signal, sys
import cross_env, own_code
from training_support import SMALL

def callback(run):
    run.log(half=run.steps / 2)
    if run.steps == int(sys.argv[2]):
        os.kill(os.getpid(), signal.SIGKILL)

league = {"names": [own_code.FirstMove(), "heuristic"], "snapshots": 2, "snapshot_updates": 1, "share": 0.75}
mix = {"draws": [{"variant": ["block", "cross"], "reward": ["win", "match"]}], "rule_sets": 2, "lifetime": 3}
cross_env.train(
    SMALL, sys.argv[1], resume="auto", steps=4096, threads=2, checkpoint_seconds=0, callback=callback,
    opponents=league, mix=mix, shaping=lambda moves: 2 * moves.rewards,
)
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_two_processes_with_a_callback_and_a_league_survive_a_kill(tmp_path):
    def launch(name, killed_at):
        # A worker that outlived the kill would hold the pipes open, and this would never return.
        command = [sys.executable, "-c", KILLED, tmp_path / name, str(killed_at)]
        return subprocess.run(command, env=IN_TESTS, capture_output=True, text=True, timeout=600)

    assert launch("killed", 2560).returncode == -signal.SIGKILL
    for name in ("killed", "whole"):
        assert (done := launch(name, 0)).returncode == 0, done.stderr
    assert final_weights(tmp_path / "killed") == final_weights(tmp_path / "whole")
    assert [float(row["half"]) for row in metrics(tmp_path / "killed")] == [
        STEPS_AN_UPDATE * n / 2 for n in range(1, 9)
    ]


def test_an_error_in_a_worker_reaches_the_user_and_keeps_the_checkpoints(tmp_path):
    def only_here(moves, here=os.getpid()):  # noqa: B008
        return moves.rewards if os.getpid() == here else {}["in the worker"]

    with pytest.raises(RuntimeError, match=r"(?s)only_here.*KeyError: 'in the worker'"):
        cross_env.train(SMALL, tmp_path, threads=2, shaping=only_here)
    assert len(checkpoints(tmp_path)) == 1


def test_objects_that_cannot_be_copied_train_in_one_process(tmp_path):
    with Path(os.devnull).open("w") as log, pytest.warns(UserWarning, match="in one process"):
        agent = cross_env.train(SMALL, tmp_path, threads=2, shaping=lambda moves: print(file=log) or moves.rewards)
    assert agent.is_file()


def test_the_command_names_the_line_of_an_error_in_shaping(tmp_path, capsys):
    assert main(["train", "--out", str(tmp_path), "--set", "threads=1", "shaping=own_code:misshapen"]) == 2
    assert "own_code.py, line" in capsys.readouterr().err
