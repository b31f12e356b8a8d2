"""Code that a file names runs only with trust, and the refusal says what would have run."""

import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest
import tomli_w
from training_support import SMALL, checkpoints

import cross_env
from cross_env.cli import main

MODULE = """
from own_code import FirstMove as Agent, Flat as Network, with_absolute_error as loss

def shaping(moves):
    return moves.rewards

open("ran", "w").close()
"""
NAMED_IN_A_CONFIG = [
    ({"network": "theirs:Network"}, "theirs:Network"),
    ({"shaping": "theirs:shaping"}, "theirs:shaping"),
    ({"loss": "theirs:loss"}, "theirs:loss"),
    ({"opponents": ["random", "theirs:Agent"]}, "theirs:Agent"),
    ({"opponents": {"theirs:Agent": 2, "random": 1}}, "theirs:Agent"),
    ({"Opponents": {"Names": " RUN:touch ran"}}, " RUN:touch ran"),
]
QUICK = {key: value for key, value in SMALL.items() if key != "network"} | {"steps": 512}


def enter(folder, patch):
    """A folder whose module `theirs` leaves the file `ran` when it is imported."""
    (folder / "theirs.py").write_text(MODULE)
    patch.chdir(folder)
    patch.syspath_prepend(folder)
    sys.modules.pop("theirs", None)


@pytest.fixture(scope="module")
def their_run(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        enter(folder := tmp_path_factory.mktemp("theirs"), patch)
        return cross_env.train(QUICK, folder / "run", network="theirs:Network", progress=False).parent


@pytest.fixture(autouse=True)
def _traded_files(their_run, tmp_path, monkeypatch):
    enter(tmp_path, monkeypatch)
    shutil.copytree(their_run, "run")
    shutil.copy(checkpoints(their_run)[-1], "theirs.safetensors")
    Path("league.toml").write_text(tomli_w.dumps(QUICK | {"opponents": ["theirs.safetensors"]}))
    cross_env.Game(seed=0).save("game.json")


def assert_refused(command, code, capsys):
    assert main(command.split()) == 2
    assert f"would run {code!r}; if you trust that file, add --trust" in capsys.readouterr().err
    assert not Path("ran").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "evaluate theirs.safetensors --against random --hands 2",
        "evaluate random --against master:1:theirs.safetensors --hands 2",
        "evaluate run --checkpoints --against random --hands 2",
        "tournament random theirs.safetensors --hands 2",
        "compare random theirs.safetensors --max-hands 2",
        "analyse game.json --agent theirs.safetensors",
        "advise --hand 6-6 6-3 6-1 4-4 4-2 2-0 1-1 --deals 2 --agent theirs.safetensors",
        "exploit theirs.safetensors --method search --hands 2",
        "exploit run --steps 512 --hands 2 --set games=32 evaluation_hands=0 --threads 1",
        "export theirs.safetensors --out a.onnx",
        "collect theirs.safetensors --out a.npz --hands 1",
        "vectors theirs.safetensors --out a.json --hands 1",
        "play --against theirs.safetensors",
        "train league.toml --out new",
        "sweep league.toml --out new --seeds 1 --hands 2",
    ],
)
def test_a_checkpoints_module_runs_only_with_trust(command, capsys, monkeypatch):
    assert_refused(command, "theirs:Network", capsys)
    monkeypatch.setattr("builtins.input", lambda _: "quit")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=":")
    assert main([*command.split(), "--trust"]) == 0
    assert Path("ran").exists()


@pytest.mark.parametrize(
    "call",
    [
        cross_env.load_agent,
        lambda path, **trust: cross_env.mixture({path: 1}, **trust),
        lambda path, **trust: gymnasium.make("cross_env:CrossDominoes-v0", opponent=path, **trust),
    ],
)
def test_so_it_does_in_python(call):
    with pytest.raises(ValueError, match=r"would run 'theirs:Network'.*trust=True"):
        call("theirs.safetensors")
    assert not Path("ran").exists()
    call("theirs.safetensors", trust=True)
    assert Path("ran").exists()


def test_so_it_does_for_the_commands_that_wait_for_others(capsys):
    assert_refused("serve --port 0 --agent theirs.safetensors", "theirs:Network", capsys)
    engine = [sys.executable, "-m", "cross_env", "engine", "--agent", "theirs.safetensors"]
    done = subprocess.run(engine, input="", capture_output=True, text=True)
    assert "would run 'theirs:Network'" in done.stderr and not Path("ran").exists()


def test_what_needs_no_code_needs_no_trust():
    cross_env.evaluate("run", "random", 2)
    cross_env.export("run", "weights.safetensors")
    with pytest.raises(ValueError, match=r"network"):
        cross_env.train(QUICK, "new", init="theirs.safetensors")
    assert not Path("ran").exists()


@pytest.mark.parametrize(("settings", "code"), NAMED_IN_A_CONFIG, ids=str)
def test_a_configs_code_is_refused_wherever_the_config_is_read(settings, code, capsys):
    Path("stopped").mkdir()
    for path in ("theirs.toml", "stopped/config.toml"):
        Path(path).write_text(tomli_w.dumps(QUICK | settings))
    for command in (
        "train theirs.toml --out new",
        "train --resume --out stopped",
        "train --auto-resume --out stopped",
        "sweep theirs.toml --out new",
        "exploit greedy --config theirs.toml",
    ):
        assert_refused(command, code, capsys)
    with pytest.raises(ValueError, match="would run"):
        cross_env.train("theirs.toml", "new")
    assert not Path("new").exists()


@pytest.mark.slow
@pytest.mark.parametrize("consent", ["--trust", "--set shaping=theirs:shaping"])
def test_code_that_the_user_trusts_or_names_runs(consent):
    Path("stopped").mkdir()
    Path("stopped/config.toml").write_text(tomli_w.dumps(SMALL | {"shaping": "theirs:shaping"}))
    assert main(f"train --resume --out stopped {consent}".split()) == 0
    assert Path("ran").exists()


def test_naming_some_of_a_files_code_does_not_trust_the_rest(capsys):
    Path("theirs.toml").write_text('shaping = "theirs:shaping"\nloss = "theirs:loss"')
    assert_refused("train theirs.toml --set shaping=theirs:shaping", "theirs:loss", capsys)
