"""Runs that are interrupted, killed, starved of disk or given bad settings."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import own_code
import pytest
from training_support import STEPS_AN_UPDATE, TINY, checkpoints, contents, final_weights, metrics

import cross_env

FAULTY = {"network.name": "own_code:Faulty", "checkpoint_seconds": 0, "steps": 3072}
IN_TESTS = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1]), "OMP_NUM_THREADS": "1"}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    run = tmp_path_factory.mktemp("undisturbed")
    cross_env.train(TINY, run, **FAULTY)
    return final_weights(run)


def interrupt(value):
    signal.raise_signal(signal.SIGINT)
    return value


def test_ctrl_c_saves_and_resuming_ends_with_the_same_weights(tmp_path, monkeypatch, undisturbed):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt, match="--resume"):
        patch.setattr(own_code.Faulty, "fault", interrupt)
        cross_env.train(TINY, tmp_path, **FAULTY | {"checkpoint_seconds": 1000})
    assert checkpoints(tmp_path)[-1].name == "step-000000001536.safetensors"
    assert not (tmp_path / "agent.onnx").exists()
    with pytest.raises(ValueError, match="unfinished run"):
        cross_env.train(TINY, tmp_path)
    with pytest.raises(ValueError, match="keeps its own settings"):
        cross_env.train(out=tmp_path, resume=True, seed=5)

    cross_env.train(out=tmp_path, resume=True)
    assert final_weights(tmp_path) == undisturbed


def test_a_nan_loss_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path, monkeypatch, undisturbed):
    with monkeypatch.context() as patch, pytest.raises(FloatingPointError, match=r"step 1,024.*NaN"):
        patch.setattr(own_code.Faulty, "fault", lambda value: value * float("nan"))
        cross_env.train(TINY, tmp_path, **FAULTY)
    cross_env.train(out=tmp_path, resume=True)
    assert final_weights(tmp_path) == undisturbed


def test_a_full_disk_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path, monkeypatch, undisturbed):
    def no_space(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space left.*step-000000001536"):
        patch.setattr(own_code.Faulty, "fault", lambda value: patch.setattr(os, "fsync", no_space) or value)
        cross_env.train(TINY, tmp_path, **FAULTY)
    assert sorted((tmp_path / "checkpoints").iterdir())[0].name == "step-000000000000.safetensors"
    assert len(checkpoints(tmp_path)) == 3
    cross_env.train(out=tmp_path, resume=True)
    assert final_weights(tmp_path) == undisturbed


def test_two_runs_cannot_share_a_folder(tmp_path, monkeypatch):
    refusals = []

    def intrude(value):
        with pytest.raises(ValueError, match="another run is using") as refusal:
            cross_env.train(out=tmp_path, resume=True)
        refusals.append(refusal)
        return value

    monkeypatch.setattr(own_code.Faulty, "fault", intrude)
    assert cross_env.train(TINY, tmp_path, **FAULTY).is_file()
    assert len(refusals) == 1


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="not empty"):
        cross_env.train(TINY, tmp_path)
    with pytest.raises(ValueError, match="no run to resume"):
        cross_env.train(out=tmp_path, resume=True)
    assert contents(tmp_path) == before


# Forking a process that has loaded torch spares each attempt those seconds.
KILLER = """
import os, random, signal, sys, time
from pathlib import Path
import cross_env
from training_support import TINY, checkpoints

alone, killed = Path(sys.argv[1], "alone"), Path(sys.argv[1], "killed")
settings = dict(steps=512 * 70, progress=False, opponents={"names": ["heuristic"]})
cross_env.train(TINY, alone, **settings)
chance = random.Random(0)
for attempt in range(20):
    before = set(checkpoints(killed))
    child = os.fork()
    if child == 0:
        if attempt == 0:
            cross_env.train(TINY, killed, checkpoint_seconds=0, **settings)
        else:
            cross_env.train(out=killed, resume=True, progress=False)
        os._exit(0)
    while not set(checkpoints(killed)) - before:
        assert os.waitpid(child, os.WNOHANG) == (0, 0), "the run ended by itself"
        time.sleep(0.002)
    time.sleep(chance.uniform(0, 0.15))
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
    cross_env.load_agent(checkpoints(killed)[-1])
config = killed / "config.toml"
config.write_text(config.read_text().replace("checkpoint_seconds = 0.0", "checkpoint_seconds = 15"))
cross_env.train(out=killed, resume=True, progress=False)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_run_killed_twenty_times_ends_like_one_left_alone(tmp_path):
    subprocess.run([sys.executable, "-c", KILLER, tmp_path], env=IN_TESTS, check=True, timeout=600)
    assert final_weights(tmp_path / "killed") == final_weights(tmp_path / "alone")
    assert [int(row["steps"]) for row in metrics(tmp_path / "killed")] == [STEPS_AN_UPDATE * n for n in range(1, 71)]
    assert not list(tmp_path.glob("**/*.partial"))
