"""`advise`, from Python and as a command."""

import json

import pytest
from support import EXTREME_GAMES, over, play_out, positions, start

from cross_env import Game, View, advise
from cross_env.cli import main

HAND = ["6-3", "6-1", "4-4", "2-0", "1-1", "6-6", "4-2"]
MOVES = ["5-5", "draw 5-1", "5-1", "draw", "draw", "1-4"]
POSITION = View.from_moves("draw", hand=HAND, moves=MOVES, leader=1)
FLAGS = ["--variant", "draw", "--leader", "1", "--agent", "heuristic", "--deals", "50"]


@over([{"variant": "cross"}, *EXTREME_GAMES[-5:], {"variant": "block", "match": True}])
def test_every_legal_move_is_ranked_and_hidden_tiles_change_nothing(options):
    game = next(game for seed in range(20) for game in positions(start(options, seed)) if len(game.legal_moves()) > 1)
    view = game.view()
    advice = advise(view, deals=8)
    assert sorted(move for move, _, _ in advice) == sorted(view.legal_moves())
    assert [one.chance for one in advice] == sorted((one.chance for one in advice), reverse=True)
    assert advice == advise(View.from_moves(**view.to_dict()), deals=8) == advise(view.sample(1).view(), deals=8)


def test_more_deals_make_smaller_errors():
    few, many = (advise(POSITION, "heuristic", deals)[0].error for deals in (20, 2000))
    assert many < few / 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([Game(seed=0)], "is given a view"),
        ([Game(seed=0).view(1 - Game(seed=0).turn)], "not the turn"),
        ([play_out(Game(seed=0)).view()], "is over"),
        ([POSITION, "nobody"], "unknown agent"),
        ([POSITION, None, 0], "deals must be at least 1"),
    ],
)
def test_a_wrong_request_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        advise(*arguments)


@pytest.mark.parametrize(
    ("hand", "moves"),
    [
        (HAND, MOVES),
        ([" ".join(HAND)], [", ".join(MOVES)]),
        ([",".join(HAND)], ["5-5;draw 5-1;5-1;draw;draw;1-4"]),
        (["[6|3] [6|1] [4|4] [2|0] [1|1] [6|6] [4|2]"], ["[5|5] DRAW [5|1] [5|1] draw draw [1|4]"]),
        (
            ["(6, 3), (6, 1), (4, 4), (2, 0), (1, 1), (6, 6), (4, 2)"],
            ["(5, 5), draw (5, 1), (5, 1), draw, draw, (1, 4)"],
        ),
        (["[[6, 3], [6, 1], [4, 4], [2, 0], [1, 1], [6, 6], [4, 2]]"], [json.dumps(MOVES)]),
        (["63 61 44 20 11 66 42"], ["5:5 draw 5:1 5:1 draw draw 1:4"]),
    ],
)
def test_the_command_reads_tiles_as_people_and_programs_list_them(hand, moves, capsys):
    assert main(["advise", "--hand", *hand, "--moves", *moves, *FLAGS, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == [one._asdict() for one in advise(POSITION, "heuristic", 50)]


def test_the_command_shows_the_position_the_ranking_and_the_method(capsys):
    assert main(["advise", "--hand", *HAND, "--moves", *MOVES, *FLAGS]) == 0
    text, best = capsys.readouterr().out, advise(POSITION, "heuristic", 50)[0]
    assert str(POSITION) in text and f"errors:\n  {best.move}  {best.chance:6.1%}" in text and "50 likely deals" in text


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--moves", "5-5 draw"], "move 2 ('draw'): seat 0's own draw must name its tile"),
        (["--moves", "5-5 4-4"], "move 2 ('4-4')"),
        ([], "seat 1 is to move, not seat 0"),
        (["--moves", "5-5", "--totals", "10", "20"], "only with match"),
        (["--moves", "[[5, 5]"], "not valid JSON"),
    ],
)
def test_the_command_names_what_is_wrong_with_a_position(flags, cause, capsys):
    assert main(["advise", "--hand", *HAND, *FLAGS, *flags]) == 2
    assert cause in capsys.readouterr().err


def test_threads_change_no_advice(capsys):
    for threads in ("1", "3"):
        assert main(["advise", "--hand", *HAND, "--moves", *MOVES, *FLAGS, "--threads", threads]) == 0
    printed = capsys.readouterr().out
    assert printed == 2 * printed[: len(printed) // 2]
