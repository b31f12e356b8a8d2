"""Agent names, the shipped opponents and `master`."""

import pickle
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
import pytest
from support import DATA, VARIANTS

import cross_env

MODELS = Path(__file__).parents[2] / "models"


def play_out(game, agent):
    while not game.over:
        game.play(agent.act(game.view()))
    return game


def test_each_level_beats_the_one_below():
    for weaker, stronger in pairwise(["random", "easy", "medium", "expert"]):
        assert cross_env.evaluate(stronger, weaker, hands=2000, seed=1)[0].ci95[0] > 0.5


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_game_has_an_expert_that_beats_heuristic(variant):
    (result,) = cross_env.evaluate("expert", "heuristic", hands=3000, seed=1, variant=variant)
    assert result.ci95[0] > result.even_share


@pytest.mark.parametrize("variant", ["cross", "sebastopol", "all_fives"])
def test_master_ignores_hidden_tiles_and_repeats_from_its_seed(variant):
    game, helper = cross_env.Game(variant, seed=4), cross_env.load_agent("heuristic", seed=0)
    while not game.over:
        views = game.view(), game.view().sample(seed=1).view()
        assert len({cross_env.load_agent("master", seed=2).act(view) for view in views}) == 1
        game.play(helper.act(game.view()))


def perfect_result(game):
    """Seat 0's result by plain minimax."""
    if game.over:
        return (0 in game.winners) - (1 in game.winners)
    return (min if game.turn else max)(perfect_result(after(game, move)) for move in game.legal_moves())


def after(game, move):
    game = game.copy()
    game.play(move)
    return game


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


def test_a_hand_agent_plays_a_whole_match():
    assert len(play_out(cross_env.Match(seed=0), cross_env.load_agent("expert")).winners) == 1


@pytest.mark.parametrize("name", ["expert", "master", "easy"])
def test_rules_without_a_model_get_the_command_that_trains_one(name):
    with pytest.raises(ValueError, match="cross-dominoes train --variant block --players 4 --teams"):
        cross_env.load_agent(name, variant="block", teams=True)


def test_a_network_plays_its_best_move_unless_given_a_temperature():
    step = cross_env.BatchEnv(num_envs=200, seed=0).reset()

    def moves(**options):
        return cross_env.load_agent("expert", **options).act_batch(step.observation, step.action_mask).tolist()

    assert moves(seed=1) == moves(seed=2)
    assert moves(seed=1, temperature=5) == moves(seed=1, temperature=5) != moves(seed=2, temperature=5)
    assert step.action_mask[np.arange(200), moves(temperature=1e6)].all()


@pytest.mark.parametrize("name", ["Heuristic", " SEARCH:1e1", "expert", "master", MODELS / "cross-easy.onnx"])
def test_a_pickled_agent_plays_on_identically(name):
    agent = cross_env.load_agent(name, seed=0)
    twin = pickle.loads(pickle.dumps(agent))
    assert play_out(cross_env.Game(seed=3), agent).history == play_out(cross_env.Game(seed=3), twin).history


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("exprt", "did you mean 'expert'"),
        ("search", "N of search:N"),
        ("search:N", "N of search:N"),
        ("search:0", "at least 1"),
        ("gone/agent.onnx", "no such file"),
        ("master:gone.onnx", "No such file"),
        ("own_code:Missing", "has no 'Missing'"),
        ("own_code:Flat", "from no arguments"),
        ("os:sep", "not an agent"),
        (7, "text or a path"),
    ],
)
def test_a_wrong_name_is_refused(name, cause):
    with pytest.raises(ValueError, match=cause):
        cross_env.load_agent(name)


def test_an_agent_is_refused_a_game_or_another_seats_turn():
    game, agent = cross_env.Game(seed=0), cross_env.load_agent("heuristic")
    with pytest.raises(ValueError, match="given a view"):
        agent.act(game)
    with pytest.raises(ValueError, match="not the turn"):
        agent.act(game.view(1 - game.turn))


def test_a_users_agent_is_named_when_it_moves_illegally():
    with pytest.raises(ValueError, match="AlwaysPasses made a wrong move"):
        cross_env.evaluate("own_code:AlwaysPasses", "random", hands=4)


@pytest.mark.parametrize(("declared", "cause"), [(2, "takes only batches of 2"), ("batch", "in a batch of 1")])
def test_a_file_with_a_fixed_batch_size_is_refused(declared, cause, tmp_path):
    model, make = onnx.load(DATA / "agent-v1.onnx"), onnx.helper
    for port in model.graph.input:
        setattr(port.type.tensor_type.shape.dim[0], "dim_value" if declared == 2 else "dim_param", declared)
    nodes = [make.make_node("Constant", [], ["logits"], value=onnx.numpy_helper.from_array(np.zeros((2, 51), "f")))]
    logits = make.make_tensor_value_info("logits", onnx.TensorProto.FLOAT, None)
    model.graph.CopyFrom(make.make_graph(nodes, "fixed", model.graph.input, [logits]))
    onnx.save(model, tmp_path / "fixed.onnx")
    with pytest.raises(ValueError, match=cause):
        cross_env.load_agent(tmp_path / "fixed.onnx")
