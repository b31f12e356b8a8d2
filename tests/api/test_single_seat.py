"""The Gymnasium environment and its vector form."""

import copy
import subprocess
import sys

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.wrappers.vector import NormalizeObservation, RecordEpisodeStatistics
from seat_support import ADAPTER_GAMES, ENV_ID, FirstMove, assert_returns_are_the_engines
from support import VARIANTS, over, random_actions

import cross_env

# Seat 0 opens with its only tile, and so goes out before seat 1 has moved.
SUDDEN = {"max_pip": 2, "hand_size": 1}
SUDDEN_DEAL = {"hands": [["2-2"], ["2-1"]], "boneyard": ["2-0", "1-1", "1-0", "0-0"], "leader": 0}


def play(env, steps, seed=None):
    """What the environment returns over some steps of playing the last legal move."""
    seen = [] if seed is None else [env.reset(seed=seed)]
    for _ in range(steps):
        legal = np.flatnonzero(env.action_masks())
        seen.append(env.step(legal[-1]) if len(legal) else env.reset())
    return seen


class Counted(FirstMove):
    def __init__(self):
        self.batches = []

    def act_batch(self, observations, masks):
        self.batches.append(len(masks))
        return super().act_batch(observations, masks)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("variant", VARIANTS)
def test_gymnasiums_checker_passes(variant):
    check_env(gymnasium.make(ENV_ID, variant=variant, illegal_move="lose"), skip_render_check=variant != "cross")


@pytest.mark.parametrize("imports", ["cross_env, gymnasium, pettingzoo", "gymnasium, pettingzoo, cross_env"])
def test_registration_needs_no_order_of_imports_and_loads_no_engine(imports):
    code = f"""if True:
        import sys, {imports}
        assert "CrossDominoes-v0" in gymnasium.registry and "numba" not in sys.modules
        assert not hasattr(pettingzoo, "register") or "cross_dominoes-v0" in pettingzoo.aec_registry
    """
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", code], check=True)


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="PettingZoo has a registry from 1.27")
def test_pettingzoo_makes_the_environment():
    assert len(pettingzoo.make("aec", "cross_dominoes_v0", variant="block", players=3).possible_agents) == 3


@over(ADAPTER_GAMES)
@pytest.mark.parametrize("skip_forced", [True, False])
def test_each_seats_return_is_the_engines(options, skip_forced):
    env = gymnasium.make(ENV_ID, opponent=FirstMove(), skip_forced=skip_forced, **options)

    def steps():
        _, info = env.reset(seed=5)
        while True:
            _, reward, ended, _, info = env.step(info["action_mask"].argmax())
            yield [reward], np.array([ended]), [info["seat"]]
            if ended:
                _, info = env.reset()

    assert_returns_are_the_engines(options, steps(), episodes=24, seeds=[5])


@over(ADAPTER_GAMES)
@pytest.mark.parametrize("skip_forced", [True, False])
def test_each_seats_return_is_the_engines_in_the_vector(options, skip_forced):
    env = gymnasium.make_vec(ENV_ID, 8, opponent=[FirstMove(), FirstMove()], skip_forced=skip_forced, **options)

    def steps():
        _, info = env.reset(seed=5)
        while True:
            seats = info["seat"]
            observations, rewards, ended, _, info = env.step(info["action_mask"].argmax(axis=1))
            assert observations in env.observation_space
            assert info["action_mask"].any(axis=1).all()
            yield rewards, ended, seats

    assert_returns_are_the_engines(options, steps(), seed=5, size=8)


@over([{"variant": "cross"}, {"variant": "cross", **SUDDEN}])
def test_the_vector_returns_what_gymnasiums_own_would(options):
    same_step = {"autoreset_mode": gymnasium.vector.AutoresetMode.SAME_STEP}
    ours = gymnasium.make_vec(ENV_ID, 1, **options)
    theirs = gymnasium.make_vec(ENV_ID, 1, "sync", same_step, **options)
    assert data_equivalence(ours.reset(seed=3), theirs.reset(seed=3), exact=True)
    for _ in range(40):
        actions = ours.action_masks().argmax(axis=1)
        observations, rewards, *rest = ours.step(actions)
        assert data_equivalence((observations, rewards.astype(float), *rest), theirs.step(actions), exact=True)


@over([{"variant": "cross"}, {"variant": "cross", **SUDDEN}, {"variant": "cross", "illegal_move": "lose"}])
def test_next_step_autoreset_is_gymnasiums_own_but_for_a_last_mask_that_allows_a_pass(options):
    ours = gymnasium.make_vec(ENV_ID, 1, autoreset_mode="NextStep", **options)
    theirs, episodes, ended = gymnasium.make_vec(ENV_ID, 1, "sync", **options), 0, [False]
    assert data_equivalence(ours.reset(seed=3), theirs.reset(seed=3), exact=True)
    for step in range(60):
        wrong = ended[0] or ("illegal_move" in options and step % 5 == 0)
        actions = np.array([1]) if wrong else ours.action_masks().argmax(axis=1)
        observations, rewards, ended, *rest = ours.step(actions)
        expected = theirs.step(actions)
        expected[-1]["action_mask"][ended, -1] = 1
        assert data_equivalence((observations, rewards.astype(float), ended, *rest), expected, exact=True)
        assert (ours.action_masks() == rest[-1]["action_mask"]).all()
        episodes += ended[0]
    assert episodes > 3


