"""Playing with a stranger."""

import json

import gymnasium
import numpy as np
import pytest

import cross_env
from cross_env.cli import main

TEAMS = {"variant": "block", "teams": True}


class Seen:
    def __init__(self):
        self.seats = set()

    def act(self, view):
        self.seats.add(view.seat)
        return view.legal_moves()[0]


def test_each_cell_is_an_evaluation_with_that_partner_and_the_gap_is_paired_by_deal():
    names = ["heuristic", "greedy", "random"]
    table = cross_env.cross_play(names, "greedy", 400, **TEAMS)
    cells = [[cross_env.evaluate(one, "greedy", 400, partner=other, **TEAMS)[0] for other in names] for one in names]
    assert (table.agents, table.results) == (names, cells)
    assert table.win_rates == [[cell.win_rate for cell in row] for row in cells]
    by_deal = np.array([[cell.by_deal for cell in row] for row in cells])
    gaps = np.trace(by_deal) / 3 - (by_deal.sum(axis=(0, 1)) - np.trace(by_deal)) / 6
    assert table.gap == pytest.approx(gaps.mean()) == table.self_play - table.cross_play
    margin = 1.96 * gaps.std() / 200**0.5
    assert table.gap_ci95[0] < table.gap - margin and table.gap + margin < table.gap_ci95[1] < table.gap + 2 * margin


def test_the_command_prints_the_table_and_draws_it(tmp_path, capsys):
    command = ["cross-play", "greedy", "greedy", "--hands", "50", "--variant", "block", "--teams"]
    main([*command, "--json"])
    table = json.loads(capsys.readouterr().out)
    assert table["agents"] == ["greedy", "greedy (2)"] and table["gap"] == 0
    main([*command, "--plot", str(tmp_path / "map.svg")])
    assert f"{table['win_rates'][0][1]:.1%} (" in capsys.readouterr().out
    assert f"{100 * table['win_rates'][0][1]:.1f}" in (tmp_path / "map.svg").read_text(encoding="utf-8")


def test_a_partner_needs_teams():
    with pytest.raises(ValueError, match="needs a game of teams"):
        cross_env.cross_play(["greedy", "random"], variant="block")
    with pytest.raises(ValueError, match="needs a game of teams"):
        gymnasium.make("cross_env:CrossDominoes-v0", partner="random")


@pytest.mark.parametrize("seat", range(4))
def test_in_gymnasium_the_partner_sits_opposite(seat):
    partners, opponent = [Seen(), Seen()], Seen()
    env = gymnasium.make("cross_env:CrossDominoes-v0", **TEAMS, partner=partners).unwrapped
    env.set_opponents(opponent)
    for seed in range(8):
        (_, info), over = env.reset(seed=seed, options={"seat": seat}), False
        while not over:
            *_, over, _, info = env.step(info["action_mask"].argmax())
    assert partners[0].seats == partners[1].seats == {(seat + 2) % 4}
    assert opponent.seats == {(seat + 1) % 4, (seat + 3) % 4}


def test_in_a_vector_environment_a_better_partner_wins_more_and_a_seed_repeats():
    def reward(partner):
        envs = gymnasium.make_vec("cross_env:CrossDominoes-v0", 500, **TEAMS, partner=partner)
        (_, info), total = envs.reset(seed=0), 0
        for _ in range(30):
            _, rewards, _, _, info = envs.step(info["action_mask"].argmax(axis=1))
            total += rewards.sum()
        return total

    assert reward("heuristic") > reward("random") == reward("random")
