"""What is timed. Each workload is set up once, and returns a function that plays for a while and counts its steps.

On every side a step includes the observation, the mask, the choice of a random legal move, and dealing again.
"""

import itertools
import random
import time
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from measuring import rates

import cross_env
from cross_env.rules.variants import VARIANTS

Workload = Callable[[], int]


def aec_loop(env: Any) -> Workload:
    """PettingZoo's standard loop. The closing steps of finished agents take time, but are not counted."""
    env.reset(seed=0)

    def play() -> int:
        steps = 0
        for _ in range(20):
            env.reset()
            for _ in env.agent_iter():
                seen, _, terminated, truncated, _ = env.last()
                if terminated or truncated:
                    env.step(None)
                else:
                    legal = seen["action_mask"].nonzero()[0]
                    env.step(legal[int(random.random() * len(legal))])
                    steps += 1
        return steps

    return play


def our_aec() -> Workload:
    return aec_loop(cross_env.env())


def tic_tac_toe() -> Workload:
    from pettingzoo.classic.tictactoe import tictactoe

    return aec_loop(tictactoe.env())


@numba.njit(nogil=True)
def random_legal(masks: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Compiled, as Pgx's choice of move is: in numpy it would cost more than the step."""
    actions, legal = np.empty(len(masks), np.int64), np.empty(masks.shape[1] + 1, np.int64)
    for row in range(len(masks)):
        count = np.uint64(0)
        for action in range(masks.shape[1]):
            legal[count] = action
            count += np.uint64(masks[row, action])
        actions[row] = legal[int(chance[row] * count)]
    return actions


def our_batch(variant: str = "cross", games: int = 1024, threads: int = 1) -> Workload:
    """Forced moves play themselves, and are not counted as steps."""
    env, chance = cross_env.BatchEnv(variant, num_envs=games, seed=0, threads=threads), np.random.default_rng(0)
    latest = env.reset()

    def play() -> int:
        nonlocal latest
        for _ in range(4):
            latest = env.step(random_legal(latest.action_mask, chance.random(games)))
        return 4 * games

    return play


def open_spiel_dominoes(direct: bool = False) -> Workload:
    """Through `state.observation_tensor()`, as OpenSpiel's RL environment does, or `direct` from a reused observer."""
    import pyspiel
    from open_spiel.python.games import block_dominoes  # noqa: F401 (registers the game)
    from open_spiel.python.observation import make_observation

    game = pyspiel.load_game("python_block_dominoes")
    observer, actions = make_observation(game), range(game.num_distinct_actions())

    def play() -> int:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(random.choice(state.chance_outcomes())[0])
                continue
            if direct:
                observer.set_from(state, state.current_player())
                observer.tensor.copy()
            else:
                state.observation_tensor()
            state.apply_action(random.choice(list(itertools.compress(actions, state.legal_actions_mask()))))
            steps += 1
        return steps

    return play


def open_spiel_direct() -> Workload:
    return open_spiel_dominoes(direct=True)


def pgx_leduc(games: int = 1024) -> Workload:
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make("leduc_holdem")
    step = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def advance(state: Any, key: Any) -> tuple[Any, Any]:
        key, for_moves, for_deals = jax.random.split(key, 3)
        return step(state, act_randomly(for_moves, state.legal_action_mask), jax.random.split(for_deals, games)), key

    key = jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, games))

    def play() -> int:
        nonlocal state, key
        for _ in range(4):
            state, key = advance(state, key)
        state.observation.block_until_ready()
        return 4 * games

    return play


def beside_peers() -> dict[str, list[float]]:
    return rates(
        {
            make.__name__: make()
            for make in (our_aec, tic_tac_toe, open_spiel_dominoes, open_spiel_direct, our_batch, pgx_leduc)
        }
    )


def every_game() -> dict[str, list[float]]:
    return rates({variant: our_batch(variant) for variant in VARIANTS}, seconds=0.3)


def agent_moves(name: str) -> Workload:
    """An agent in both seats of Cross, one game at a time. Only moves that are a choice are counted."""
    agent, seeds = cross_env.load_agent(name, seed=0), itertools.count()

    def play() -> int:
        game, choices = cross_env.Game(seed=next(seeds)), 0
        while moves := game.legal_moves():
            choices += len(moves) > 1
            game.play(agent.act(game.view()) if len(moves) > 1 else moves[0])
        return choices

    return play


def every_agent() -> dict[str, list[float]]:
    return rates({name: agent_moves(name) for name in ("expert-v2", "expert", "search:1000", "master:16", "master")})


def master_at_the_largest_table() -> list[float]:
    """The seconds of each choice that two seats have in one hand of All Fives, in which it searches them all."""
    game, seconds = cross_env.Game("all_fives", players=8, max_pip=18, hand_size=12, seed=0), []
    master, expert = cross_env.load_agent("master", seed=0), cross_env.load_agent("expert")
    while moves := game.legal_moves():
        if len(moves) > 1 and game.turn % 4 == 0:
            start = time.perf_counter()
            game.play(master.act(game.view()))
            seconds.append(time.perf_counter() - start)
        else:
            game.play(expert.act(game.view()))
    return seconds[1:]  # the first may compile


def rebuilding(moves: int, **rules: Any) -> Workload:
    """`View.from_moves` on random hands that are `moves` old."""
    positions, chance = [], random.Random(0)
    for seed in itertools.count():
        game = cross_env.Game(seed=seed, **rules)
        while not game.over and len(game.history) < moves:
            game.play(chance.choice(game.legal_moves()))
        positions += [] if game.over else [game.view().to_dict()]
        if len(positions) == 20:
            break
    return lambda: len([cross_env.View.from_moves(**position) for position in positions])


def every_history() -> dict[str, list[float]]:
    lengths = [("cross", 12), ("cross", 24), ("mexican_train", 25), ("mexican_train", 50), ("mexican_train", 100)]
    return rates({f"`{name}`, {moves} moves": rebuilding(moves, variant=name) for name, moves in lengths}, seconds=0.3)


def with_threads() -> dict[str, list[float]]:
    return rates({str(threads): our_batch(games=16_384, threads=threads) for threads in (1, 2)})
