"""Many games at once."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import GAMES, MATCHES, over, random_actions, same_steps, start, stepped

import cross_env
from cross_env import BatchEnv


def skip_forced(played):
    while len(legal := played.legal_moves()) == 1:
        played.play(legal[0])


@over(GAMES + MATCHES)
def test_rows_match_single_games(options):
    seeds, chance = [0, 11, 2**64 - 1], np.random.default_rng(0)
    batch = BatchEnv(num_envs=3, observation="history", autoreset=False, **options)
    step, singles = batch.reset(seeds=seeds), [start(options, seed) for seed in seeds]
    for row, played in enumerate(singles):
        skip_forced(played)
        if played.over:  # nobody had a choice, so the first move is shown
            singles[row] = start(options, seeds[row])
    while not all(played.over for played in singles):
        for row, played in enumerate(singles):
            view = played.view()
            assert step.seat[row] == played.turn
            assert (step.action_mask[row] == view.action_mask()).all()
            assert (step.observation[row] == view.observation("history")).all()
        actions = random_actions(step.action_mask, chance)
        step = batch.step(actions)
        for row, played in enumerate(singles):
            playing = not played.over
            if playing:
                played.play(actions[row])
                skip_forced(played)
            assert step.done[row] == (playing and played.over)
            if step.done[row]:
                assert np.flatnonzero(step.rewards[row] == step.rewards[row].max()).tolist() == played.winners
            else:
                assert not step.rewards[row].any()


@over(GAMES + MATCHES)
def test_many_hands_stay_within_the_observation_bounds_and_max_moves(options):
    batch = BatchEnv(num_envs=24, seed=0, observation="history", reward="points", skip_forced=False, **options)
    space = cross_env.env(observation="history", **options).observation_space("player_0")["observation"]
    steps = stepped(batch, batch.reset(), 2 * min(batch.rules.tiles, 100))
    for step in steps:
        assert ((space.low <= step.observation) & (step.observation <= space.high)).all()
        assert step.action_mask.any(axis=1).all()
        assert np.abs(step.rewards.sum(axis=1)).max() < 1e-3
        assert not step.observation[:, batch.observation_slices["history"]][:, -1].any(), "no room for the next move"


def test_a_step_has_the_documented_shapes_and_types():
    batch = BatchEnv("chicken_foot", num_envs=5, players=3)
    assert [(array.shape, array.dtype) for array in batch.reset()] == [
        ((5, batch.observation_size), np.float32),
        ((5, batch.num_actions), np.int8),
        ((5,), np.int64),
        ((5, 3), np.float32),
        ((5,), np.bool_),
    ]


def test_a_finished_game_is_dealt_again_at_once():
    batch = BatchEnv("block", num_envs=16, seed=0, skip_forced=False)
    steps = stepped(batch, batch.reset(), 40)
    assert sum(step.done for step in steps).min() >= 2
    for step in steps:
        assert (step.observation[:, batch.observation_slices["opened"]].ravel() == ~step.done).all()


def test_no_episode_is_lost_when_nobody_ever_has_a_choice():
    batch = BatchEnv("block", num_envs=8, seed=0, hand_size=1)
    for step in stepped(batch, batch.reset(), 3):
        assert step.done.all() and (step.action_mask.sum(axis=1) == 1).all()


def test_the_state_is_that_of_the_single_environment():
    batch, env = BatchEnv(num_envs=2, skip_forced=False), cross_env.env()
    batch.reset(seeds=np.array([3, 4]))
    env.reset(seed=4)
    assert (batch.state()[1] == env.state()).all()


def test_the_seed_decides_every_row_whatever_the_batch_size():
    small, large = BatchEnv(num_envs=3, seed=1), BatchEnv(num_envs=50, seed=2)
    first = small.reset().observation
    assert (large.reset(seed=1).observation[:3] == first).all()
    assert len(np.unique(large.state(), axis=0)) == 50
    assert (small.reset().observation != first).any()


@pytest.mark.parametrize("options", [{"threads": 2}, {"threads": 7}, {"threads": 64}, {"copy": False, "threads": 3}])
def test_threads_and_reused_arrays_change_no_result(options):
    plain, other = BatchEnv(num_envs=50, seed=0), BatchEnv(num_envs=50, seed=0, **options)
    assert same_steps(stepped(plain, plain.reset(), 30), stepped(other, other.reset(), 30))


def test_threads_share_out_a_large_batch_whole_and_name_its_first_wrong_row():
    plain, other = BatchEnv(num_envs=5003, seed=0), BatchEnv(num_envs=5003, seed=0, threads=2)
    steps = stepped(other, other.reset(), 5)
    assert same_steps(stepped(plain, plain.reset(), 5), steps)
    actions = steps[-1].action_mask.argmax(axis=1)
    actions[[2400, 2600, 5002]] = -1
    with pytest.raises(ValueError, match=r"^row 2400: "):
        other.step(actions)
    assert (other.state() == plain.state()).all()


@pytest.mark.parametrize("fresh", [True, False])
def test_arrays_are_fresh_unless_copy_is_off(fresh):
    batch = BatchEnv(num_envs=4, copy=fresh)
    first = batch.reset()
    second = batch.step(first.action_mask.argmax(axis=1))
    assert [np.shares_memory(one, other) for one, other in zip(first, second, strict=True)] == [not fresh] * 5


@pytest.mark.parametrize(
    "change",
    [
        lambda array: setattr(array, "shape", (1, -1)),
        lambda array: setattr(array, "dtype", np.uint8),
        lambda array: array.setflags(write=False),
    ],
    ids=["shape", "type", "read-only"],
)
def test_reused_arrays_cannot_be_resized_and_other_changes_to_them_do_no_harm(change):
    plain, other = BatchEnv(num_envs=4, seed=0), BatchEnv(num_envs=4, seed=0, copy=False)
    step = plain.reset()
    for array in other.reset():
        with pytest.raises(ValueError, match="cannot resize"):
            array.resize(0, refcheck=False)
        change(array)
    assert same_steps(stepped(plain, step, 9), stepped(other, step, 9))


@pytest.mark.parametrize("autoreset", [True, False])
@over(GAMES[:-5:3] + GAMES[-5:] + MATCHES)
def test_a_saved_state_goes_on_exactly(options, autoreset):
    batch, other = (BatchEnv(num_envs=8, seed=seed, autoreset=autoreset, **options) for seed in (0, 1))
    step = stepped(batch, batch.reset(), 15)[-1]
    assert same_steps([other.set_state(batch.get_state())[:3]], [step[:3]])
    assert same_steps(stepped(other, step, 25), stepped(batch, step, 25))


def test_finished_games_cannot_be_restored_where_they_would_never_be_dealt_again():
    batch = BatchEnv("block", num_envs=2, seed=0, autoreset=False)
    stepped(batch, batch.reset(), 14)
    with pytest.raises(ValueError, match="row 0: a finished game needs autoreset=False"):
        BatchEnv("block", num_envs=2).set_state(batch.get_state())


def test_a_state_survives_numpy_files_and_json(tmp_path):
    batch = BatchEnv(num_envs=4, seed=0)
    for moves in 0, 6:
        stepped(batch, batch.reset(), moves)
        state, expected = batch.get_state(), batch.state()
        np.savez(tmp_path / "state.npz", **state)
        as_json = json.dumps({name: array.tolist() for name, array in state.items()})
        with np.load(tmp_path / "state.npz", allow_pickle=False) as from_file:
            for saved in from_file, json.loads(as_json):
                other = BatchEnv(num_envs=4)
                other.set_state(saved)
                assert (other.state() == expected).all()


def mid_hand(**options):
    batch = BatchEnv(num_envs=4, seed=0, **options)
    return batch, stepped(batch, batch.reset(), 3)[-1]


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("version", lambda array: array + 2, "upgrade"),
        ("version", lambda array: array + 1, "has no 'deal'"),
        ("rules", lambda _: mid_hand(players=3)[0].get_state()["rules"], "is of cross for 3 players"),
        ("seed", lambda array: array[:3], "shape"),
        ("seed", lambda array: array * 0.5, "whole numbers"),
        ("leader", lambda array: array + 2, "row 0.*out of range"),
        ("totals", lambda array: array + 5, "row 0.*out of range"),
        ("moves", lambda array: np.where(np.arange(4)[:, None] == 2, 7, array), "row 2"),
        ("moves", lambda array: [[1], [1, 2]], "'moves'"),
    ],
)
def test_a_damaged_state_is_refused_and_changes_nothing(name, change, reason):
    batch, _ = mid_hand()
    state, before = batch.get_state(), batch.state()
    with pytest.raises(ValueError, match=reason):
        batch.set_state(state | {name: change(state[name])})
    assert (batch.state() == before).all()


@settings(max_examples=150)
@given(st.data())
def test_a_state_with_any_number_changed_is_restored_or_refused(data):
    batch, _ = mid_hand(**MATCHES[1])
    state = batch.get_state()
    array = state[data.draw(st.sampled_from(sorted(state)))].reshape(-1)
    limits = np.iinfo(array.dtype)
    array[data.draw(st.integers(0, len(array) - 1))] = data.draw(
        st.integers(0, 9) | st.integers(limits.min, limits.max)
    )
    try:
        step = batch.set_state(state)
    except ValueError as error:
        assert "\n" not in str(error)
    else:
        assert all(later.action_mask.any(axis=1).all() for later in stepped(batch, step, 10))


@pytest.mark.parametrize("wrong", [50, -1, 51, 2**40, 2**64 - 1, 2**70, 1.5, None, "6-3"], ids=repr)
@pytest.mark.parametrize("threads", [1, 2])
def test_a_wrong_action_names_its_row_and_changes_no_game(wrong, threads):
    batch, step = mid_hand(threads=threads)
    before, actions = batch.state(), step.action_mask.argmax(axis=1).tolist()
    actions[2] = wrong
    with pytest.raises(ValueError, match=r"^row 2: "):
        batch.step(actions)
    assert (batch.state() == before).all()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda actions: actions[:3],
        lambda actions: actions[:, None],
        lambda actions: actions[0],
        lambda actions: actions.astype(float),
        lambda actions: actions.astype(bool),
        lambda actions: [[1], [2, 3], [], []],
        lambda actions: dict(enumerate(actions)),
        lambda actions: None,
    ],
)
def test_actions_of_the_wrong_shape_or_type_change_no_game(spoil):
    batch, step = mid_hand()
    before = batch.state()
    with pytest.raises(ValueError, match=r"shape|whole number"):
        batch.step(spoil(step.action_mask.argmax(axis=1)))
    assert (batch.state() == before).all()


@pytest.mark.parametrize(
    "form", [list, tuple, np.uint8, np.int32, lambda ids: ids.astype(">i8"), lambda ids: np.repeat(ids, 2)[::2]]
)
def test_actions_may_come_in_any_integer_form(form):
    (one, step), (other, _) = mid_hand(), mid_hand()
    actions = step.action_mask.argmax(axis=1)
    assert same_steps([one.step(actions)], [other.step(form(actions))])


@pytest.mark.parametrize(
    ("use", "reason"),
    [
        (lambda: BatchEnv(num_envs=0), "num_envs must be at least 1"),
        (lambda: BatchEnv(threads=0), "threads must be at least 1"),
        (lambda: BatchEnv(autoreset="often"), "true or false"),
        (lambda: BatchEnv(num_envs=2).reset(seeds=[1]), "a list of 2"),
        (lambda: BatchEnv(num_envs=2).reset(seeds=[1, -1]), "row 1"),
        (lambda: BatchEnv(num_envs=2).reset(seed=0, seeds=[1, 2]), "not both"),
        (lambda: BatchEnv(num_envs=2).set_state(None), "must be a table"),
    ],
)
def test_a_wrong_argument_is_refused(use, reason):
    with pytest.raises(ValueError, match=reason):
        use()


def test_the_batch_must_be_reset_first():
    with pytest.raises(RuntimeError, match="reset"):
        BatchEnv(num_envs=1).step([0])


def test_a_wrong_entry_among_numpy_integers_is_named_by_its_row():
    batch = cross_env.BatchEnv(num_envs=4, seed=0)
    actions = list(batch.reset().action_mask.argmax(axis=1))
    actions[2] = None
    with pytest.raises(ValueError, match=r"row 2: .* not None"):
        batch.step(actions)
