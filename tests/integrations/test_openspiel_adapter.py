"""The OpenSpiel game and its bots."""

import copy
import pickle
import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from support import HOUSE_GAMES, VARIANTS, over, play_out, play_some

import cross_env

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python.algorithms import evaluate_bots, exploitability, ismcts, mcts  # noqa: E402

from cross_env.integrations.openspiel import AgentBot, AgentPolicy, IsmctsAgent, RandomRollout, to_state  # noqa: E402

SMALL = {"max_pip": 4, "hand_size": 3}
GAMES = [
    {"variant": "cross"},
    *({"variant": variant, **SMALL} for variant in VARIANTS),
    {"variant": "block", "opening": "highest_double", "max_pip": 3, "hand_size": 1},
    {"variant": "sebastopol", "draw": "none", "hub": 2, **SMALL},
    {"variant": "draw", "opening": "highest_tile", "winner_scores": "total", **SMALL},
    {"variant": "all_fives", "spinner": False, **SMALL},
    {"variant": "chicken_foot", "hub_sides": 6, "max_pip": 6, "hand_size": 5},
    {"variant": "mexican_train", "first_turn": "chain", **SMALL},
    {"variant": "draw", "players": 3, "opening": "highest_double", **SMALL},
    {"variant": "block", "players": 4, "teams": True, "team_block": "lightest_hand"},
    {"variant": "dominican", "players": 4},
    {"variant": "fives_and_threes", **SMALL},
    {"variant": "mexican_train", "after_double": "anywhere", **SMALL},
    {"variant": "mexican_train", "players": 5, "max_pip": 4, "hand_size": 2},
]
EVERY_PAIR = GAMES + [options for options in HOUSE_GAMES if options["players"] == 2 and options.get("max_pip", 6) < 9]


def load(options):
    return pyspiel.load_game("python_cross_dominoes", options)


def walk(state, chance):
    """Play at random, yielding the state wherever a player is to move."""
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(chance.choices(*zip(*state.chance_outcomes(), strict=True))[0])
        else:
            yield state
            state.apply_action(chance.choice(state.legal_actions()))


def test_a_table_of_pairs_has_its_four_players():
    assert load({"variant": "jamaican"}).num_players() == 4


@over(GAMES)
def test_openspiels_random_simulation_test_passes(options):
    pyspiel.random_sim_test(load(options), num_sims=2, serialize=True, verbose=False)


@over(EVERY_PAIR)
def test_moves_observations_and_returns_are_the_engines(options):
    for seed in range(3):
        game = cross_env.Game(**{"players": 2, **options}, seed=seed)
        state, chance = to_state(game), random.Random(seed)
        while not game.over:
            assert state.current_player() == game.turn
            assert [state.action_to_string(action) for action in state.legal_actions()] == game.legal_moves()
            assert state.observation_tensor(1) == game.view(1).observation().tolist()
            move, boneyard = chance.choice(game.legal_moves()), game.boneyard
            state.apply_action(game.action_id(move))
            game.play(move)
            if move == "draw":
                outcomes = {state.action_to_string(tile): tile for tile, _ in state.chance_outcomes()}
                assert set(outcomes) == set(boneyard)
                state.apply_action(outcomes[boneyard[0]])
        shares = [(seat in game.winners) * game.players / len(game.winners) for seat in range(game.players)]
        assert state.returns() == pytest.approx([(share - 1) / (game.rules.sides - 1) for share in shares])
        assert to_state(game).history() == state.history()


@over(EVERY_PAIR)
def test_a_resampled_state_looks_the_same_to_its_seat_alone(options):
    chance, changed = random.Random(0), 0
    for state in (state for _ in range(2) for state in walk(load(options).new_initial_state(), chance)):
        seat = chance.randrange(2)
        twin = state.resample_from_infostate(seat, chance.random)
        assert twin.current_player() == state.current_player()
        assert twin.move_number() == state.move_number()
        for shown in (
            "information_state_string",
            "information_state_tensor",
            "observation_string",
            "observation_tensor",
        ):
            assert getattr(twin, shown)(seat) == getattr(state, shown)(seat)
        changed += twin.information_state_string(1 - seat) != state.information_state_string(1 - seat)
    assert changed or not cross_env.Game(**{"players": 2, **options}).boneyard


def test_a_deal_that_needs_a_double_has_the_odds_of_dealing_again():
    start = load({"variant": "block", "opening": "highest_double", "max_pip": 2, "hand_size": 2}).new_initial_state()

    def deals(state, odds):
        if not state.is_chance_node():
            return [odds]
        return [each for tile, chance in state.chance_outcomes() for each in deals(state.child(tile), odds * chance)]

    # Four of six tiles always hold a double; two of six hold none in 3 * 2 of 6 * 5 orders.
    assert deals(start.child(0), 1) == pytest.approx([1 / 360] * 360)
    start = load({"variant": "block", "opening": "highest_double", "max_pip": 2, "hand_size": 1}).new_initial_state()
    assert deals(start.child(0), 1) == pytest.approx([1 / 24] * 24)


