"""The search behind `master` and `advise`."""

import numpy as np
import pytest
from support import DATA, VARIANTS

import cross_env
from cross_env.evaluation.chances import play_moves_out
from cross_env.search import SearchResult
from cross_env.search.belief import likely_deals, odds_ratios
from cross_env.search.opponent_model import KnownPolicy, Strangers
from cross_env.search.params import SearchParams


def deals_for(view, agent, count, proposals=1):
    """As a search draws them that knows the others to be `agent`."""
    games, params, rngs = view._games, SearchParams(count, proposals), [np.random.default_rng(0)]
    tile_odds = odds_ratios(games, games.turn, agent._player.belief(games, games.turn))
    return likely_deals(games, games.turn, count, tile_odds, KnownPolicy(agent._player), params, rngs).games


def test_the_search_reads_what_a_move_gives_away():
    """The opponent's true tiles are likelier in the deals that explain its moves than in all that fit the view."""
    expert, found = cross_env.load_agent("expert"), []
    for seed in range(60):
        game = cross_env.Game("block", seed=seed)
        while not game.over and len(game.history) < 6:
            game.play(expert.act(game.view()))
        if not game.over:
            view, truth = game.view(), set(game._games.hand(0, 1 - game.turn))
            informed = deals_for(view, expert, 32)
            for deals in (informed, view._games.sample(view.seat, 0, 32)):
                assert (deals.logged() == game._games.logged()).all()
                found.append(np.mean([len(truth & set(deals.hand(row, 1 - game.turn))) for row in deals.rows]))
    gains = np.subtract(found[::2], found[1::2])
    assert gains.mean() > 3 * gains.std() / len(gains) ** 0.5


@pytest.mark.parametrize("options", [{}, {"variant": "block", "teams": True}, {"variant": "all_fives"}], ids=str)
def test_the_search_draws_its_deals_from_the_belief(options):
    expert, game = cross_env.load_agent("expert"), cross_env.Game(seed=2, **options)
    while len(game.history) < 10:
        game.play(expert.act(game.view()))
    view = game.view()
    believed = [[*expert.belief(view)[(view.seat + place) % view.players].values()] for place in range(1, view.players)]
    drawn = deals_for(view, expert, 4000), view._games.sample(view.seat, 0, 4000)
    errors = [np.abs(deals.tiles_in("other_hands", deals.turn).mean(axis=0) - believed).sum() for deals in drawn]
    assert errors[0] < errors[1] / 3


def test_the_search_keeps_only_deals_in_which_a_known_rival_would_have_played_so():
    rival, checked = cross_env.load_agent("medium"), 0
    for seed in range(8):
        game = cross_env.Game("block", seed=seed)
        while not game.over and len(game.history) < 5:
            game.play(rival.act(game.view()))
        view = game.view()
        deals = deals_for(view, rival, 200, proposals=2)
        deals.rewind()
        for mover, _, action, *_ in view._games.log(0):
            if mover != view.seat:
                checked += (deals.legal_count > 1).sum()
                assert rival._player.choose(deals, deals.rows).tolist() == [action] * 200
            deals.step_unchecked(deals.rows, np.full(200, action))
    assert checked > 1000


def test_each_idea_plays_a_move_as_often_as_it_expects_it():
    model, rng = Strangers(cross_env.load_agent("expert")._player), np.random.default_rng(0)
    game = cross_env.Game("block", seed=3)
    while len(game.legal_moves()) < 3 or not game.history:
        game.play(game.legal_moves()[0])
    games, rows, moves = game._games, np.zeros(2000, np.int64), np.array(game._games.legal(0))
    expected = model.chances(games, rows[: len(moves)], moves).T
    assert np.ptp(expected, axis=0).max() > 0.5
    for idea, chances in enumerate(expected):
        made = model.choose(games, rows, rows + idea, rng.gumbel(size=(len(rows), games.rules.num_actions)))
        assert np.isin(made, moves).all()
        assert (made == moves[:, None]).mean(axis=1) == pytest.approx(chances, abs=0.045)


