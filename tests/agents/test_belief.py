"""`agent.belief`: what it may never say, and what it reads from choices."""

from itertools import combinations

import numpy as np
import pytest
from support import GAMES, MATCHES, dealt, over, positions, some_positions, start, whole_set

import cross_env


@pytest.mark.slow
@over(GAMES[::2])
def test_a_belief_fills_each_hand_and_is_certain_only_of_what_is_so(options):
    agent, tiles = cross_env.load_agent("expert"), whole_set(start(options, 0).rules.max_pip)
    for number, game in enumerate(some_positions(options, 2, 3)):
        view = game.view(number % game.players)
        belief = agent.belief(view)
        assert list(belief) == [seat for seat in range(game.players) if seat != view.seat]
        assert all(list(chances) == tiles for chances in belief.values())
        chances = np.array([[*hand.values()] for hand in belief.values()])
        truth = np.array([[tile in game.hands[seat] for tile in tiles] for seat in belief])
        assert chances.sum(axis=1) == pytest.approx(truth.sum(axis=1), abs=1e-3)
        assert (chances[truth] > 0).all() and (chances[~truth] < 1).all()
        in_boneyard = np.isin(tiles, game.boneyard)
        assert (chances.sum(axis=0)[in_boneyard] < 1).all() and (chances.sum(axis=0) < 1 + 1e-9).all()
        assert not chances[:, ~in_boneyard & ~truth.any(axis=0)].any()
        if not game.over:
            assert agent.belief(view.sample(seed=number).view(view.seat)) == belief


def deals_of_the_rest(tiles, sizes):
    if not sizes:
        yield [tiles]
        return
    for hand in combinations(tiles, sizes[0]):
        for rest in deals_of_the_rest([tile for tile in tiles if tile not in hand], sizes[1:]):
            yield [list(hand), *rest]


@pytest.mark.parametrize("name", ["expert", "greedy"])
@over(
    [
        {"variant": "block", "players": 2, "max_pip": 3, "hand_size": 4},
        {"variant": "block", "players": 3, "max_pip": 3, "hand_size": 3, "opening": "highest_tile"},
        {"variant": "sebastopol", "players": 3, "max_pip": 3, "hand_size": 3, "draw": "none"},
    ]
)
def test_a_belief_is_0_and_1_exactly_where_every_deal_that_fits_agrees(name, options):
    agent, certain = cross_env.load_agent(name), 0
    for seed in range(6):
        game = start(options, seed)
        deal, sizes = game.deal, game.hand_sizes[1:]
        fitting = [
            cross_env.Game.from_deal(hands=[game.hands[0], *hands], boneyard=rest, leader=deal["leader"], **options)
            for *hands, rest in deals_of_the_rest([t for t in whole_set(3) if t not in game.hands[0]], sizes)
        ]
        for _ in positions(game, seed):
            if game.over:
                break
            if game.history:
                move = game.history[-1].move
                fitting = [other for other in fitting if move in other.legal_moves()]
                for other in fitting:
                    other.play(move)
            fitting = [other for other in fitting if not other.over and other.turn == game.turn]
            if not game.history:
                fitting = [one for one in fitting if one.view(0).legal_moves() == game.view(0).legal_moves()]
            for seat, chances in agent.belief(game.view(0)).items():
                hands = [other.hands[seat] for other in fitting]
                for tile, chance in chances.items():
                    held = {tile in hand for hand in hands}
                    assert (chance > 0, chance < 1) == (True in held, False in held)
                    certain += chance == 1
    assert certain


def log_loss_ratio(player, hands, seats, **options):
    """At seat 0's choices, its log-loss over that of `held`. `player` has those seats, and `expert` the rest."""
    expert, other = cross_env.load_agent("expert"), cross_env.load_agent(player, seed=0)
    losses = np.zeros(2)
    for seed in range(hands):
        game = cross_env.Game(seed=seed, **options)
        while not game.over:
            if game.turn == 0 and len(game.legal_moves()) > 1:
                view = game.view()
                held = view.observation()[cross_env.observation_slices(**options)["held"]].reshape(game.players - 1, -1)
                belief = expert.belief(view)
                for seat in seats:
                    truth = np.isin([*belief[seat]], game.hands[seat])
                    guesses = np.array([[*belief[seat].values()], held[seat - 1]])
                    losses -= np.log(np.where(truth, guesses, 1 - guesses)).sum(axis=1)
            game.play((other if game.turn in seats else expert).act(game.view()))
    return losses[0] / losses[1]


@pytest.mark.slow
def test_expert_reads_a_player_whom_it_knows():
    assert log_loss_ratio("expert", 400, [1]) < 0.95


@pytest.mark.slow
@pytest.mark.parametrize(("seats", "options"), [([1], {}), ([2], {"variant": "block", "teams": True})], ids=str)
def test_expert_is_not_misled_by_a_stranger(seats, options):
    assert log_loss_ratio("greedy", 120, seats, **options) < 1.05


def test_a_score_that_was_not_taken_makes_its_tile_unlikely():
    agent, game = cross_env.load_agent("expert"), dealt("all_fives", "4-4 6-5 3-3 6-1 5-1", "4-0 2-1 6-3 5-0 3-1")
    for move in ("4-4", "4-0@0"):
        game.play(move)
    belief = agent.belief(game.view())[1]
    assert belief["4-2"] < min(belief["4-1"], belief["4-3"], belief["5-4"], belief["6-4"])


@pytest.mark.parametrize("name", ["random", "search:5", "easy", "expert-v2"])
def test_an_agent_with_no_reader_counts(name):
    game = dealt("draw", "6-6 5-4 3-2", "6-1 2-0 1-1")
    for move in ("6-6", "6-1"):
        game.play(move)
    held = game.view().observation()[cross_env.observation_slices(**game.rules.to_dict())["held"]]
    assert [*cross_env.load_agent(name).belief(game.view())[1].values()] == pytest.approx(held, abs=1e-6)


def test_an_export_with_events_believes_what_expert_does(tmp_path):
    exported = cross_env.export("expert", tmp_path / "agent.onnx", observation="events", **MATCHES[2])
    match = start(MATCHES[2], 0)
    (expert, export, counter), read = map(cross_env.load_agent, ("expert", exported, "random")), 0
    for _ in range(12):
        match.play(match.legal_moves()[0])
        ((seat, expected),) = expert.belief(view := match.view()).items()
        read += expected != pytest.approx(counter.belief(view)[seat], abs=0.02)
        assert export.belief(view)[seat] == pytest.approx(expected, abs=1e-4)
    assert read


def test_a_belief_is_refused_a_game():
    with pytest.raises(ValueError, match="given a view"):
        cross_env.load_agent("expert").belief(cross_env.Game(seed=0))
