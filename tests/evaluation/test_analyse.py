import json

import numpy as np
import pytest
from support import dealt, over, play_out, play_some, positions, start

import cross_env
from cross_env import Game, analyse, load_agent
from cross_env.api.loading import unchecked_player
from cross_env.cli import main
from cross_env.evaluation.chances import move_chances
from cross_env.search.belief import odds_ratios

HEURISTIC = load_agent("heuristic")


def blunder():
    """A position with nothing hidden and two moves: one is sure to lose, the other to win."""
    for seed in range(1000):
        for game in positions(Game("block", max_pip=3, hand_size=5, seed=seed), seed):
            if len(game.legal_moves()) == 2 and {outcome(game, move) for move in game.legal_moves()} == {0, 1}:
                return game, *sorted(game.legal_moves(), key=lambda move: outcome(game, move))
    raise AssertionError("no such position")


def outcome(game, move):
    """The mover's share of the win, if all that follows `move` is forced."""
    later = game.copy()
    later.play(move)
    while len(later.legal_moves()) == 1:
        later.play(later.legal_moves()[0])
    return (game.turn in later.winners) / len(later.winners) if later.over else None


def test_a_certain_win_thrown_away_is_the_worst_mistake(tmp_path, capsys):
    game, losing, winning = blunder()
    seat, turn = game.turn, len(game.history) + 1
    assert [one[:2] for one in cross_env.advise(game.view(), deals=20)] == [(winning, 1), (losing, 0)]
    game.play(losing)
    worst = analyse(game, "heuristic", 200, seat=seat).mistakes[0]
    assert (worst.hand, worst.turn, worst.seat, worst.played, worst.loss) == (1, turn, seat, losing, 1)
    assert [chance[:2] for chance in worst.chances] == [(winning, 1), (losing, 0)]

    path = str(game.save(tmp_path / "my händ.json"))
    assert main(["analyse", path, "--deals", "200", "--seat", str(seat)]) == 0
    text = capsys.readouterr().out
    assert "played out by expert" in text
    assert f"turn {turn}: seat {seat} played {losing}; {winning} was better by 100.0%" in text
    assert main(["analyse", path, "--deals", "200", "--seat", str(seat), "--json"]) == 0
    data = json.loads(capsys.readouterr().out)
    assert data["mistakes"][0] == data["decisions"][-1]
    assert data["mistakes"][0]["chances"] == [chance._asdict() for chance in worst.chances]


@over([{}, {"teams": True}, {"variant": "mexican_train", "max_pip": 6, "hand_size": 5}, {"match": True, "target": 40}])
def test_every_choice_is_judged_and_no_forced_move(options):
    played, expected = start(options, 1), []
    for position in positions(played):
        if len(position.legal_moves()) > 1:
            expected.append((position.turn, sorted(position.legal_moves())))
    hands = getattr(played, "games", [played])
    decisions = analyse(played.record(), "heuristic", 20).decisions
    assert [(one.seat, sorted(chance.move for chance in one.chances)) for one in decisions] == expected
    for decision in decisions:
        assert hands[decision.hand - 1].history[decision.turn - 1][:2] == (decision.seat, decision.played)
        assert decision.chances == sorted(decision.chances, key=lambda chance: -chance.chance)


def test_a_decision_is_judged_alike_whatever_the_threads_or_the_other_seats():
    game = play_out(Game(seed=2))
    everyone = analyse(game, "heuristic", 50, threads=1).decisions
    assert everyone == analyse(game, "heuristic", 50, threads=2).decisions
    assert [one for one in everyone if one.seat == 1] == analyse(game, "heuristic", 50, seat=1).decisions
    assert everyone != analyse(game, "heuristic", 50, seed=1).decisions


def test_hidden_tiles_change_no_judgement():
    judged = []
    for other in ("1-1 6-1 6-2", "0-0 5-4 3-2"):
        game = dealt("cross", "6-6 5-5 6-3", other)
        game.play("5-5")
        judged.append(analyse(game, "heuristic", 100).decisions)
    assert judged[0] == judged[1] != []


@over([{}, {"players": 3}, {"teams": True}, {"variant": "all_fives"}])
def test_chances_agree_with_hands_played_out_one_by_one(options):
    view = next(game for game in positions(play_some(start(options, 4), 9)) if len(game.legal_moves()) > 1).view()
    move, chance, error = move_chances(view, unchecked_player(HEURISTIC), 2500, seed=0)[0]
    player, shares = load_agent("heuristic", seed=0), []
    games = view._games
    believed = unchecked_player("expert").belief(games, games.turn)
    deals = games.sample(view.seat, 0, 200, odds_ratios(games, games.turn, believed))
    for row in deals.rows:
        game = Game._of(deals.take([row]))
        game.play(move)
        while not game.over:
            game.play(player.act(game.view()))
        shares.append((view.seat in game.winners) / len({seat % view.rules.sides for seat in game.winners}))
    assert chance == pytest.approx(np.mean(shares), abs=error + 3 * np.std(shares) / 200**0.5)


def test_errors_cover_the_true_chance():
    view = dealt("cross", "6-6 5-5 6-3", "1-1 6-1 6-2").view()
    truth = {move: chance for move, chance, _ in move_chances(view, unchecked_player(HEURISTIC), 20_000, seed=10**6)}
    trials = [chance for seed in range(200) for chance in move_chances(view, unchecked_player(HEURISTIC), 100, seed)]
    assert 0.92 <= np.mean([abs(chance - truth[move]) <= error for move, chance, error in trials]) <= 0.99


def test_picking_the_luckiest_of_equal_moves_invents_no_loss():
    # These five leads differ only in their pips.
    game = dealt("block", "1-1 2-2 3-3 4-4 5-5", "6-0 6-1 6-2 6-3 6-4")
    truth = {move: chance for move, chance, _ in move_chances(game.view(), unchecked_player(HEURISTIC), 10_000, seed=0)}
    game.play(max(truth, key=truth.get))
    analyses = [analyse(game, HEURISTIC, 30, seed, threads=1) for seed in range(200)]
    assert np.mean([analysis.decisions[0].loss for analysis in analyses]) < 0.015
    assert np.mean([bool(analysis.mistakes) for analysis in analyses]) <= 0.025


def test_a_record_without_a_choice_says_so(tmp_path, capsys):
    assert main(["analyse", str(Game(seed=0).save(tmp_path / "hand.json"))]) == 0
    assert "nothing to analyse" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seat": 2}, "seat must be at most 1"),
        ({"deals": 0}, "deals must be at least 1"),
        ({"agent": "nobody"}, "unknown agent"),
        ({"record": 3}, "a record is a path"),
        ({"record": {}}, "not a game record"),
    ],
)
def test_bad_arguments_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        cross_env.analyse(**{"record": Game(seed=0)} | options)