def test_the_engines_rollout_is_openspiels_random_rollout():
    state = to_state(play_some(cross_env.Game("draw", max_pip=3, hand_size=2, seed=4), 1))
    ours, theirs = RandomRollout(random.Random(0)), mcts.RandomRolloutEvaluator(1, np.random.RandomState(0))
    counts = [Counter(evaluator.evaluate(state)[0] for _ in range(1000)) for evaluator in (ours, theirs)]
    assert min(counts[0][1], counts[0][-1]) > 100
    for outcome in (-1, 0, 1):
        assert counts[0][outcome] == pytest.approx(counts[1][outcome], abs=60)


def test_openspiels_own_bot_and_loop_play_against_our_agent():
    game, chance = load({"variant": "cross"}), np.random.RandomState(0)
    search = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, chance), 2.0, 5, random_state=chance)
    search.restart_at = lambda state: None  # which the loop calls, and the bot lacks
    state = game.new_initial_state()
    returns = evaluate_bots.evaluate_bots(state, [search, AgentBot(cross_env.load_agent("heuristic", 0))], chance)
    assert state.is_terminal()
    assert sorted(returns) in ([-1, 1], [0, 0])


@pytest.mark.slow
def test_the_search_as_our_agent_beats_random_and_repeats_with_its_seed():
    def result(hands):
        return cross_env.evaluate(IsmctsAgent(20, seed=0), "random", hands, variant="block")[0]

    assert result(300).ci95[0] > 0.5
    assert result(10) == result(10)


class Projection:
    """A fixed random network. Its sums are of few enough bits that no size of batch rounds them differently."""

    observation = "history"

    def act_batch(self, observations, masks):
        weights = np.random.default_rng(0).integers(-1000, 1000, (observations.shape[1], masks.shape[1]))
        return np.where(masks, np.round(8 * observations) @ weights, -np.inf).argmax(axis=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variant", "name"), [("block", "heuristic"), ("mexican_train", "random"), ("all_fives", None)]
)
def test_exact_exploitability_is_openspiels(variant, name):
    """The benchmarks compare all nine games."""
    options, agent = {"variant": variant, "max_pip": 2}, cross_env.load_agent(name) if name else Projection()
    nash_conv = exploitability.nash_conv(game := load(options), AgentPolicy(game, agent))
    assert cross_env.exploit(agent, method="exact", **options).win_rate == pytest.approx(0.5 + nash_conv / 4, abs=1e-10)


def test_the_seats_are_two_unless_they_are_given_or_in_teams():
    given = ({"variant": "chicken_foot"}, {"players": 3}, {"teams": True})
    assert [load(options).num_players() for options in given] == [2, 3, 4]


def test_wrong_use_is_refused():
    state = to_state(cross_env.Game(seed=0))
    before = str(state)
    for use, reason in [
        (lambda: state.apply_action(50), "legal moves"),
        (lambda: load({}).new_initial_state().apply_action(2), "leader"),
        (lambda: load({}).new_initial_state().child(0).child(3).apply_action(3), "left to deal"),
        (lambda: to_state(play_out(cross_env.Game(seed=0))).apply_action(0), "over"),
        (lambda: load({"teams": True, "players": 3}), "teams need four"),
        (lambda: AgentPolicy(load({}), cross_env.load_agent("search:5")), "cannot say how likely each move is"),
        (lambda: AgentPolicy(pyspiel.load_game("kuhn_poker"), cross_env.load_agent("random")), "load_game"),
        (lambda: AgentPolicy(load({}), cross_env.load_agent("random"))(state, 1 - state.current_player()), "not to"),
        (lambda: load({"variant": "kross"}), "did you mean 'cross'"),
        (lambda: IsmctsAgent(1), "simulations"),
    ]:
        with pytest.raises(ValueError, match=reason):
            use()
    assert str(state) == before


def test_only_a_whole_game_becomes_a_state():
    with pytest.raises(ValueError, match=r"takes a Game, not <View.*view\.sample"):
        to_state(cross_env.Game(seed=0).view())
    with pytest.raises(ValueError, match="takes a Game, not <Match"):
        to_state(cross_env.Match(seed=0))


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))])
@over(GAMES[-3:])
def test_a_copy_of_a_game_plays_by_the_same_rules(clone, options):
    game = load(options)
    hands = [[str(state) for state in walk(one.new_initial_state(), random.Random(0))] for one in (game, clone(game))]
    assert hands[0] == hands[1]
    assert str(clone(game)) == str(game)
    assert clone(game).new_initial_state().clone().get_game().rules == game.rules


def test_a_game_and_a_state_unpickle_in_a_process_that_has_registered_nothing():
    state = to_state(cross_env.Game("draw", seed=0))
    code = "import pickle, sys; state, game = pickle.load(sys.stdin.buffer); print(state.legal_actions(), game.rules)"
    done = subprocess.run(
        [sys.executable, "-c", code], input=pickle.dumps((state, state.get_game())), capture_output=True
    )
    assert done.stdout.decode().strip() == f"{state.legal_actions()} draw for 2 players", done.stderr