def test_master_expects_mistakes_from_a_player_who_has_made_some():
    master, expert = cross_env.load_agent("master:64", seed=0)._player, cross_env.load_agent("expert")
    rival, hopes = cross_env.load_agent("random", seed=0), []
    for seed in range(90):
        game = cross_env.Game(seed=seed)
        while not game.over and (len(game.history) < 14 or game.turn or len(game.legal_moves()) < 3):
            game.play((rival if game.turn else expert).act(game.view()))
        if not game.over and (result := master.search(game._games, game._games.rows)[0]).outcomes.shape[1] > 1:
            among_equals = play_moves_out(game.view(), [game.move_name(result.action)], expert._player, 128, seed)
            hopes.append(result.values[result.moves == result.action][0] - among_equals.mean())
    assert np.mean(hopes) > 3 * np.std(hopes) / len(hopes) ** 0.5


def log_losses(rival, readers, hands):
    """(readers, hands): of their beliefs about the hand of `rival`, late in a hand of Block."""
    losses = []
    for seed in range(hands):
        game = cross_env.Game("block", seed=seed)
        while not game.over and (len(game.history) < 7 or game.turn):
            game.play(rival.act(game.view()))
        if not game.over:
            held = game._games.tiles_held(game._games.rows)[0, 1]
            chances = np.array([[*reader.belief(game.view())[1].values()] for reader in readers])
            losses.append(-np.log(np.where(held, chances, 1 - chances)).sum(axis=1))
    return np.transpose(losses)


@pytest.mark.parametrize("name", ["expert", "greedy"])
def test_master_finds_out_whom_it_plays_and_reads_them_better_than_its_network_does(name):
    readers = cross_env.load_agent("expert"), cross_env.load_agent("master:64", seed=0)
    gains = np.subtract(*log_losses(cross_env.load_agent(name, seed=0), readers, 150))
    assert gains.mean() > 2 * gains.std() / len(gains) ** 0.5


@pytest.mark.parametrize("name", ["own_code:FirstMove", "random"])
def test_master_reads_a_player_who_is_nothing_like_it_no_worse_than_its_network_does(name):
    readers = cross_env.load_agent("expert"), cross_env.load_agent("master:128", seed=0)
    network, master = log_losses(cross_env.load_agent(name, seed=0), readers, 100).mean(axis=1)
    assert master < 1.01 * network


@pytest.mark.parametrize("options", [{}, {"variant": "dominican", "match": True}, {"variant": "all_fives"}], ids=str)
def test_master_moves_alike_alone_and_among_other_games(options):
    master, batch = cross_env.load_agent("master:8", seed=0), cross_env.BatchEnv(num_envs=12, seed=0, **options)
    batch.reset()
    for _ in range(3):
        for _ in range(3):
            batch.step(batch.ask("heuristic"))
        assert batch.ask(master).tolist() == [batch.take([row]).ask(master)[0] for row in range(12)]


@pytest.mark.slow
def test_a_small_search_beats_its_network():
    assert cross_env.evaluate("master:24", "expert", 800, seed=1)[0].ci95[0] > 0.5


@pytest.mark.parametrize("variant", ["cross", "sebastopol", "all_fives"])
def test_master_ignores_hidden_tiles_and_repeats_from_its_seed(variant):
    game, helper = cross_env.Game(variant, seed=4), cross_env.load_agent("heuristic", seed=0)
    while not game.over:
        views = game.view(), game.view().sample(seed=1).view()
        assert len({cross_env.load_agent("master:32", seed=2).act(view) for view in views}) == 1
        game.play(helper.act(game.view()))


def perfect_result(game):
    """Seat 0's result by minimax."""
    if game.over:
        return (0 in game.winners) - (1 in game.winners)
    sign, best = -1 if game.turn % 2 else 1, -1
    for move in game.legal_moves():
        if (best := max(best, sign * perfect_result(after(game, move)))) == 1:
            break
    return sign * best


def after(game, move):
    game = game.copy()
    game.play(move)
    return game


