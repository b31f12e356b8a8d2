"""Prints a digest of everything that the kernels compute over a few short games, one line for each rule set."""

import hashlib

import numpy as np
from support import MATCHES, VARIANTS, label, random_actions

import cross_env

RULE_SETS = [
    *({"variant": variant} for variant in VARIANTS if variant != "mexican_train"),
    {"variant": "mexican_train", "players": 3, "max_pip": 6, "hand_size": 5},
    {"variant": "chicken_foot", "players": 8, "max_pip": 18, "hand_size": 2, "draw": "none"},
    {"variant": "all_fives", "teams": True, "opening": "highest_double", "reserve": 2},
    {"variant": "all_fives", "teams": True, "spinner": False, "team_block": "lightest_hand", "draw": "none"},
    {"variant": "chicken_foot", "players": 2, "max_pip": 6, "hand_size": 7, "hub_sides": 6},
    {"variant": "mexican_train", "players": 2, "max_pip": 5, "hand_size": 7, "first_turn": "chain"},
    {"variant": "draw", "max_pip": 9, "hand_size": 2, "opening": "highest_tile", "winner_scores": "total"},
    {"variant": "block", "hand_size": 2, "opening": "highest_tile", "match": True, "next_leader": "winner"},
    {"variant": "all_fives", "teams": True, "bonus": "down", "match": True, "target": 15, "match_ends": "at_once"},
    {"variant": "chicken_foot", "max_pip": 4, "opening": "highest_double", "match": True, "opening_hands": "first",
     "target": 9},
    {"variant": "dominican", "hand_size": 3, "match": True, "target": 60},
    {"variant": "jamaican", "hand_size": 2, "match": True, "target": 2},
    {"variant": "fives_and_threes", "match": True, "target": 7},
    {"variant": "mexican_train", "players": 2, "max_pip": 4, "hand_size": 5, "after_double": "anywhere"},
    *MATCHES[:3],
]  # fmt: skip


def results(options):
    batch, rng = cross_env.BatchEnv(num_envs=2, seed=1, observation="history", **options), np.random.default_rng(0)
    step = batch.reset()
    for _ in range(25):
        yield from (*step, batch.state())
        step = batch.step(random_actions(step.action_mask, rng))
    yield from batch.set_state(batch.get_state())

    game = cross_env.Game(**batch.rules.of_hand(0).to_dict(), seed=2)
    agents = [cross_env.load_agent(name, seed=3) for name in ("heuristic", "greedy", "search:1", "random", "random")]
    while not game.over:
        yield repr(game.view().sample(seed=4).record()).encode()
        game.play(agents[len(game.history) % len(agents)].act(game.view()))
        if len(game.history) in (1, 2, 9):
            yield cross_env.View.from_moves(**game.view(0).to_dict()).observation()
    yield str(cross_env.View.from_moves(**game.view(0).to_dict())).encode()
    yield game._games.win_rewards(0)
    small = cross_env.Game("block", max_pip=3, hand_size=4, seed=len(game.history))._games
    yield small.solve(small.rows, 0, 1000)


if __name__ == "__main__":
    for options in RULE_SETS:
        print(label(options), hashlib.sha256(b"".join(map(bytes, results(options)))).hexdigest())
