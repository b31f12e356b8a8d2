"""`evaluate` keeps its hands, and `analyse` and `collect` read many."""

import numpy as np
import pytest
from support import VARIANTS, over, play_out

import cross_env
from cross_env.agents.demonstrations import read_demonstrations
from cross_env.cli import main
from cross_env.util.seeds import derive_seeds


def read(folder):
    return [cross_env.load_record(path) for path in sorted(folder.iterdir())]


class First:
    def act_many(self, views):
        return [view.legal_moves()[0] for view in views]


@over(
    [{"variant": variant} for variant in VARIANTS]
    + [{"variant": "block", "teams": True}, {"variant": "mexican_train", "max_pip": 6, "hand_size": 3, "match": True}]
    + [{"variant": "all_fives", "match": True, "target": 60, "next_leader": "winner"}]
)
def test_the_records_are_the_hands_that_were_counted_with_the_agent_in_seat_0(options, tmp_path):
    (result,) = cross_env.evaluate(First(), "random", 6, records=tmp_path, **options)
    assert [result] == cross_env.evaluate(First(), "random", 6, **options)
    records = read(tmp_path / "random")
    sides = round(1 / result.even_share)
    shares = [(0 in played.winners) / len({seat % sides for seat in played.winners}) for played in records]
    assert np.allclose(np.reshape(shares, (-1, sides)).mean(axis=1), result.by_deal)
    with np.load(cross_env.collect(records=records, seat=0, out=tmp_path / "own.npz")) as own:
        assert np.array_equal(own["action"], own["action_mask"].argmax(axis=1))


def test_each_opponent_has_a_folder_and_none_is_filled_twice(tmp_path):
    main(
        ["evaluate", "greedy", "--against", "random", "search:2", "random", "--hands", "2", "--records", str(tmp_path)]
    )
    kept = {str(path.relative_to(tmp_path)): path.read_bytes() for path in tmp_path.glob("*/*")}
    assert set(kept) == {f"{name}/{hand}.json" for name in ("random", "search-2", "random-2") for hand in (1, 2)}
    with pytest.raises(ValueError, match="random already holds records"):
        cross_env.evaluate("heuristic", ["greedy", "random"], 2, records=tmp_path)
    assert kept == {str(path.relative_to(tmp_path)): path.read_bytes() for path in tmp_path.glob("*/*")}


def test_a_forfeited_hand_stops_at_the_wrong_move_and_is_not_imitated(tmp_path):
    class Resigns:
        def act(self, view):
            return "I resign."

    cross_env.evaluate(Resigns(), "random", 4, variant="mexican_train", illegal_move="lose", records=tmp_path)
    records = read(tmp_path / "random")
    assert [(game.over, game.turn) for game in records] == [(False, 0)] * 4
    with pytest.raises(ValueError, match="no choice that was made in finished hands"):
        cross_env.collect(records=tmp_path, out=tmp_path / "none.npz")
    with pytest.warns(UserWarning, match="4 of the records are left out"):
        cross_env.collect(records=[tmp_path, play_out(cross_env.Game("mexican_train", seed=0))], out=tmp_path / "1.npz")


def test_many_records_are_analysed_as_each_alone_is_and_summed_up_by_seat(tmp_path, capsys):
    cross_env.evaluate("random", "heuristic", 30, variant="block", records=tmp_path)
    (tmp_path / "heuristic" / "._01.json").write_bytes(b"\0")  # as macOS leaves on a stick
    analysis, paths = cross_env.analyse(tmp_path, "heuristic", 40), sorted(tmp_path.glob("*/[0-9]*"))
    alone = [cross_env.analyse(path, "heuristic", 40, seat=0) for path in paths]
    losses = [sum(decision.loss for decision in one.decisions) for one in alone]
    weak, strong = analysis.losses
    assert (weak.seat, weak.hands, weak.loss) == (0, 30, pytest.approx(np.mean(losses)))
    assert weak.ci95[1] - weak.loss == pytest.approx(2.045 * np.std(losses, ddof=1) / 30**0.5, rel=1e-3)
    assert weak.loss > strong.loss and alone[0].losses[0].ci95 is None
    assert {decision.record for decision in analysis.decisions} == set(map(str, paths))

    main(["analyse", str(tmp_path), "--agent", "heuristic", "--deals", "40"])
    said = capsys.readouterr().out
    assert f"{weak.loss:.1%}" in said and f"{analysis.mistakes[0].record}, hand 1" in said


@pytest.mark.parametrize("options", [{}, {"match": True, "target": 30, "reward": "points", "observation": "events"}])
def test_records_give_the_very_file_that_their_player_does(options, tmp_path):
    """The same hands are collected from an agent as it plays them, and then from their records."""
    rules = {"variant": "block"} | {name: options[name] for name in options.keys() & {"match", "target"}}
    written = {name: options[name] for name in options.keys() - rules.keys()}
    for number, seed in enumerate(derive_seeds("demonstrations", 0, 3, 0).tolist()):
        played = (cross_env.Match if options else cross_env.Game)(seed=seed, **rules)
        while not played.over:
            played.play(played.legal_moves()[0])
        played.save(tmp_path / "games" / f"{number}.json")
    flags = [word for name, value in written.items() for word in (f"--{name}", value)]
    main(["collect", "--records", str(tmp_path / "games"), "--out", str(tmp_path / "told.npz"), *flags])
    cross_env.collect(First(), tmp_path / "played.npz", 3, **rules, **written)
    told, played = (read_demonstrations(tmp_path / name) for name in ("told.npz", "played.npz"))
    assert (told.encoding, told.about["reward"]) == (played.encoding, played.about["reward"])
    np.testing.assert_equal(told.choices, played.choices)


def test_what_is_wrong_with_many_records_is_named(tmp_path):
    with pytest.raises(ValueError, match="records is the name of a folder, not True"):
        cross_env.evaluate("random", records=True)
    games = [cross_env.Game(variant, seed=0) for variant in ("block", "draw")]
    for given, reason in (
        ([], "is empty"),
        (tmp_path, "holds no records"),
        (games, "record 2: it is of"),
        ([7], "not 7"),
    ):
        with pytest.raises(ValueError, match=reason):
            cross_env.analyse(given)
    (tmp_path / "notes.json").write_text("{}")
    with pytest.raises(ValueError, match=r"notes\.json: this is not a game record"):
        cross_env.analyse(tmp_path)
    for options, reason in (
        ({"agent": "random"}, "either an agent or records"),
        ({"hands": 5}, "hands would do nothing"),
    ):
        with pytest.raises(ValueError, match=reason):
            cross_env.collect(records=games, out=tmp_path / "a.npz", **options)