@pytest.mark.parametrize("mode", ["NextStep", "next-step", gymnasium.vector.AutoresetMode.NEXT_STEP])
def test_observation_wrappers_take_next_step_autoreset(mode):
    env, returns = NormalizeObservation(gymnasium.make_vec(ENV_ID, 8, autoreset_mode=mode)), set()
    _, info = env.reset(seed=0)
    for _ in range(30):
        _, rewards, ended, _, info = env.step(env.unwrapped.action_masks().argmax(axis=1))
        assert info["action_mask"].any(axis=1).all() and not rewards[~ended].any()
        returns |= set(rewards[ended])
    assert returns >= {-1, 1}
    assert gymnasium.make_vec(ENV_ID, 1).metadata["autoreset_mode"] is gymnasium.vector.AutoresetMode.SAME_STEP


def test_another_autoreset_mode_is_refused():
    with pytest.raises(ValueError, match="unknown autoreset_mode 'Disabled'; choose from SameStep, NextStep"):
        gymnasium.make_vec(ENV_ID, 1, autoreset_mode=gymnasium.vector.AutoresetMode.DISABLED)


def test_gymnasiums_vector_wrappers_count_whole_episodes():
    env = RecordEpisodeStatistics(gymnasium.make_vec(ENV_ID, 4, **SUDDEN))
    _, info = env.reset(seed=0)
    _, rewards, ended, _, info = env.step(info["action_mask"].argmax(axis=1))
    assert ended.any()
    assert (info["episode"]["r"][ended] == rewards[ended]).all()


@pytest.mark.parametrize("skip_forced", [True, False])
def test_a_hand_that_ends_before_the_learners_turn_is_not_dropped(skip_forced):
    env = gymnasium.make(ENV_ID, skip_forced=skip_forced, **SUDDEN)
    _, info = env.reset(options={"deal": SUDDEN_DEAL, "seat": 1})
    assert np.flatnonzero(info["action_mask"]).tolist() == [env.game.action_id("pass")]
    assert env.step("pass")[1:3] == (-1, True)
    with pytest.raises(RuntimeError, match="over"):
        env.step("pass")


def test_random_play_wins_an_even_share_of_very_short_hands():
    env, chance = gymnasium.make_vec(ENV_ID, 4000, opponent="random", **SUDDEN), np.random.default_rng(0)
    _, info = env.reset(seed=0)
    first = np.full(4000, np.nan)
    while np.isnan(first).any():
        _, rewards, ended, _, info = env.step(random_actions(info["action_mask"], chance))
        first = np.where(np.isnan(first) & ended, rewards, first)
    assert abs(first.mean()) < 3 / 4000**0.5


def test_the_learner_sees_its_own_view_of_the_game_of_the_seed():
    env = gymnasium.make(ENV_ID, observation="history", render_mode="ansi")
    observation, info = env.reset(seed=7)
    view = env.game.view(info["seat"])
    assert env.game.deal == cross_env.Game(seed=7).deal
    assert (observation == view.observation("history")).all()
    assert (info["action_mask"] == view.action_mask()).all()
    assert env.render() == str(view)


@pytest.mark.parametrize("observation", ["basic", "belief", "history"])
@pytest.mark.parametrize("render_mode", ["ansi", "rgb_array"])
def test_nothing_returned_depends_on_a_hidden_tile(observation, render_mode):
    env = gymnasium.make(ENV_ID, variant="draw", observation=observation, render_mode=render_mode)
    view = cross_env.Game("draw", seed=1).view()
    deals = [view.sample(seed).deal for seed in range(2)]
    shown = [(env.reset(options={"deal": deal, "seat": view.seat}), env.render()) for deal in deals]
    assert deals[0]["hands"] != deals[1]["hands"]
    assert data_equivalence(*shown, exact=True)


def test_a_seed_repeats_deals_seats_and_opponents_and_keeps_the_options():
    options = {"variant": "maltese_cross", "players": 3, "reward": "points", "opponent": ["random", "greedy"]}
    used, new = gymnasium.make(ENV_ID, **options), gymnasium.make(ENV_ID, **options)
    play(used, 9, seed=2)
    assert data_equivalence(play(used, 40, seed=1), play(new, 40, seed=1), exact=True)
    assert (used.game.rules.variant, used.game.players) == ("maltese_cross", 3)
    assert not data_equivalence(play(used, 40, seed=1), play(new, 40, seed=2))


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_masks_work_in_subprocess_workers(context):
    env = gymnasium.make_vec(ENV_ID, 1, "async", {"context": context})
    try:
        _, info = env.reset(seed=0)
        env.call("set_opponents", "greedy")
        episodes = 0
        for _ in range(30):
            assert (np.stack(env.call("action_masks")) == info["action_mask"]).all()
            _, _, ended, _, info = env.step(info["action_mask"].argmax(axis=1))
            episodes += ended.sum()
    finally:
        env.close()
    assert episodes > 1


