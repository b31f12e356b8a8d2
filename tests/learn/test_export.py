"""Exported agents: the same moves as torch, and clear refusals."""

import json
import pickle
import subprocess
import sys

import onnx
import own_code
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import DATA, positions

import cross_env
from cross_env.cli import main
from cross_env.integrations.networks import suit_network

AGENT = DATA / "agent-v1.onnx"
CHECKPOINT = sorted((DATA / "run-v1" / "checkpoints").iterdir())[-1]


def with_metadata(path, **changes):
    model = onnx.load(AGENT)
    metadata = {entry.key: entry.value for entry in model.metadata_props} | changes
    onnx.helper.set_model_props(model, {key: value for key, value in metadata.items() if value is not None})
    onnx.save(model, path)
    return path


@pytest.mark.slow
def test_the_command_exports_a_checkpoint_with_its_provenance(tmp_path):
    out = tmp_path / "new folder" / "agént.onnx"
    assert main(["export", str(CHECKPOINT), "--out", str(out)]) == 0
    model = onnx.load(out)
    onnx.checker.check_model(model)
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    assert json.loads(metadata["rules"]) == {"variant": "cross", "players": 2}
    assert (metadata["encoding"], metadata["encoding_version"]) == ("belief", "1")
    assert json.loads(metadata["training"])["steps"] == 1024
    assert [(item.name, item.type.tensor_type.elem_type) for item in model.graph.input] == [
        ("observation", onnx.TensorProto.FLOAT),
        ("action_mask", onnx.TensorProto.INT8),
    ]
    assert [item.name for item in model.graph.output] == ["logits", "value"]
    assert b".py" not in out.read_bytes()


def forces_a_win(game, seat):
    if game.over:
        return game.winners == [seat]
    outcomes = (forces_a_win(after(game, move), seat) for move in game.legal_moves())
    return any(outcomes) if game.turn == seat else all(outcomes)


def after(game, move):
    game = game.copy()
    game.play(move)
    return game


def assert_master_searches(path):
    """It wins endings that its own network throws away, and beats that network from the deal on."""
    network, master, saved = cross_env.load_agent(path), cross_env.load_agent(f"master:24:{path}", seed=0), 0
    for seed in range(300):
        for game in positions(cross_env.Game(seed=seed), seed):
            ending = game.boneyard_size == 0 and sum(game.hand_sizes) <= 9 and len(game.legal_moves()) > 1
            if ending and forces_a_win(game, game.turn):
                assert forces_a_win(after(game, master.act(game.view())), game.turn)
                saved += not forces_a_win(after(game, network.act(game.view())), game.turn)
    assert saved >= 5
    assert cross_env.evaluate(master, network, 100, seed=1)[0].win_rate > 0.55


@pytest.mark.slow
def test_a_module_without_values_exports_and_master_can_search_on_it(tmp_path):
    torch.manual_seed(0)  # some random networks throw away too few endings to show that the search saves them
    module = own_code.NoValue(168, 51)
    path = cross_env.export(module, tmp_path / "a.onnx")
    assert module.training
    assert_master_searches(path)


def test_a_module_that_cannot_be_exported_is_refused(tmp_path):
    for module, cause in ((own_code.Flat(10, 51), "does not take"), (own_code.FrozenBatch(168, 51), "batch|exported")):
        with pytest.raises(ValueError, match=cause):
            cross_env.export(module, tmp_path / "a.onnx")
    with pytest.raises(ValueError, match="not a network"):
        cross_env.export("heuristic", tmp_path / "a.onnx")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_master_searches_on_a_trained_model_whose_value_was_removed(tmp_path):
    model = onnx.load(AGENT)
    del model.graph.output[1]
    onnx.save(model, tmp_path / "a.onnx")
    assert_master_searches(tmp_path / "a.onnx")


def test_a_shipped_agent_exports_the_game_that_it_was_loaded_for(tmp_path):
    for source, rules in ((cross_env.load_agent("expert", variant="draw"), {}), ("expert", {"variant": "draw"})):
        assert cross_env.load_agent(cross_env.export(source, tmp_path / "a.onnx", **rules)).rules.variant == "draw"


