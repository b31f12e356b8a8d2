"""`observation="text"`: prompts out, and replies in."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test
from support import VARIANTS
from text_support import Reader

import cross_env

ID = "cross_env:CrossDominoes-v0"
TRAINS = {"variant": "mexican_train", "max_pip": 6, "hand_size": 4, "observation": "text"}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_libraries_own_checks_pass():
    api_test(cross_env.env(**TRAINS), num_cycles=20)
    parallel_api_test(cross_env.parallel_env(**TRAINS), num_cycles=20)
    check_env(gymnasium.make(ID, **TRAINS, illegal_move="lose").unwrapped, skip_render_check=True)


@pytest.mark.parametrize("variant", VARIANTS)
def test_replies_play_a_pettingzoo_episode(variant):
    env, game = cross_env.env(variant, observation="text"), cross_env.Game(variant, seed=3)
    env.reset(seed=3)
    for agent in env.agent_iter():
        seen, _, over, _, _ = env.last()
        assert seen in env.observation_space(agent)
        assert seen["observation"] == game.view(env.possible_agents.index(agent)).prompt()
        reply = Reader().reply(seen["observation"])
        assert f"\u2728 {reply}" * 100 in env.action_space(agent)
        env.step(None if over else reply)
        if not over:
            game.play(Reader.pick(game.legal_moves(), game.view().hand))
    assert game.over


def test_an_unreadable_reply_is_an_error_that_changes_nothing():
    turns, seat = cross_env.env("block", observation="text"), gymnasium.make(ID, variant="block", observation="text")
    for env in (turns, seat):
        env.reset(seed=0)
        before = env.unwrapped.game.history
        with pytest.raises(ValueError, match=r"does not answer with one move.*legal moves: \d-\d"):
            env.step("Nice weather.")
        assert env.unwrapped.game.history == before


def test_or_else_it_loses_the_hand():
    turns = cross_env.env("block", observation="text", illegal_move="lose")
    turns.reset(seed=0)
    turns.step("Nice weather.")
    assert turns.last()[1:3] == (-1, True)
    seat = gymnasium.make(ID, variant="block", observation="text", illegal_move="lose")
    seat.reset(seed=0)
    assert seat.step("Nice weather.")[1:3] == (-1, True)


def test_a_masked_sample_is_legal_from_any_seat_and_in_a_copy():
    env = gymnasium.make(ID, **TRAINS).unwrapped
    for seat in range(4):
        (prompt, info), over = env.reset(seed=seat, options={"seat": seat}), False
        env = pickle.loads(pickle.dumps(env))
        while not over:
            assert prompt == env.game.view(seat).prompt() and prompt in env.observation_space
            prompt, _, over, _, info = env.step(env.action_space.sample(info["action_mask"]))


def test_a_hand_won_before_the_learner_is_asked_takes_any_reply():
    env = gymnasium.make(ID, variant="block", teams=True, hand_size=1, observation="text", illegal_move="lose")
    prompt, _ = next(seen for seed in range(100) if "Your team wins" in (seen := env.reset(seed=seed))[0])
    assert "The hand is over" in prompt
    assert env.step("Well played.")[1:3] == (1, True)


@pytest.mark.parametrize("mode", ["SameStep", "NextStep"])
def test_the_vector_environment_plays_as_it_does_with_ids(mode):
    texts, arrays = (
        gymnasium.make_vec(ID, 3, **TRAINS | {"observation": observation}, autoreset_mode=mode)
        for observation in ("text", "basic")
    )
    (prompts, info), _, finished = texts.reset(seed=0), arrays.reset(seed=0), 0
    with pytest.raises(ValueError, match="a list of 3 replies"):
        texts.step("6-3")
    for _ in range(15):
        assert prompts in texts.observation_space
        ids = info["action_mask"].argmax(axis=1)
        moves = texts.action_space.sample(tuple(np.eye(arrays.single_action_space.n, dtype=np.int8)[ids]))
        prompts, rewards, ended, _, info = texts.step([f"Move: {move}" for move in moves])
        expected = arrays.step(ids)
        assert np.array_equal(rewards, expected[1]) and np.array_equal(info["action_mask"], expected[4]["action_mask"])
        assert all("The hand is over" in last for last in info.get("final_obs", np.array(prompts))[ended])
        finished += ended.sum()
    assert finished


def test_the_prompt_names_the_environments_reward():
    turns = cross_env.env("block", observation="text", reward="points")
    turns.reset(seed=0)
    assert turns.last()[0]["observation"] == turns.game.view().prompt(reward="points")
    seat = gymnasium.make(ID, variant="block", observation="text", reward="points").unwrapped
    assert seat.reset(seed=0)[0] == seat.game.view().prompt(reward="points")
    own = gymnasium.make(ID, variant="block", observation="text", reward=lambda outcome: -outcome.pips)
    assert "You are paid" not in own.reset(seed=0)[0]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_processes_pass_real_prompts_or_refuse():
    options = {"variant": "block", "observation": "text", "vectorization_mode": "async"}
    with pytest.raises(ValueError, match='"shared_memory": False'):
        gymnasium.make_vec(ID, 2, **options)
    envs = gymnasium.make_vec(ID, 2, **options, vector_kwargs={"shared_memory": False})
    try:
        prompts, _ = envs.reset(seed=0)
        assert prompts[0] == gymnasium.make(ID, variant="block", observation="text").reset(seed=0)[0]
        assert envs.step([Reader().reply(prompt) for prompt in prompts])[0][0] != prompts[0]
    finally:
        envs.close()
