"""However a game or an environment is copied, the copy works, goes on alike, and shares nothing."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from seat_support import ENV_ID
from support import MATCHES

import cross_env


def out_of_band(keep):
    """Pickle's protocol 5, with the arrays' memory handed over as `keep` returns it."""

    def duplicate(thing):
        buffers = []
        pickled = pickle.dumps(thing, 5, buffer_callback=buffers.append)
        kept = [keep(buffer) for buffer in buffers]
        RECEIVED[:] = [(buffer, bytes(bytearray(buffer))) for buffer in kept if isinstance(buffer, bytes)]
        return pickle.loads(pickled, buffers=kept)

    return duplicate


RECEIVED = []  # read-only buffers, each with its content as it arrived
DUPLICATES = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda thing: pickle.loads(pickle.dumps(thing)),
    "read-only buffers": out_of_band(lambda buffer: buffer.raw().tobytes()),
    "shared buffers": out_of_band(lambda buffer: buffer),
}


def move_game(played):
    if not played.over:
        played.play(played.legal_moves()[0])
    return played.record()


def move_aec(env):
    if not env.agents:
        env.reset()
    observation, _, over, _, _ = last = env.last()
    env.step(None if over else observation["action_mask"].argmax())
    return last


def move_parallel(env):
    return env.step(dict.fromkeys(env.agents, env.game.legal_moves()[0])) if env.agents else env.reset()


def move_batch(batch):
    return [array.copy() for array in batch.step(batch.ask("random"))]


def move_single(env):
    return env.step(env.action_masks().argmax()) if env.action_masks().any() else env.reset()


def move_vector(env):
    return env.step(env.action_masks().argmax(axis=1))


def domino_vec_env():
    from cross_env.integrations.sb3 import DominoVecEnv

    env = DominoVecEnv(4, seed=0)
    env.reset()
    return env


def started(env):
    env.reset(seed=0)
    return env


KINDS = {
    "Game": (lambda: cross_env.Game(seed=0), move_game),
    "Match": (lambda: cross_env.Match(seed=0), move_game),
    "env": (lambda: started(cross_env.env()), move_aec),
    "env of a match": (lambda: started(cross_env.env(**MATCHES[1])), move_aec),
    "parallel_env": (lambda: started(cross_env.parallel_env()), move_parallel),
    "BatchEnv": (lambda: started(cross_env.BatchEnv(num_envs=4, threads=2)), move_batch),
    "BatchEnv without copies": (lambda: started(cross_env.BatchEnv(num_envs=4, copy=False)), move_batch),
    "make": (lambda: started(gymnasium.make(ENV_ID, opponent="random")), move_single),
    "make_vec": (lambda: started(gymnasium.make_vec(ENV_ID, 4, opponent="random")), move_vector),
    "DominoVecEnv": (domino_vec_env, move_vector),
}


@pytest.mark.parametrize("duplicate", DUPLICATES.values(), ids=DUPLICATES)
@pytest.mark.parametrize(("make", "move"), KINDS.values(), ids=KINDS)
def test_a_duplicate_goes_on_alike_and_alone(make, move, duplicate):
    original = make()
    for _ in range(3):
        move(original)
    twin = duplicate(original)
    assert data_equivalence([move(twin) for _ in range(50)], [move(original) for _ in range(50)], exact=True)
    assert all(buffer == content for buffer, content in RECEIVED)


@pytest.mark.parametrize("duplicate", DUPLICATES.values(), ids=DUPLICATES)
def test_a_duplicate_of_a_view_samples_and_is_played_from(duplicate):
    view = cross_env.Game(seed=0).view()
    twin = duplicate(view)
    assert np.array_equal(twin.observation(), view.observation())
    assert twin.sample(1).record() == view.sample(1).record()
    assert twin.move_name(cross_env.load_agent("search:2").act(twin)) in view.legal_moves()
