"""Agent names, the shipped opponents and `master`."""

import pickle
import random
import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
import pytest
from support import DATA, VARIANTS, label, random_options

import cross_env
from cross_env.cli import main

MODELS = Path(__file__).parents[2] / "models"
HAND_AGENT = DATA / "exported-expert-v1.onnx"  # as strong as `expert` in single hands of Cross, and blind to the score


def play_out(game, agent):
    while not game.over:
        game.play(agent.act(game.view()))
    return game


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_each_level_beats_the_one_below(variant):
    hands = 1000 if variant == "mexican_train" else 3000
    for weaker, stronger in pairwise(["random", "easy", "medium", "expert"]):
        (result,) = cross_env.evaluate(stronger, weaker, hands=hands, seed=1, variant=variant)
        assert result.ci95[0] > result.even_share


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_every_game_has_an_expert_that_beats_heuristic(variant):
    (result,) = cross_env.evaluate(
        "expert", "heuristic", hands=600 if variant == "mexican_train" else 2000, seed=1, variant=variant
    )
    assert result.ci95[0] > result.even_share


@pytest.mark.parametrize("seed", range(15))
def test_the_levels_play_whatever_a_game_accepts(seed):
    options = random_options(random.Random(seed), [*VARIANTS][seed % 9], match=seed % 2)
    name = ["easy", "medium", "expert", "expert:points", "master:3"][seed % 5]
    agent, other = cross_env.load_agent(name, seed=0, **options), cross_env.load_agent("random", seed=seed)
    played = (cross_env.Match if options.get("match") else cross_env.Game)(seed=seed, **options)
    for turn in range(40):
        if not played.over:
            played.play((other if turn % 4 else agent).act(played.view()))


@pytest.mark.parametrize(
    "options",
    [
        {"variant": "all_fives", "teams": True, "match": True},
        {"variant": "mexican_train", "players": 3, "first_turn": "chain"},
    ],
    ids=label,
)
@pytest.mark.parametrize("name", ["easy", "expert"])
def test_a_level_exports_under_any_rules_and_the_file_plays_the_same(name, options, tmp_path):
    agents = (
        cross_env.load_agent(name, **options),
        cross_env.load_agent(cross_env.export(name, tmp_path / "a.onnx", **options)),
    )
    batch = cross_env.BatchEnv(num_envs=8, seed=0, **options)
    assert (agents[1].observation, agents[1].rules) == ("belief", batch.rules)
    step = batch.reset()
    for _ in range(40):
        ours, exported = (agent.act_batch(step.observation, step.action_mask) for agent in agents)
        assert ours.tolist() == exported.tolist()
        step = batch.step(ours)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variant", "own"),
    [
        ("draw", "expert"),
        ("dominican", "expert-teams"),
        ("fives_and_threes", "expert-threes"),
        ("sebastopol", "expert-v3-multiplayer"),
        ("all_fives", "expert-v3-fives"),
        ("chicken_foot", "expert-v3-penalty"),
    ],
)
def test_the_expert_plays_and_starts_a_run_with_the_weights_for_its_kind_of_game(variant, own, tmp_path):
    batch = cross_env.BatchEnv(variant=variant, num_envs=100, seed=0)
    batch.reset()
    settings = {"steps": 1, "games": 4, "rollout_steps": 8, "minibatches": 1, "learning_rate": 1e-12}
    settings |= {"evaluation_hands": 0, "reader_learning_rate": 1e-12}
    run = cross_env.train(settings, tmp_path, init="expert", observation="events", variant=variant, progress=False)
    moves = batch.ask("expert").tolist()
    assert batch.ask(run).tolist() == moves
    assert [path.stem for path in MODELS.glob("expert*") if batch.ask(path).tolist() == moves] == [own]


def test_the_expert_plays_for_its_aim():
    assert cross_env.evaluate("expert", HAND_AGENT, 400, match=True)[0].ci95[0] > 0.5
    batch = cross_env.BatchEnv(num_envs=200, seed=0)
    batch.reset()
    assert batch.ask("expert").tolist() != batch.ask("expert:points").tolist()


