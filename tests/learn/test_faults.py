"""Runs that are interrupted, killed, starved of disk or given bad settings."""

import errno
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import own_code
import pytest
import torch
from training_support import IN_TESTS, SMALL, STEPS_AN_UPDATE, checkpoints, contents, final_weights, metrics

import cross_env
from cross_env.cli import main


def train_with_fault(run, fault, **settings):
    """It strikes in the middle of the third update."""

    def arm(run):
        own_code.faults[:] = [fault, lambda loss: loss] if run.steps == 2 * STEPS_AN_UPDATE else []

    settings = {"loss": "own_code:faulty_loss", "checkpoint_seconds": 0, "steps": 3072} | settings
    return cross_env.train(SMALL, run, callback=arm, **settings)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    run = tmp_path_factory.mktemp("undisturbed")
    train_with_fault(run, lambda loss: loss)
    return final_weights(run)


def interrupt(value):
    signal.raise_signal(signal.SIGINT)
    return value


def test_ctrl_c_saves_and_resuming_ends_with_the_same_weights(tmp_path, undisturbed):
    with pytest.raises(KeyboardInterrupt, match="--resume --trust"):
        train_with_fault(tmp_path, interrupt, checkpoint_seconds=1000)
    assert checkpoints(tmp_path)[-1].name == "step-000000001536.safetensors"
    assert not (tmp_path / "agent.onnx").exists()
    with pytest.raises(ValueError, match="unfinished run"):
        cross_env.train(SMALL, tmp_path)
    with pytest.raises(ValueError, match="keeps its own settings"):
        cross_env.train(out=tmp_path, resume=True, trust=True, seed=5)

    cross_env.train(out=tmp_path, resume=True, trust=True)
    assert final_weights(tmp_path) == undisturbed


def test_a_nan_loss_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path, undisturbed):
    with pytest.raises(FloatingPointError, match=r"step 1,024.*NaN"):
        train_with_fault(tmp_path, lambda loss: loss * float("nan"))
    cross_env.train(out=tmp_path, resume=True, trust=True)
    assert final_weights(tmp_path) == undisturbed


def test_a_full_disk_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path, monkeypatch, undisturbed):
    def no_space(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space left.*step-000000001536"):
        train_with_fault(tmp_path, lambda loss: patch.setattr(os, "fsync", no_space) or loss)
    assert sorted((tmp_path / "checkpoints").iterdir())[0].name == "step-000000000000.safetensors"
    assert len(checkpoints(tmp_path)) == 3
    cross_env.train(out=tmp_path, resume=True, trust=True)
    assert final_weights(tmp_path) == undisturbed


def test_two_runs_cannot_share_a_folder(tmp_path):
    refusals = []

    def intrude(value):
        for resume in (True, False):
            with pytest.raises(ValueError, match="another run is using") as refusal:
                cross_env.train(out=tmp_path, resume=resume, trust=True)
            refusals.append(refusal)
        return value

    assert train_with_fault(tmp_path, intrude).is_file()
    assert len(refusals) == 2


@pytest.mark.filterwarnings("ignore:flock not supported")
@pytest.mark.parametrize("code", [errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS])
def test_a_run_works_and_keeps_others_out_where_there_is_no_flock(code, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    def intrude(run):
        with pytest.raises(ValueError, match=r"another run is using.*which you can delete"):
            cross_env.train(out=tmp_path, resume=True, trust=True)
        raise ZeroDivisionError

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    with pytest.raises(ZeroDivisionError):
        cross_env.train(SMALL, tmp_path, callback=intrude)
    assert cross_env.train(out=tmp_path, resume=True, trust=True).is_file()


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="not empty"):
        cross_env.train(SMALL, tmp_path)
    with pytest.raises(ValueError, match="no run to resume"):
        cross_env.train(out=tmp_path, resume=True, trust=True)
    assert contents(tmp_path) == before


@pytest.fixture
def unfinished(tmp_path, monkeypatch):
    """runs/cross, with checkpoints at 0, 512, 1024 and 1536 of its 2048 steps."""
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ZeroDivisionError):
        cross_env.train(SMALL, checkpoint_seconds=0, callback=lambda run: 1 / (run.steps - 1536))
    return Path("runs", "cross")


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-9], lambda data: data.replace(b'steps\\": 1536', b'steps\\": 1537')],
    ids=["cut", "digit"],
)
def test_a_damaged_last_checkpoint_is_named_and_passed_over(unfinished, damage, capsys):
    *_, whole, last = checkpoints(unfinished)
    last.write_bytes(damage(last.read_bytes()))
    with pytest.warns(UserWarning, match=last.name):
        assert cross_env.evaluate(unfinished, "random", 50) == cross_env.evaluate(whole, "random", 50)
    with pytest.warns(UserWarning, match=last.name):
        assert list(cross_env.evaluate_checkpoints(unfinished, "random", 2)) == [0, 512, 1024]
    capsys.readouterr()
    assert main(["train", "--resume", "--out", str(unfinished)]) == 0
    assert capsys.readouterr().err.startswith(f"cross-dominoes: warning: {last}")
    cross_env.train(SMALL, "whole")
    assert final_weights(unfinished) == final_weights(Path("whole"))


