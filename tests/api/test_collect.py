"""`collect`, and the reader of its files."""

import json

import numpy as np
import pytest
from support import DATA, over

import cross_env
from cross_env.agents import demonstrations
from cross_env.agents.demonstrations import read_demonstrations
from cross_env.agents.network_player import TIE
from cross_env.cli import main
from cross_env.rules.encodings import encoding_for

SAMPLE = DATA / "frozen" / "demonstrations-v1.npz"


class Diarist:
    """Plays its first legal move, and notes each choice."""

    def __init__(self):
        self.seen = []

    def act(self, view):
        if len(view.legal_moves()) > 1:
            self.seen.append((view.seat, view.observation().tobytes()))
        return view.legal_moves()[0]


@over([{}, {"variant": "block", "teams": True}, {"variant": "all_fives", "match": True, "target": 30}])
def test_a_row_is_a_choice_as_its_mover_saw_it(options, tmp_path):
    agent = Diarist()
    data = np.load(cross_env.collect(agent, tmp_path / "data.npz", hands=11, **options))
    assert sorted(zip(data["seat"].tolist(), map(bytes, data["observation"]), strict=True)) == sorted(agent.seen)
    assert (data["policy"] == np.eye(data["policy"].shape[1])[data["action"]]).all()
    assert (np.diff(data["hand"]) >= 0).all() and set(data["hand"]) == set(range(11))
    for hand in range(11):  # two sides, so one's reward is the other's loss
        assert len(set((data["reward"] * (-1.0) ** data["seat"])[data["hand"] == hand])) == 1


def test_the_policy_is_the_agents_and_the_reward_is_the_movers(tmp_path):
    data = np.load(cross_env.collect("expert", tmp_path / "data.npz", hands=150, temperature=1, observation="events"))
    best = cross_env.load_agent("expert", variant="cross").act_batch(data["observation"], data["action_mask"])
    chance_of_best = np.take_along_axis(data["policy"], best[:, None], axis=1)[:, 0]
    assert chance_of_best == pytest.approx(data["policy"].max(axis=1), rel=TIE)  # the lowest id wins a tie
    assert (data["action"] == best).mean() == pytest.approx(data["policy"].max(axis=1).mean(), abs=0.03)
    last = np.flatnonzero(np.diff(data["hand"]))
    sizes = data["observation"][last, cross_env.observation_slices()["hand_sizes"]]
    assert data["reward"][last][sizes[:, 0] < sizes[:, 1]].mean() > 0.3


def test_a_seed_gives_the_same_file_on_any_threads_and_from_the_command(tmp_path):
    one = cross_env.collect("random", tmp_path / "one.npz", 2100, 5, threads=1, variant="block", reward="points")
    two = tmp_path / "two.npz"
    flags = "--hands 2100 --seed 5 --threads 2 --variant block --reward points"
    assert main(["collect", "random", "--out", str(two), *flags.split()]) == 0
    assert one.read_bytes() == two.read_bytes()
    assert np.abs(np.load(one)["reward"]).max() > 20
    assert cross_env.collect("random", two, 2100, 6, variant="block", reward="points").read_bytes() != one.read_bytes()


def test_it_replaces_no_other_arrays(tmp_path):
    np.savez(mine := tmp_path / "mine.npz", format="mine")
    with pytest.raises(ValueError, match="it exists and is not"):
        cross_env.collect("random", mine, 1)


def test_too_much_is_refused_at_once(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match=r"about [\d,]+ hands fill a file's limit"):
        cross_env.collect("random", tmp_path / "data.npz", 10**8)
    assert not any(tmp_path.iterdir())
    monkeypatch.setattr(demonstrations, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="the limit is 1,000"):
        read_demonstrations(SAMPLE)


def test_a_file_of_version_1_opens():
    stored = read_demonstrations(SAMPLE, encoding_for(cross_env.Game("draw", max_pip=4).rules, "belief"))
    assert (stored.about["agent"], stored.about["reward"]) == ("heuristic", "win")
    assert [float(column.sum()) for column in stored.choices] == pytest.approx(
        [529.962, 89.0, 312.0, 25.0, 13.0, 21.0, 6.0], abs=1e-3
    )
    assert json.loads(np.load(SAMPLE)["rules"].item())["variant"] == "draw"


@pytest.mark.parametrize(
    ("max_pip", "encoding", "message"), [(5, "belief", "choices are of .*4.*, not of .*5"), (4, "basic", "'belief'")]
)
def test_a_file_for_something_else_is_refused(max_pip, encoding, message):
    with pytest.raises(ValueError, match=message):
        read_demonstrations(SAMPLE, encoding_for(cross_env.Game("draw", max_pip=max_pip).rules, encoding))


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("format_version", lambda _: 2, "upgrade"),
        ("format", None, "does not name the format"),
        ("policy", None, "has no 'policy'"),
        ("policy", lambda policy: policy / 2, "add up to 1"),
        ("policy", lambda policy: np.roll(policy, 1, axis=1), "illegal move"),
        ("action", lambda action: action + 1000, "not a legal move"),
        ("reward", lambda reward: reward[1:], "'reward' is shaped"),
        ("observation", lambda observation: observation * np.nan, "finite"),
        ("seat", lambda seat: seat.astype(object), "pickle"),
    ],
)
def test_a_wrong_array_is_named(name, change, message, tmp_path):
    arrays = dict(np.load(SAMPLE))
    old = arrays.pop(name)
    np.savez(tmp_path / "data.npz", **arrays, **({name: change(old)} if change else {}))
    with pytest.raises(ValueError, match=f"data.npz: .*{message}"):
        read_demonstrations(tmp_path / "data.npz")


def test_a_damaged_file_is_refused_or_reads_the_same(tmp_path):
    content, whole, path = SAMPLE.read_bytes(), read_demonstrations(SAMPLE).choices, tmp_path / "data.npz"
    for place in range(0, len(content), 23):
        for damaged in (content[:place], content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :]):
            path.write_bytes(damaged)
            try:
                assert all(map(np.array_equal, read_demonstrations(path).choices, whole))
            except ValueError as error:
                assert str(error).startswith(f"cannot imitate {path}: ")
