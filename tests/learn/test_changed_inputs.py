"""A run does not go on, and a sweep does not average, over an input that has changed."""

import importlib
import shutil
import sys

import pytest
from support import DATA
from training_support import SMALL, contents

import cross_env
from cross_env.cli import main

CODE = """
from settings_of_mine import INDEX, WEIGHT

def loss(batch):
    return batch.loss * WEIGHT

class Bot:
    def act(self, view):
        return view.legal_moves()[INDEX]
"""
PROGRAM = """
import json, sys
from settings_of_mine import INDEX
for request in map(json.loads, sys.stdin):
    print(json.dumps({"id": request["id"], "move": request["legal_moves"][INDEX]}), flush=True)
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "code_of_mine.py").write_text(CODE)
    (tmp_path / "bot.py").write_text(PROGRAM)
    (tmp_path / "settings_of_mine.py").write_text("INDEX, WEIGHT = 0, 1")
    shutil.copy(DATA / "agent-v1.onnx", "rival.onnx")
    cross_env.collect("heuristic", "choices.npz", hands=20)
    yield
    for name in ("code_of_mine", "settings_of_mine"):
        sys.modules.pop(name, None)


def change_everything(folder):
    (folder / "settings_of_mine.py").write_text("INDEX, WEIGHT = -1, 0.5")
    shutil.copy(DATA / "exported-expert-v1.onnx", "rival.onnx")
    cross_env.collect("random", "choices.npz", hands=20)


def stop(run):
    raise KeyboardInterrupt


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "name"),
    [
        (lambda: {"opponents": ["rival.onnx"]}, "rival.onnx"),
        (lambda: {"opponents": [cross_env.load_agent("rival.onnx")]}, "<rival.onnx>"),
        (lambda: {"opponents": ["code_of_mine:Bot"]}, "code_of_mine:Bot"),
        (lambda: {"opponents": [f'run:"{sys.executable}" bot.py']}, "bot.py"),
        (lambda: {"imitate": "choices.npz"}, "choices.npz"),
        (lambda: {"loss": "code_of_mine:loss"}, "code_of_mine:loss"),
        (lambda: {"loss": importlib.import_module("code_of_mine").loss}, "<loss>"),
    ],
)
def test_resuming_is_refused_and_says_how_to_go_on(settings, name, tmp_path):
    def resume():
        return cross_env.train(out="run", resume=True, callback=stop, progress=False, **settings())

    with pytest.raises(KeyboardInterrupt):
        cross_env.train(SMALL, "run", callback=stop, progress=False, **settings())
    (tmp_path / "code_of_mine.py").write_text(f"# a comment is no change\n{CODE}")
    with pytest.raises(KeyboardInterrupt):
        resume()

    change_everything(tmp_path)
    before = contents(tmp_path / "run")
    with pytest.raises(ValueError, match=f"{name} has changed since .* to go on anyway, delete ") as refusal:
        resume()
    assert contents(tmp_path / "run") == before
    (tmp_path / str(refusal.value).rpartition("delete ")[2]).unlink()
    with pytest.raises(KeyboardInterrupt):
        resume()


def test_a_run_that_has_begun_does_not_mind_its_first_weights(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        cross_env.train(SMALL, "first", callback=stop, progress=False)
    with pytest.raises(KeyboardInterrupt):
        cross_env.train(SMALL, "second", init="first", callback=stop, progress=False)
    cross_env.train(out="first", resume=True, progress=False)
    assert cross_env.train(out="second", resume=True, progress=False).is_file()


@pytest.mark.slow
def test_a_sweep_takes_no_more_seeds_once_the_users_code_has_changed(tmp_path, capsys):
    words = "sweep --out out --steps 512 --hands 2 --set width=8 games=32 rollout_steps=16 evaluation_hands=2"
    assert main([*words.split(), "loss=code_of_mine:loss", "--seeds", "1"]) == 0
    change_everything(tmp_path)
    assert main([*words.split(), "loss=code_of_mine:loss", "--seeds", "2"]) == 2
    said = capsys.readouterr().err.strip()
    assert "code_of_mine:loss has changed since" in said and not (tmp_path / "out/base/seed-1").exists()
    for note in tmp_path.glob(said.rpartition("delete ")[2]):
        note.unlink()
    assert main([*words.split(), "loss=code_of_mine:loss", "--seeds", "1"]) == 0
