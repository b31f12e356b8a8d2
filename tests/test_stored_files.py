"""What a release promises to later ones: its files still open, its seeds deal alike, its encodings stand.

Never regenerate the samples in `data/frozen` to make a test pass. A change needs a new version, and a new sample.
"""

import json

import numpy as np
import pytest
from support import DATA, label

import cross_env

FROZEN = DATA / "frozen"


def frozen(name):
    return json.loads((FROZEN / name).read_text())


def play_last_moves(played):
    while not played.over:
        played.play(played.legal_moves()[-1])
    return played


def test_a_hand_record_opens_and_saves_unchanged(tmp_path):
    game = cross_env.load_record(FROZEN / "hand-v1.json")
    assert (game.over, game.blocked, game.winners, game.points) == (True, False, [1], [0, 45, 30])
    assert game.save(tmp_path / "hand.json").read_text() == (FROZEN / "hand-v1.json").read_text()


def test_a_hand_record_with_a_standing_opens_and_saves_unchanged():
    game = cross_env.load_record(FROZEN / "hand-v2.json")
    assert (game.over, game.winners, game.points, game.record()) == (True, [1], [10, 20], frozen("hand-v2.json"))


def test_a_match_record_opens_and_goes_on_with_the_same_deals():
    match = cross_env.load_record(FROZEN / "match-v1.json")
    assert match.record() == frozen("match-v1.json")
    assert (len(match.games), match.totals) == (3, [8, 4, 13])
    assert play_last_moves(match).totals == [11, 13, 33]


def returns_after(batch, step, moves):
    returns = np.zeros_like(step.rewards)
    for _ in range(moves):
        step = batch.step(step.action_mask.argmax(axis=1))
        returns += step.rewards
    return returns.tolist()


def test_a_batch_state_opens_and_goes_on_with_the_same_deals():
    batch = cross_env.BatchEnv("cross", num_envs=3, reward="points", match=True, target=30)
    step = batch.set_state(frozen("batch-state-v1.json"))
    assert {name: array.tolist() for name, array in batch.get_state().items()} == frozen("batch-state-v1.json")
    assert returns_after(batch, step, 200) == [[-53, 53], [-1, 1], [121, -121]]


def test_a_batch_state_with_sampled_deals_opens_and_goes_on_with_the_same_deals():
    batch = cross_env.BatchEnv("mexican_train", 3, players=2, max_pip=4, hand_size=4, match=True, reward="points")
    step = batch.set_state(frozen("batch-state-v2.json"))
    assert {name: array.tolist() for name, array in batch.get_state().items()} == frozen("batch-state-v2.json")
    assert returns_after(batch, step, 200) == [[59, -59], [-42, 42], [-124, 124]]


def test_a_batch_seed_deals_the_same_games():
    batch = cross_env.BatchEnv("cross", num_envs=3, seed=0, reward="points")
    assert returns_after(batch, batch.reset(), 50) == [[-50, 50], [-132, 132], [89, -89]]


def deal_as_text(game):
    deal = game.deal
    return {"leader": deal["leader"], "tiles": " | ".join(map(" ".join, [*deal["hands"], deal["boneyard"]]))}


@pytest.mark.parametrize("sample", frozen("deals.json"), ids=lambda sample: label(sample["options"]))
def test_a_seed_deals_the_same_tiles(sample):
    assert deal_as_text(cross_env.Game(**sample["options"])) == sample["deal"]


def summarise(options, encoding):
    """For each field, its slice and a weighted sum of its values from every seat over a fixed episode."""
    env = cross_env.env(observation="full" if encoding == "state" else encoding, **options)
    env.reset(seed=1)
    seen = []
    while not env.last(observe=False)[2]:
        legal = np.flatnonzero(env.last()[0]["action_mask"])
        env.step(legal[len(seen) % 11 % len(legal)])
        seen += [env.state()] if encoding == "state" else [env.observe(agent)["observation"] for agent in env.agents]
    summary = {}
    for name, place in cross_env.observation_slices(observation=encoding, **options).items():
        values = np.array([observation[place] for observation in seen], np.float64).ravel()
        weights = np.arange(1, len(values) + 1) ** 2 % 1009 / 1009
        summary[name] = [place.start, place.stop, round(float(values @ weights), 4)]
    return summary


@pytest.mark.parametrize(
    "sample",
    frozen("encodings-v1.json") + frozen("encodings-v1-events.json"),
    ids=lambda sample: f"{label(sample['options'])},{sample['encoding']}",
)
def test_an_encoding_has_not_changed(sample):
    summary = summarise(sample["options"], sample["encoding"])
    assert summary == {name: pytest.approx(field, abs=1e-3) for name, field in sample["fields"].items()}