def test_opponents_move_in_batches_and_a_new_pool_takes_over_between_episodes():
    old, new, newer = Counted(), Counted(), Counted()
    env = gymnasium.make_vec(ENV_ID, 64, opponent=old)
    env.reset(seed=0)
    env.set_opponents([new, newer])
    old.batches.clear()
    env.step(env.action_masks().argmax(axis=1))
    assert max(old.batches) > 16
    assert new.batches == newer.batches == []
    for _ in range(30):
        old.batches.clear()
        env.step(env.action_masks().argmax(axis=1))
    assert old.batches == []
    assert sum(new.batches) == pytest.approx(sum(newer.batches), rel=0.3)


def test_a_named_opponent_plays_as_strongly_as_it_should():
    def mean_reward(opponent):
        env, chance = gymnasium.make_vec(ENV_ID, 256, opponent=opponent), np.random.default_rng(0)
        env.reset(seed=0)
        steps = [env.step(random_actions(env.action_masks(), chance)) for _ in range(50)]
        return np.concatenate([rewards[ended] for _, rewards, ended, _, _ in steps]).mean()

    assert abs(mean_reward("seat_support:FirstMove")) < 0.2
    assert mean_reward("heuristic") == pytest.approx(1 - 2 * 0.692, abs=0.07)


@pytest.mark.parametrize("action", ["pass", -1, 10**30, 1.5, None, [3]])
def test_a_wrong_action_raises_or_loses(action):
    env = gymnasium.make(ENV_ID)
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    with pytest.raises(ValueError, match=r"legal moves|out of range|whole number"):
        env.step(action)
    assert data_equivalence(play(twin, 9), play(env, 9), exact=True)

    env = gymnasium.make(ENV_ID, illegal_move="lose")
    env.reset(seed=0)
    _, reward, ended, _, info = env.step(action)
    assert (reward, ended, info["action_mask"].any()) == (-1, True, False)


@pytest.mark.parametrize("wrong", [50, -1, 10**6])
@pytest.mark.parametrize("illegal_move", ["raise", "lose"])
def test_a_wrong_action_in_the_vector_concerns_its_own_row(wrong, illegal_move):
    env = gymnasium.make_vec(ENV_ID, 4, opponent=FirstMove(), illegal_move=illegal_move)
    env.reset(seed=0)
    twin, actions = copy.deepcopy(env), env.action_masks().argmax(axis=1)
    spoilt = np.where(np.arange(4) == 2, wrong, actions)
    if illegal_move == "raise":
        with pytest.raises(ValueError, match="row 2"):
            env.step(spoilt)
        assert data_equivalence(env.step(actions), twin.step(actions), exact=True)
    else:
        observations, rewards, ended, _, _ = env.step(spoilt)
        assert (rewards.tolist(), ended.tolist()) == ([0, 0, -1, 0], [False, False, True, False])
        assert (observations[~ended] == twin.step(actions)[0][~ended]).all()


def test_an_opponents_wrong_move_is_blamed_on_it_and_asks_for_a_reset():
    class Passer:
        def act(self, view):
            return "pass"

    env = gymnasium.make(ENV_ID, variant="draw", opponent=Passer())
    with pytest.raises(ValueError, match="Passer made a wrong move"):
        play(env, 30, seed=0)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)


@pytest.mark.parametrize(
    ("use", "reason"),
    [
        (lambda: gymnasium.make(ENV_ID, opponent="heuristik"), "did you mean 'heuristic'"),
        (lambda: gymnasium.make(ENV_ID, opponent=[]), "empty"),
        (lambda: gymnasium.make(ENV_ID, opponent=7), "not an agent"),
        (lambda: gymnasium.make(ENV_ID, oponent="random"), "did you mean 'opponent'"),
        (lambda: gymnasium.make(ENV_ID).reset(options={"seat": 2}), "seat must be at most 1"),
        (lambda: gymnasium.make(ENV_ID).reset(seed=-1), "seed"),
        (lambda: gymnasium.make_vec(ENV_ID, 0), "num_envs"),
        (lambda: gymnasium.make_vec(ENV_ID, 2).reset(options={"deal": SUDDEN_DEAL}), "takes no 'deal'"),
    ],
)
def test_a_wrong_argument_is_refused(use, reason):
    with pytest.raises(ValueError, match=reason):
        use()


def test_the_environment_must_be_reset_first():
    for use in (gymnasium.make(ENV_ID).step, gymnasium.make_vec(ENV_ID, 1).step):
        with pytest.raises(RuntimeError, match="reset"):
            use([0])