@pytest.mark.parametrize(
    "options",
    [
        *({"variant": variant, "players": 2} for variant in VARIANTS),
        {"variant": "all_fives", "teams": True},
        {"variant": "mexican_train", "players": 2, "first_turn": "chain"},
    ],
    ids=str,
)
def test_the_solver_agrees_with_minimax_where_many_endings_share_its_table(options):
    player, results = cross_env.load_agent("random", seed=0), set()
    for seed in range(25):
        game = cross_env.Game(seed=seed, **options, max_pip=4, hand_size=3)
        while not game.over and sum(game.hand_sizes) + game.boneyard_size * (options["variant"] != "block") > 8:
            game.play(player.act(game.view()))
        if not game.over:
            deals = [game.view().sample(seed=number) for number in range(3)]
            endings = [after(deal, move) for deal in deals for move in deal.legal_moves()]
            games = game._games.take([0] * len(endings))
            for row, ending in enumerate(endings):
                games.put(row, ending._games)
            expected = [*map(perfect_result, endings)]
            assert games.solve(games.rows, 0, 10**6).tolist() == expected
            results.update(expected)
    assert results >= {-1, 1}


def test_master_leaves_the_opening_to_its_network_only_where_many_tiles_will_be_drawn():
    master, expert = cross_env.load_agent("master", seed=0), cross_env.load_agent("expert")
    for variant, searches in (("cross", False), ("draw", False), ("block", True), ("all_fives", True)):
        views = [cross_env.Game(variant, seed=seed).view() for seed in range(20)]
        assert any(master.policy(view) != expert.policy(view) for view in views) == searches


def test_master_searches_a_penalty_game_once_someone_is_nearly_out():
    master, expert = cross_env.load_agent("master:8", seed=0), cross_env.load_agent("expert")
    searched = {False: [], True: []}
    for seed in range(3):
        game = cross_env.Game("chicken_foot", seed=seed)
        while not game.over:
            view = game.view()
            searched[min(map(len, game.hands)) <= 3].append(master.policy(view) != expert.policy(view))
            game.play(expert.act(view))
    assert any(searched[True]) and not any(searched[False])


def test_master_plays_endings_perfectly():
    # On a network that has learnt next to nothing, so that the solver must do the work.
    master = cross_env.load_agent(f"master:{DATA / 'agent-v1.onnx'}", seed=0)
    player, decided = cross_env.load_agent("random", seed=0), 0
    for seed in range(2000):
        game = cross_env.Game(seed=seed)
        while not game.over and (game.boneyard_size or sum(game.hand_sizes) > 7):
            game.play(player.act(game.view()))
        results = {move: perfect_result(after(game, move)) for move in game.legal_moves()}
        if len(set(results.values())) > 1:
            decided += 1
            assert results[game.move_name(master.act(game.view()))] == (min if game.turn else max)(results.values())
    assert decided >= 10


@pytest.mark.parametrize("options", [{}, {"variant": "block", "teams": True}], ids=str)
def test_a_result_weighs_every_legal_move_and_its_own_most(options):
    master, spread = cross_env.load_agent("master:16", seed=0)._player, 0
    for seed in range(3):
        game = cross_env.Game(seed=seed, **options)
        while not game.over:
            (result,) = master.search(game._games, game._games.rows)
            assert sorted(map(game.move_name, result.moves)) == sorted(game.legal_moves())
            assert result.weights.sum() == pytest.approx(1)
            assert result.weights[result.moves == result.action] == result.weights.max()
            assert not (abs(result.values - 0.5) > 0.5).any()
            spread += result.weights.max() < 0.9
            game.play(result.action)
    assert spread > 3


def test_a_moves_weight_falls_with_the_evidence_against_it():
    nan = np.nan
    outcomes = np.array([[1, 1, 1, 1], [1, 0, 1, 0], [1, 0, nan, nan], [0, 0, 0, 0], [nan] * 4])
    result = SearchResult(7, np.arange(7, 12), outcomes)
    np.testing.assert_allclose(result.values, [1, 0.5, 0.5, 0, nan])
    np.testing.assert_allclose(result.weights / result.weights[0], [1, np.exp(-2), np.exp(-1), 0, 0])
