"""What a command says, where silence or the wrong word would mislead."""

import time

import pytest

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