@pytest.mark.parametrize(
    ("source", "out", "options", "cause"),
    [
        (CHECKPOINT, "a.safetensors", {"variant": "draw"}, "variant would do nothing"),
        (CHECKPOINT, "a.safetensors", {"observation": "basic"}, "observation would do nothing"),
        (CHECKPOINT, "a.onnx", {"observation": "basic"}, "reads 'belief' observations, not 'basic'"),
        ("easy", "a.onnx", {"observation": "basic"}, "reads 'belief' observations, not 'basic'"),
        (AGENT, "a.onnx", {"match": True}, "match would do nothing"),
    ],
)
def test_an_option_that_would_not_change_the_file_is_refused(source, out, options, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        cross_env.export(source, tmp_path / out, **options)
    assert not list(tmp_path.iterdir())


def test_the_universal_networks_export_is_checked(tmp_path, monkeypatch):
    make_node = onnx.helper.make_node
    monkeypatch.setattr(
        onnx.helper,
        "make_node",
        lambda name, *rest, **options: make_node(name.replace("Relu", "Abs"), *rest, **options),
    )
    with pytest.raises(ValueError, match="scores moves differently from the network itself"):
        cross_env.export(DATA / "run-v2", tmp_path / "a.onnx")


@pytest.mark.parametrize("variant", ["all_fives", "chicken_foot"])
def test_a_level_plays_a_match_as_itself_or_is_refused(variant, tmp_path):
    match = {"variant": variant, "players": 2, "match": True}
    for_hands = cross_env.export("easy", tmp_path / "hands.onnx", variant=variant, players=2)
    for name in (for_hands, f"master:{for_hands}"):
        with pytest.raises(ValueError, match=r"exported for single hands.*--match"):
            cross_env.evaluate(name, "easy", 2, **match)
    for_matches = cross_env.export("easy", tmp_path / "matches.onnx", **match)
    assert cross_env.evaluate(for_matches, "easy", 20)[0].win_rate == 0.5


def test_a_suit_network_is_for_the_game_that_it_was_made_for():
    (result,) = cross_env.evaluate(suit_network("draw", observation="basic", width=4), "random", 2)
    assert result.rules["variant"] == "draw"


def test_a_network_that_only_knows_single_hands_still_plays_their_match():
    assert cross_env.evaluate(AGENT, "random", 2, match=True)[0].rules["match"]


def test_playing_an_exported_agent_needs_no_torch():
    code = (
        "import sys, cross_env; game = cross_env.Game(seed=0)\n"
        "for name in sys.argv[1:]: game.play(cross_env.load_agent(name).act(game.view()))\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, AGENT, "expert", "master"], check=True)


@pytest.mark.parametrize("rules", [{"variant": "draw"}, {"players": 3}, {"reserve": 2}])
def test_other_rules_are_refused_with_the_reason(rules):
    with pytest.raises(ValueError, match="trained on cross for 2 players, so it cannot play"):
        cross_env.load_agent(AGENT, **rules)
    with pytest.raises(ValueError, match="trained on cross for 2 players, so it cannot play"):
        cross_env.load_agent(AGENT).act(cross_env.Game(**rules).view())


def test_another_encoding_is_refused_with_the_reason():
    step = cross_env.BatchEnv(num_envs=2, observation="basic").reset()
    with pytest.raises(ValueError, match="takes 'belief' observations"):
        cross_env.load_agent(AGENT).act_batch(step.observation, step.action_mask)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": None}, "does not name the format"),
        ({"format_version": "2"}, "upgrade"),
        ({"encoding_version": "2"}, "encoding has format version 2"),
        ({"encoding": "basic"}, "do not fit the 'basic' encoding"),
        ({"rules": '{"variant": "mexican_train"}'}, "do not fit"),
        ({"rules": "[" * 100_000}, "nested"),
        ({"training": None}, "has no 'training'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_wrong_metadata_is_refused(changes, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        cross_env.load_agent(with_metadata(tmp_path / "a.onnx", **changes))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["variant", "players", "config"]), inner)
    ),
    max_leaves=3,
)


@given(st.sampled_from(["format_version", "rules", "encoding", "encoding_version", "training"]), JSON.map(json.dumps))
def test_any_metadata_loads_or_is_refused_in_one_line(tmp_path_factory, key, text):
    try:
        agent = cross_env.load_agent(with_metadata(tmp_path_factory.getbasetemp() / "fuzzed.onnx", **{key: text}))
    except ValueError as error:
        assert "\n" not in str(error)
    else:
        game = cross_env.Game(seed=0)
        game.play(agent.act(game.view()))


@pytest.mark.parametrize("source", [AGENT, CHECKPOINT], ids=["onnx", "checkpoint"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[: len(data) // 2], pickle.dumps])
def test_a_damaged_model_gets_one_line(source, damage, tmp_path, capfd):
    path = tmp_path / source.name
    path.write_bytes(damage(source.read_bytes()))
    assert main(["export", str(path), "--out", str(tmp_path / "out.onnx")]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert "damaged" in line
    assert not (tmp_path / "out.onnx").exists()


def test_a_flipped_bit_in_a_checkpoint_is_noticed(tmp_path):
    data = bytearray(CHECKPOINT.read_bytes())
    data[-2000] ^= 1
    (tmp_path / "a.safetensors").write_bytes(data)
    with pytest.raises(ValueError, match="checksum"):
        cross_env.load_agent(tmp_path / "a.safetensors")
