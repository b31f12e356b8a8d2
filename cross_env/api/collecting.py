"""Writing down an agent's choices, for other agents to learn from."""

from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from cross_env.agents.demonstrations import MAX_BYTES, Choices, Demonstrations
from cross_env.agents.player import Player, one_hot
from cross_env.api.evaluating import at_temperature, load_agents
from cross_env.api.loading import AgentLike
from cross_env.engine import GameArray
from cross_env.envs.options import REWARDS, step_options
from cross_env.evaluation.matches import MAX_HANDS, episodes, games_at_once
from cross_env.learn.models.sharing import shareable_name
from cross_env.rules.encodings import Encoding, encoding_for
from cross_env.search import Master
from cross_env.util.arrays import Array
from cross_env.util.capacity import check_memory
from cross_env.util.checks import one_of, whole_number
from cross_env.util.files import PathLike
from cross_env.util.outputs import DEMONSTRATIONS, Output
from cross_env.util.seeds import derive_seeds
from cross_env.util.threads import in_order, progress_bar, stop_if_abandoned, thread_count

_PIECE_BYTES = 250_000_000  # roughly, of the choices that one thread makes between two checks of the file's size


def collect(
    agent: AgentLike,
    out: PathLike,
    hands: int = 10_000,
    seed: int | None = 0,
    *,
    observation: str = "belief",
    reward: str = "win",
    temperature: float | None = None,
    threads: int | None = None,
    progress: bool = False,
    trust: bool = False,
    **rules: Any,
) -> Path:
    """Let `agent` play every seat, and write its choices to a file that `numpy.load` and `train(imitate=...)` read.

    Args:
        hands: with `match=True` it counts matches. None of them is dealt as `evaluate` deals for the same seed.
        observation, reward: the encoding and the kind of reward to write down. They do not change the play.
        temperature: above 0, the agent, which must be a network, samples its moves instead of playing the best.
        trust: run the code that the agent's file names.
    """
    output, reward = Output(out, DEMONSTRATIONS), one_of("reward", reward, REWARDS)
    hands = whole_number("hands", hands, 1, MAX_HANDS)
    (name,), (player,), game, seed = load_agents([agent], rules, seed, trust)
    player, encoding = at_temperature(player, temperature), encoding_for(game, observation)
    hand_bytes = 2 * game.tiles * (4 * encoding.size + 5 * game.num_actions)  # at two choices for each tile
    at_once = max(min(games_at_once(player), _PIECE_BYTES // hand_bytes) // game.hands_an_episode, 1)

    def play(first: int) -> Choices:
        deals = derive_seeds("demonstrations", seed, min(at_once, hands - first), first)
        choices = _self_play(player.fork(int(deals[0])), encoding, deals, step_options(reward, skip_forced=True))
        return choices._replace(hand=choices.hand + first)

    pieces, size, firsts = [], 0, range(0, hands, at_once)
    with (
        closing(in_order(play, firsts, thread_count(threads, player.thread_safe))) as played,
        progress_bar(progress, "collecting", hands, episodes(game)) as bar,
    ):
        for first, piece in zip(firsts, played, strict=True):
            pieces.append(piece)
            size, done = size + sum(column.nbytes for column in piece), min(first + at_once, hands)
            if hands > (fitting := int(0.99 * MAX_BYTES * done / max(size, 1))):  # the rest is for the headers
                raise ValueError(f"about {fitting:,} {episodes(game)} fill a file's limit of {MAX_BYTES:,} bytes")
            check_memory(2 * size * hands / done - size, f"{hands:,} {episodes(game)}", "collect fewer")
            bar.update(done - first)
    about = {"agent": shareable_name(name), "versions": dict(player.versions), "temperature": player.temperature}
    about |= {"hands": hands, "seed": seed, "reward": reward}
    return output.write(Demonstrations(Choices.join(pieces), encoding, about).to_bytes())


def _choose_with_policy(player: Player, games: GameArray, rows: Array) -> tuple[Array, Array]:
    if isinstance(player, Master):  # one search gives both
        return player.choose_with_policy(games, rows)
    actions = player.choose(games, rows)
    return actions, player.policy(games, rows) if player.states_policy else one_hot(actions, games.rules.num_actions)


def _self_play(player: Player, encoding: Encoding, deals: Array, options: int) -> Choices:
    games, turns = GameArray(encoding.rules, len(deals)), []
    games.start(games.rows, deals, options)
    returns = np.zeros((len(games), games.rules.players))
    while len(rows := games.unfinished()):
        stop_if_abandoned()
        actions, policy = _choose_with_policy(player, games, rows)
        turn = Choices(*games.observe(encoding, rows), actions, policy, games.turn[rows], rows, np.zeros(len(rows)))
        turns.append(turn.typed())
        returns[rows] += games.step_unchecked(rows, actions, options)[0]
    played = Choices.join(turns)
    played.reward[:] = returns[played.hand, played.seat]
    in_order_of_play = np.argsort(played.hand, kind="stable")
    return played.take(in_order_of_play[played.action_mask.sum(axis=1)[in_order_of_play] > 1])
