"""`cross-dominoes play`, typed at through standard input."""

import io
import re

import pytest
from play_support import random_positions, tile_of
from support import HOUSE_GAMES, VARIANTS, label

import cross_env
from cross_env.cli import main
from cross_env.play.table.ruled_out import ruled_out


@pytest.fixture
def play(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(typed, *flags, status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        assert main(["play", "--seed", "3", *flags]) == status
        output = capsys.readouterr()
        return output.out + output.err

    return run


def saved(output):
    return cross_env.load_record(re.search(r"record is in (\S+)", output)[1])


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_hand_of_any_game_is_played_by_numbers_and_saved(play, variant):
    output = play("1\n" * 100, "--variant", variant, "--against", "heuristic", "--seat", "1")
    game = saved(output)
    assert game.over and game.rules.variant == variant
    assert re.search(r"(wins?|tie) the hand", output)
    for seat, verb in ((1, "You draw"), (0, "Heuristic(?: 0)? draws a tile")):
        draws = sum(turn.move == "draw" and turn.seat == seat for turn in game.history)
        assert len(re.findall(verb, output)) == draws


def test_a_match_goes_on_to_its_end(play):
    output = play("1\n" * 400, "--match", "--target", "60", "--against", "greedy")
    assert saved(output).over and len(saved(output).games) > 1
    assert output.count("for the next hand") == len(saved(output).games) - 1
    assert "the match" in output


def test_points_from_play_are_announced(play):
    output = play("1\n" * 4, "--variant", "all_fives", "--against", "heuristic")
    announced = [
        sum(map(int, re.findall(rf"{who} lays? \S+ for (\d+) points", output))) for who in ("You", "Heuristic")
    ]
    assert announced == saved(output).points != [0, 0]


def test_typos_ask_again_and_a_typed_tile_is_played(play):
    assert cross_env.Game(seed=3).legal_moves() == ["0-0", "1-1"]
    output = play("hnit\n9\n0\n\n6-4\n²\n [1|1] \nQUIT\n", "--against", "random")
    assert output.count("Your move") == 8
    assert "legal moves: 0-0, 1-1" in output and "they run from 1 to 2" in output
    assert saved(output).history[0].move == "1-1"


def test_the_default_opponent_is_the_expert_and_its_tiles_are_not_printed(play):
    output = play("1\nhint\n1\nboard\n")
    assert "Expert lays" in output and "by expert in every seat" in output
    game = saved(output)
    assert not game.over
    printed = {tile_of(f"{a}-{b}") for a, b in re.findall(r"(\d)[-|](\d)\b", output.split("The record")[0])}
    hidden = set(map(tile_of, [*game.hands[1], *game.boneyard]))
    assert printed >= set(map(tile_of, game.hands[0]))
    assert printed & hidden <= {(6, 3)}, "only the help's example may coincide"


def test_a_hint_gives_every_move_its_chance_and_changes_nothing(play):
    output = play("hint\n", "--against", "random")
    assert sorted(re.findall(r"(\d-\d) +wins +\d+%", output)) == ["0-0", "1-1"]
    assert not saved(output).history


def test_the_record_is_saved_on_an_interrupt_and_no_earlier_one_is_lost(play, monkeypatch, tmp_path):
    def interrupt(prompt):
        raise KeyboardInterrupt

    monkeypatch.setattr("builtins.input", interrupt)
    for _ in range(3):
        assert not saved(play("", "--against", "random", status=130)).over
    assert len(list(tmp_path.glob("cross-*.json"))) == 3


def test_a_record_that_cannot_be_written_goes_elsewhere(play, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    answers = iter(["1", "quit"])

    def answer(_prompt):
        (tmp_path / "taken").mkdir(exist_ok=True)  # after the game has begun
        return next(answers)

    monkeypatch.setattr("builtins.input", answer)
    output = play("", "--against", "random", "--out", "taken", status=2)
    assert "cannot write taken" in output and saved(output).history


def test_the_expert_plays_under_house_rules_too(play):
    assert "Expert lays" in play("1\n" * 20, "--max-pip", "5", "--hand-size", "4")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--seat", "2"], "--seat must be at most 1"), (["--against", "greddy"], "did you mean 'greedy'")],
)
def test_a_mistake_gets_one_line_and_leaves_no_file(play, tmp_path, flags, cause):
    output = play("", *flags, status=2)
    assert cause in output and output.count("\n") == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [*({"variant": name} for name in VARIANTS), *HOUSE_GAMES[::4]], ids=label)
def test_what_is_ruled_out_is_true_of_the_hidden_hand(options):
    for game in random_positions(0, **options)[:-1]:
        hand = list(map(tile_of, game.hands[1]))
        for tiles, suits, doubles, _ in ruled_out(game.view(0), 1):
            hand = [(a, b) for a, b in hand if not {a, b} & set(suits) and not (a == b and a in doubles)]
            assert len(hand) >= tiles


def test_what_holds_for_the_whole_hand_comes_first():
    hands, drawn = [["5-5", "5-4", "5-3", "4-4"], ["0-0", "1-0", "1-1", "2-0"]], ["2-1", "2-2", "5-0"]
    tiles = [f"{high}-{low}" for high in range(6) for low in range(high + 1)]
    boneyard = drawn + [tile for tile in tiles if tile not in hands[0] + hands[1] + drawn]
    game = cross_env.Game.from_deal("draw", hands=hands, boneyard=boneyard, max_pip=5, hand_size=4, draw="one")
    game.play("5-5")
    game.play("draw")
    assert ruled_out(game.view(0), 1) == [(4, (5,), (), "4 of its 5 tiles have no")]
    for move in ["pass", "5-4", "draw", "pass", "5-3", "draw", "pass"]:
        game.play(move)
    assert ruled_out(game.view(0), 1) == [(7, (3, 4), (), "Holds no"), (6, (5,), (), "6 of its 7 tiles have no")]