def test_results_name_the_versions_that_played(capsys):
    (result,) = cross_env.evaluate("Expert-V2", "master:1", 2)
    assert result.versions == {"expert-v2": "expert-v2", "master": "master-v4", "expert": "expert-v4"}
    (result,) = cross_env.evaluate("easy-v2", "master-v2:1", 2)
    assert result.versions == {"easy": "easy-v2", "master": "master-v4", "expert-v2": "expert-v2"}
    (result,) = cross_env.evaluate("expert-v3", "master-v3:1", 2)
    assert result.versions == {"expert-v3": "expert-v3", "master": "master-v4"}
    assert main(["evaluate", "easy", "--against", "greedy", "--hands", "2"]) == 0
    assert capsys.readouterr().out.endswith("Versions: easy-v2.\n")


def test_a_hand_agent_plays_a_whole_match():
    assert len(play_out(cross_env.Match(seed=0), cross_env.load_agent(HAND_AGENT)).winners) == 1


def test_the_upgrade_step_makes_the_name_expert_v1_work_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("expert-v1").mkdir()
    shutil.copy(HAND_AGENT, "expert-v1/agent.onnx")
    assert cross_env.evaluate("expert-v1", "heuristic", 400)[0].ci95[0] > 0.5


def test_expert_takes_arrays_with_events_or_without():
    agent, moves = cross_env.load_agent("expert", variant="draw"), {}
    for observation in ("belief", "events"):
        batch = cross_env.BatchEnv(variant="draw", num_envs=200, seed=0, observation=observation)
        step = batch.reset()
        for _ in range(5):
            step = batch.step(batch.ask("expert"))
        moves[observation] = agent.act_batch(step.observation, step.action_mask)
    assert agent.observation == "belief"
    assert moves["events"].tolist() == batch.ask(agent).tolist()
    assert 0.75 < np.mean(moves["belief"] == moves["events"]) < 1


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"variant": "cross"}, {"variant": "block", "teams": True}], ids=label)
def test_expert_beats_its_earlier_weights(options):
    assert cross_env.evaluate("expert", "expert-v2", 12_000, seed=1, **options)[0].ci95[0] > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("table", ["fives_and_threes", "dominican"])
def test_at_the_named_tables_expert_beats_its_last_version_and_the_levels_are_in_order(table):
    assert cross_env.evaluate("expert", "expert-v3", 1200, seed=1, variant=table, match=True)[0].ci95[0] > 0.5
    for weaker, stronger in pairwise(["random", "easy", "medium", "expert"]):
        assert cross_env.evaluate(stronger, weaker, 3000, seed=1, variant=table)[0].ci95[0] > 0.5


@pytest.mark.parametrize(
    "name", ["expert-v2", "easy:points", MODELS / "medium.safetensors"], ids=["level", "points", "mix"]
)
def test_a_network_of_many_games_takes_arrays_only_of_a_game_that_is_named(name):
    batch = cross_env.BatchEnv(variant="draw", num_envs=50, seed=0)
    step = batch.reset()
    with pytest.raises(ValueError, match=r'name it, as in load_agent.*variant="cross"'):
        cross_env.load_agent(name).act_batch(step.observation, step.action_mask)
    named = cross_env.load_agent(name, variant="draw")
    assert named.act_batch(step.observation, step.action_mask).tolist() == batch.ask(name).tolist()


def test_a_network_plays_its_best_move_unless_given_a_temperature():
    step = cross_env.BatchEnv(num_envs=200, seed=0).reset()

    def moves(**options):
        agent = cross_env.load_agent("expert", variant="cross", **options)
        return agent.act_batch(step.observation, step.action_mask).tolist()

    assert moves(seed=1) == moves(seed=2)
    assert moves(seed=1, temperature=5) == moves(seed=1, temperature=5) != moves(seed=2, temperature=5)
    assert step.action_mask[np.arange(200), moves(temperature=1e6)].all()


@pytest.mark.parametrize("name", ["Heuristic", " SEARCH:1e1", "expert", "master", HAND_AGENT])
def test_a_pickled_agent_plays_on_identically(name):
    agent = cross_env.load_agent(name, seed=0)
    twin = pickle.loads(pickle.dumps(agent))
    assert play_out(cross_env.Game(seed=3), agent).history == play_out(cross_env.Game(seed=3), twin).history


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("exprt", "did you mean 'expert'"),
        ("expert-v1", "export it with the 1.0.0 of 2026-12-27 and load that file"),
        ("search", "N of search:N"),
        ("search:N", "N of search:N"),
        ("search:0", "at least 1"),
        ("gone/agent.onnx", "no such file"),
        ("master:0", "N of master:N"),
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