def test_a_run_with_no_whole_checkpoint_is_not_begun_again(unfinished):
    for path in checkpoints(unfinished):
        path.write_bytes(b"")
    before = contents(unfinished)
    with pytest.warns(UserWarning), pytest.raises(ValueError, match="every checkpoint"):
        cross_env.train(out=unfinished, resume=True)
    assert contents(unfinished) == before


def test_a_checkpoint_has_a_size_limit(tmp_path):
    with (tmp_path / "huge.safetensors").open("wb") as file:
        file.truncate(2_000_000_001)
    with pytest.raises(ValueError, match="larger than the limit"):
        cross_env.load_agent(tmp_path / "huge.safetensors")


def test_the_command_says_where_runs_are(unfinished, capsys):
    assert main(["train", "--resume"]) == 2
    assert f"(unfinished: {unfinished})" in capsys.readouterr().err
    assert main(["train", "--steps", "1", "--set", "games=8", "threads=1", "evaluation_hands=0"]) == 0
    assert capsys.readouterr().err.startswith(f"training into {unfinished}-2\n")


def test_one_command_both_starts_a_run_and_goes_on_with_it(unfinished, capsys):
    for out in (unfinished, "new"):
        assert main(["train", str(unfinished / "config.toml"), "--auto-resume", "--out", str(out)]) == 0
    assert final_weights(unfinished) == final_weights(Path("new"))
    assert main(["train", "--seed", "9", "--auto-resume", "--out", "new"]) == 2
    assert "keeps its own settings" in capsys.readouterr().err


def test_the_hint_to_resume_is_quoted_for_windows(tmp_path, monkeypatch):
    def interrupt_on_windows(run):
        monkeypatch.setattr("cross_env.learn.run.loop._ON_WINDOWS", True)
        if run.steps == STEPS_AN_UPDATE:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt, match=r'--out "[^"]*my run"$'):
        cross_env.train(SMALL, tmp_path / "my run", callback=interrupt_on_windows)


def test_torch_out_of_memory_gets_one_line(tmp_path):
    with pytest.raises(MemoryError, match="lower games"):
        train_with_fault(tmp_path, lambda loss: torch.empty(2**58))


def test_a_run_leaves_torch_as_it_was(tmp_path, request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)  # the run uses one
    state = torch.get_rng_state()
    cross_env.train(SMALL, tmp_path)
    assert torch.get_num_threads() == 2 and torch.equal(torch.get_rng_state(), state)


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
            cross_env.train(out=killed, resume=True, trust=True, progress=False)
        os._exit(0)
    while not set(checkpoints(killed)) - before:
        assert os.waitpid(child, os.WNOHANG) == (0, 0), "the run ended by itself"
        time.sleep(0.002)
    deadline = time.monotonic() + chance.uniform(0, 0.15)  # or sooner on a quick machine, which would finish the run
    while time.monotonic() < deadline and len(set(checkpoints(killed)) - before) < 2:
        time.sleep(0.002)
    time.sleep(chance.uniform(0, 0.01))
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
    cross_env.load_agent(checkpoints(killed)[-1], trust=True)
config = killed / "config.toml"
config.write_text(config.read_text().replace("checkpoint_seconds = 0.0", "checkpoint_seconds = 15"))
cross_env.train(out=killed, resume=True, trust=True, progress=False)
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_run_killed_twenty_times_ends_like_one_left_alone(tmp_path):
    subprocess.run([sys.executable, "-c", KILLER, tmp_path], env=IN_TESTS, check=True, timeout=600)
    assert final_weights(tmp_path / "killed") == final_weights(tmp_path / "alone")
    assert [int(row["steps"]) for row in metrics(tmp_path / "killed")] == [STEPS_AN_UPDATE * n for n in range(1, 71)]
    assert not list(tmp_path.glob("**/*.partial"))
