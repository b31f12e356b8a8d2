"""What a command says, where silence or the wrong word would mislead."""

import time

import onnx
import pytest
from support import DATA

import cross_env
from cross_env.cli import main


@pytest.mark.parametrize(
    ("source", "told"), [("expert", True), ("expert --observation events", False), ("easy", False)]
)
def test_export_says_when_there_is_a_stronger_file(source, told, tmp_path, capsys):
    main(["export", *source.split(), "--out", str(tmp_path / "agent.onnx")])
    assert ("--observation events" in capsys.readouterr().out) == told


def test_a_progress_bar_appears_before_the_first_hand_is_done(capsys):
    class Slow:
        said = ""

        def act(self, view):
            deadline = time.monotonic() + 30
            while "against random" not in self.said:
                assert time.monotonic() < deadline
                time.sleep(0.1)
                self.said += capsys.readouterr().err
            return view.legal_moves()[0]

    cross_env.evaluate(agent := Slow(), "random", 8, progress=True)
    assert "0/8" in agent.said


def test_an_agent_with_external_data_is_refused_alike_from_any_folder(tmp_path, monkeypatch):
    path = tmp_path / "agent.onnx"
    onnx.save(
        onnx.load(DATA / "agent-v1.onnx"), path, save_as_external_data=True, location="weights", size_threshold=200
    )
    for folder in (tmp_path, tmp_path.parent):
        monkeypatch.chdir(folder)
        with pytest.raises(ValueError, match="keeps its weights in another file"):
            cross_env.load_agent(path)
    onnx.save(onnx.load(path), tmp_path / "whole.onnx")  # as the message advises
    assert cross_env.evaluate(tmp_path / "whole.onnx", hands=4) == cross_env.evaluate(DATA / "agent-v1.onnx", hands=4)
