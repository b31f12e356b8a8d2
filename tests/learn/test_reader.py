"""Training a network that reads the events."""

import numpy as np
import onnx
import pytest
import torch
from safetensors.numpy import load_file
from support import DATA, play_some
from training_support import SMALL, checkpoints, final_weights, metrics

import cross_env
from cross_env.cli import main
from cross_env.integrations.networks import universal_network


def test_a_reader_learns_what_greedy_gives_away(tmp_path):
    """It lays its heaviest tile, so what it keeps is lighter than counting says."""
    settings = {"steps": 40_000, "games": 128, "minibatches": 4, "opponents": "greedy", "share": 1, "variant": "block"}
    agent = cross_env.load_agent(cross_env.train(SMALL, tmp_path, observation="events", progress=False, **settings))
    assert agent.observation == "events"
    losses = [float(row["belief_loss"]) for row in metrics(tmp_path)]
    assert np.mean(losses[-3:]) < 0.97 * losses[0]
    greedy, pips = cross_env.load_agent("greedy", seed=0), np.zeros(2)
    for seed in range(20):
        game = cross_env.Game("block", seed=seed)
        while len(game.history) < 3:
            game.play(greedy.act(game.view()))
        for place, reader in enumerate((agent, greedy)):
            (chances,) = reader.belief(game.view()).values()
            pips[place] += sum(chance * sum(map(int, tile.split("-"))) for tile, chance in chances.items())
    assert pips[0] < 0.97 * pips[1]


@pytest.mark.parametrize(
    "settings",
    [
        {"variant": "all_fives", "teams": True, "critic": "full", "magnet": 0.1, "snapshots": 2},
        {"variant": "block", "max_pip": 3, "opponents": "greedy"},
        {"variant": "mexican_train", "max_pip": 6, "hand_size": 4, "reward": "match", "blank_penalty": 25},
    ],
    ids=str,
)
def test_a_run_with_a_reader_resumes_to_the_same_weights(settings, tmp_path):
    config = SMALL | {"observation": "events"}
    cross_env.train(config, tmp_path / "whole", progress=False, **settings)

    def stop(run):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cross_env.train(config, tmp_path / "halves", progress=False, callback=stop, **settings)
    cross_env.train(out=tmp_path / "halves", resume=True, progress=False)
    assert final_weights(tmp_path / "halves") == final_weights(tmp_path / "whole")
    assert any(final_weights(tmp_path / "whole")["network.read_double"])


@pytest.mark.parametrize("variant", ["cross", "all_fives"])
@pytest.mark.parametrize("wider", [{"width": 53}, {"reader": 29}, {"width": 96, "reader": 48}], ids=str)
def test_a_wider_network_starts_by_playing_as_its_first_weights_do_and_uses_its_new_units(variant, wider, tmp_path):
    settings = {"steps": 128, "games": 8, "rollout_steps": 8, "minibatches": 2, "evaluation_hands": 0, **wider}
    cross_env.train(settings, tmp_path, init="expert-v3", variant=variant, observation="events", progress=False)
    first, *_, last = checkpoints(tmp_path)
    wide, narrow = cross_env.load_agent(first), cross_env.load_agent("expert-v3")
    for seed in range(10):
        if (view := play_some(cross_env.Game(variant, seed=seed), 6).view()).legal_moves():
            assert wide.value(view) == pytest.approx(narrow.value(view), abs=1e-4)
            assert wide.act(view) == narrow.act(view)
    name = "network.score" if "width" in wider else "network.read_double"
    old = 48 if "width" in wider else 24
    assert not load_file(first)[name][old:].any() and load_file(last)[name][old:].any()


def test_a_new_reader_leaves_the_play_of_first_weights_as_it_was_and_may_be_left_out(tmp_path):
    settings = {"steps": 1, "games": 4, "rollout_steps": 8, "minibatches": 1, "learning_rate": 1e-12}
    settings |= {"evaluation_hands": 0, "reader_learning_rate": 1e-12}
    run = cross_env.train(settings, tmp_path / "given", init="expert-v2", observation="events", progress=False)
    for seed in range(10):
        view = play_some(cross_env.Game(seed=seed), 6).view()
        ours, theirs = (cross_env.load_agent(name).value(view) for name in (run, "expert-v2"))
        assert ours == pytest.approx(theirs, abs=1e-3)
    for name, reader in (("kept", {}), ("dropped", {"reader": 0})):
        run = cross_env.train(settings, tmp_path / name, init="expert", progress=False, **reader)
        assert cross_env.load_agent(run).observation == "belief"
        assert ("network.read_double" in final_weights(tmp_path / name)) == (name == "kept")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"observation": "events", "reader": 0}, "observation would do nothing"),
        ({"observation": "events", "network": "suit"}, "observation would do nothing"),
        ({"reader": 8, "network": "suit"}, "only the universal network has a reader or"),
    ],
)
def test_events_that_nothing_would_read_are_refused(settings, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        cross_env.train(out=tmp_path, **settings)


def test_an_export_has_a_belief_only_with_events(tmp_path, capsys):
    def outputs(*flags):
        assert main(["export", "expert", "--out", str(tmp_path / "agent.onnx"), *flags]) == 0
        return [port.name for port in onnx.load(tmp_path / "agent.onnx").graph.output]

    assert outputs() == ["logits", "value"]
    assert outputs("--observation", "events") == ["logits", "value", "belief"]
    with pytest.raises(ValueError, match="medium reads 'belief' observations, not 'events'"):
        cross_env.export("medium", tmp_path / "agent.onnx", observation="events")


def test_another_trainers_loss_reaches_the_reader():
    module = universal_network("draw", observation="events", width=8)
    batch = cross_env.BatchEnv("draw", num_envs=32, seed=0, observation=module.observation)
    step, optimizer = batch.reset(), torch.optim.Adam(module.parameters(), 0.01)
    for _ in range(5):
        step = batch.step(step.action_mask.argmax(axis=1))
        optimizer.zero_grad()
        module(torch.tensor(step.observation), torch.tensor(step.action_mask))[1].mean().backward()
        optimizer.step()
    assert module.weights.read_event.grad.abs().max() > 0
    assert all(weights.isfinite().all() for weights in module.parameters())


def test_stored_weights_with_a_reader_believe_and_play_as_they_did():
    stored = np.load(DATA / "frozen" / "reader-v1-answers.npz")
    agent = cross_env.load_agent(DATA / "frozen" / "reader-v1.safetensors")
    for variant in stored:
        view = play_some(cross_env.Game(variant, seed=1), 12).view()
        answers = [agent.value(view), *(chance for hand in agent.belief(view).values() for chance in hand.values())]
        assert answers == pytest.approx(stored[variant], abs=1e-4)
