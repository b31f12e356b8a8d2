"""Solving small games, and the files that hold the solutions."""

import json

import brute_force
import pytest
from support import DATA, over

import cross_env
from cross_env.cli import main

SAMPLE = DATA / "frozen" / "solution-v1.safetensors"


def best_response(agent):
    return cross_env.exploit(agent, method="exact", progress=False).win_rate


@pytest.mark.slow
@over([{"variant": "block"}, {"variant": "cross"}, {"variant": "mexican_train", "first_turn": "chain", "hand_size": 4}])
def test_a_solution_at_double_three_cannot_be_beaten(options, tmp_path):
    path = cross_env.solve(tmp_path / "nash", max_pip=3, progress=False, **options)
    assert 0.5 <= best_response(path) <= 0.5001 + 1e-7
    assert cross_env.evaluate(path, "random", 4000)[0].ci95[0] > 0.5


@over([{"variant": "all_fives", "max_pip": 2}, {"variant": "block", "max_pip": 2, "hand_size": 1}])
def test_a_search_of_every_game_agrees(options, tmp_path):
    agent = cross_env.load_agent(cross_env.solve(tmp_path / "nash.onnx", tolerance=1e-6, **options))
    assert brute_force.best_win_rate({agent: 1}, options) == pytest.approx(0.5, abs=1.1e-6)


def test_the_command_solves_to_the_tolerance_and_says_how_far(tmp_path, capsys):
    path = str(tmp_path / "new" / "nash")
    assert main(["solve", "--out", path, "--variant", "block", "--max-pip", "3", "--tolerance", "0.01"]) == 0
    assert 0.5001 < (found := best_response(path)) <= 0.51
    assert f"{found:.4%}" in capsys.readouterr().out
    assert main(["exploit", path, "--method", "exact", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["win_rate"] == found


def test_a_stored_solution_opens_and_plays_as_it_did():
    assert best_response(SAMPLE) == pytest.approx(0.5, abs=1e-4)
    assert cross_env.exploit("random", method="exact", **cross_env.load_agent(SAMPLE).rules.to_dict()).win_rate > 0.55


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda data: data[:-9], "damaged"),
        (lambda data: data[:-2] + bytes([data[-2] ^ 1]) + data[-1:], "checksum"),
        (lambda data: data.replace(b'"keys"', b'"kays"'), "damaged"),
        (lambda data: data.replace(b'"format_version":"1"', b'"format_version":"2"'), "upgrade"),
        (lambda data: data.replace(b"mexican", b"maxican"), "unknown variant"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(spoil, reason, tmp_path):
    (tmp_path / "nash").write_bytes(spoil(SAMPLE.read_bytes()))
    with pytest.raises(ValueError, match=reason):
        cross_env.load_agent(tmp_path / "nash")


def test_wrong_use_is_refused_and_writes_nothing(tmp_path):
    for use, reason in [
        (lambda: cross_env.solve(tmp_path / "nash"), "too large.*try max_pip=3"),
        (lambda: cross_env.solve(tmp_path, max_pip=2), "is a folder"),
        (lambda: cross_env.solve(tmp_path / "nash", max_pip=2, tolerance=0), "tolerance"),
        (lambda: cross_env.solve(tmp_path / "nash", max_pip=2, players=3), "two players"),
        (lambda: cross_env.load_agent(SAMPLE, variant="cross"), "is a solution of mexican_train"),
    ]:
        with pytest.raises(ValueError, match=reason):
            use()
    assert not list(tmp_path.iterdir())
