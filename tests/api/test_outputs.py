"""An output replaces an unchanged one of its own kind, and nothing else."""

import json
import shutil
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from support import DATA
from training_support import contents

import cross_env
from cross_env.cli import main

RUN = DATA / "run-v2"


def command(*words):
    def write(path):
        if main([*map(str, words), str(path)]):
            raise ValueError("cannot write it")

    return write


def link(path, target):
    with suppress(OSError):
        path.symlink_to(target)
    if not path.is_symlink():
        pytest.skip("Windows lets few users make links, and Wine makes none")


def picture(path):
    cross_env.save_picture(cross_env.Game(seed=0), path)


plot = command("evaluate", RUN, "--checkpoints", "--against", "random", "--hands", 2, "--plot")
WRITERS = {
    "agent.onnx": command("export", "easy", "--out"),
    "weights.safetensors": command("export", RUN, "--out"),
    "nash": command("solve", "--variant", "block", "--max-pip", 2, "--hand-size", 2, "--out"),
    "vectors.json": command("vectors", "greedy", "--hands", 1, "--out"),
    "report.html": command("tournament", "random", "greedy", "--hands", 2, "--html"),
    "choices.npz": command("collect", "greedy", "--hands", 1, "--out"),
    "game.json": cross_env.Game(seed=0).save,
    **{f"picture.{suffix}": picture for suffix in ("png", "svg", "gif")},
    **{f"plot.{suffix}": plot for suffix in ("png", "svg", "pdf")},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITERS)
def test_an_output_is_replaced_until_somebody_changes_it(name, tmp_path):
    WRITERS[name](tmp_path / "first" / name)
    path = (tmp_path / "first").rename(tmp_path / "moved") / name
    WRITERS[name](path)
    if name == "game.json":
        path.write_text(json.dumps(json.loads(path.read_text()) | {"notes": "mine"}))
    else:
        path.write_bytes(path.read_bytes() + b"<!-- my notes -->")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="cannot write"):
        WRITERS[name](path)
    assert contents(tmp_path) == before


def test_an_output_replaces_no_lookalike_and_no_other_kind(tmp_path):
    Figure(figsize=(7.5, 4.2)).savefig(tmp_path / "mine.png", dpi=130)
    picture(tmp_path / "picture.png")
    before = contents(tmp_path)
    for name in ("mine.png", "picture.png"):
        with pytest.raises(ValueError, match="cannot write"):
            plot(tmp_path / name)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("writer", "place"),
    [
        ("agent.onnx", "a/seed-0/agent.onnx"),
        ("agent.onnx", "unfinished/agent.onnx"),
        ("agent.onnx", "link.onnx"),
        ("weights.safetensors", "unfinished/checkpoints/step-000000002048.safetensors"),
        ("plot.png", "unfinished/learning_curve.png"),
    ],
)
def test_what_a_run_writes_is_left_to_it(writer, place, tmp_path, capsys):
    for run in ("a/seed-0", "unfinished"):
        shutil.copytree(RUN, tmp_path / run)
    (tmp_path / "a/seed-0/agent.onnx").write_text("the run's agent")
    if place == "link.onnx":
        link(tmp_path / place, tmp_path / "a/seed-0/agent.onnx")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="cannot write"):
        WRITERS[writer](tmp_path / place)
    assert "belongs to the run" in capsys.readouterr().err
    assert contents(tmp_path) == before
    WRITERS[writer](tmp_path / "unfinished" / f"my-{writer}")


@given(st.integers(0, 1), st.integers(0, 60), st.integers(0, 60))
def test_a_saved_game_is_replaced_only_by_its_continuation(tmp_path_factory, seed, first, second):
    def after(moves, seed):
        match = cross_env.Match("block", seed=seed)
        for _ in range(moves):
            match.play(match.legal_moves()[0])
        return match

    path = after(first, 0).save(tmp_path_factory.mktemp("game") / "game.json")
    if continues := seed == 0 and second >= first:
        after(second, seed).save(path)
    else:
        with pytest.raises(ValueError, match="not an earlier save of this game"):
            after(second, seed).save(path)
    assert cross_env.load_record(path).record() == after(second if continues else first, 0).record()


def test_the_refusal_comes_before_the_work(tmp_path, monkeypatch, capsys):
    class Untouched:
        def act(self, view):
            pytest.fail("a move was asked for")

    notes = tmp_path / "notes.png"
    notes.write_text("mine")
    monkeypatch.setattr("builtins.input", Untouched().act)
    with pytest.raises(ValueError, match="cannot write"):
        cross_env.tournament([Untouched(), "random"], html=notes)
    with pytest.raises(ValueError, match="cannot write"):
        cross_env.evaluate_checkpoints(RUN, Untouched(), plot=notes)
    assert main(["play", "--against", "random", "--out", str(notes)]) == 2
    assert main(["sweep", "--out", str(tmp_path / "sweep"), "--plot", str(notes)]) == 2
    assert capsys.readouterr().err.count("cannot write") == 2
    assert contents(tmp_path) == {notes: b"mine"}


def test_an_empty_file_is_filled_and_a_link_is_followed(tmp_path):
    (tmp_path / "empty.json").touch()
    link(tmp_path / "link.json", "empty.json")
    cross_env.Game(seed=0).save(tmp_path / "link.json")
    assert cross_env.load_record(tmp_path / "empty.json").record() == cross_env.Game(seed=0).record()
