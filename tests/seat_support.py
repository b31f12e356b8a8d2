"""What the engine pays each seat, for checking the adapters against.

When every seat plays its first legal move, a game's result depends on its deal alone.
"""

import numpy as np

import cross_env

ENV_ID = "cross_env:CrossDominoes-v0"

# Two seats, teams, a seat that moves twice in a row, points from play, hands without a choice, and a match.
ADAPTER_GAMES = [
    {"variant": "cross"},
    {"variant": "block", "teams": True},
    {"variant": "mexican_train", "players": 3, "max_pip": 6, "hand_size": 5, "reward": "points"},
    {"variant": "all_fives", "players": 3, "reward": "points"},
    {"variant": "cross", "players": 3, "max_pip": 2, "hand_size": 1},
    {"variant": "draw", "match": True, "target": 20},
]


class FirstMove:
    def act(self, view):
        return view.legal_moves()[0]

    def act_batch(self, observations, masks):
        return masks.argmax(axis=1)


def engine_returns(options, episodes, **start):
    """By game and episode, every seat's reward in a BatchEnv that is reset with `seed` or `seeds`."""
    size = len(start["seeds"]) if "seeds" in start else start.pop("size")
    batch = cross_env.BatchEnv(num_envs=size, **options)
    step, returns = batch.reset(**start), [[] for _ in range(size)]
    while min(map(len, returns)) < episodes:
        step = batch.step(step.action_mask.argmax(axis=1))
        for row in np.flatnonzero(step.done):
            returns[row].append(step.rewards[row])
    return np.array([some[:episodes] for some in returns])


def assert_returns_are_the_engines(options, steps, episodes=6, **start):
    """`steps` yields each step's rewards, episode ends and seats, with an entry for each game."""
    expected = engine_returns(options, episodes, **start)
    earned, finished, seats_seen = np.zeros(len(expected)), np.zeros(len(expected), int), set()
    for rewards, ended, seats in steps:
        earned += rewards
        for row in np.flatnonzero(ended & (finished < episodes)):
            assert earned[row] == expected[row, finished[row], seats[row]]
            earned[row] = 0
            finished[row] += 1
            seats_seen.add(int(seats[row]))
        if finished.min() == episodes:
            break
    assert finished.min() == episodes
    assert seats_seen == set(range(expected.shape[2]))
    assert expected.min() < 0 < expected.max()
