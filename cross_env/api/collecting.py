"""Writing down the choices of an agent or of people, for other agents to learn from."""

import warnings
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
from cross_env.evaluation.matches import MAX_HANDS, episodes
from cross_env.game.game import Game
from cross_env.game.match import Match
from cross_env.game.record_sets import Records, load_records
from cross_env.game.records import replay_positions
from cross_env.learn.models.sharing import shareable_name
from cross_env.rules.encodings import Encoding, encoding_for
from cross_env.rules.variants import Rules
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
    agent: AgentLike | None = None,
    out: PathLike | None = None,
    hands: int | None = None,
    seed: int | None = 0,
    *,
    records: Records | None = None,
    seat: int | None = None,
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
        hands: 10,000 by default, or as many matches. None of them is dealt as `evaluate` deals for the same seed.
        records: in the place of an agent, a folder or a list of records, whose choices are written.
        seat: with `records`, only this seat's choices.
        observation, reward: the encoding and the kind of reward to write down. They do not change the play.
        temperature: above 0, the agent, which must be a network, samples its moves instead of playing the best.
        trust: run the code that the agent's file names.
    """
    if out is None or (agent is None) == (records is None):
        raise ValueError("collect needs out, and either an agent or records")
    output, reward = Output(out, DEMONSTRATIONS), one_of("reward", reward, REWARDS)
    unused = {"seat": seat} if records is None else {"hands": hands, "temperature": temperature, **rules}
    for keyword in (keyword for keyword, value in unused.items() if value is not None):
        raise ValueError(f"{keyword} would do nothing with {'an agent' if records is None else 'records'}")
    if records is not None:
        return output.write(_from_records(records, seat, observation, reward).to_bytes())
    assert agent is not None
    hands = whole_number("hands", 10_000 if hands is None else hands, 1, MAX_HANDS)
    (name,), (player,), game, seed = load_agents([agent], rules, seed, trust)
    player, encoding = at_temperature(player, temperature), encoding_for(game, observation)
    hand_bytes = 2 * game.tiles * (4 * encoding.size + 5 * game.num_actions)  # at two choices for each tile
    at_once = max(min(player.games_at_once, _PIECE_BYTES // hand_bytes) // game.hands_an_episode, 1)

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
            _check_room(size, done, hands, game)
            bar.update(done - first)
    about = {"agent": shareable_name(name), "versions": dict(player.versions), "temperature": player.temperature}
    about |= {"hands": hands, "seed": seed, "reward": reward}
    return output.write(Demonstrations(Choices.join(pieces), encoding, about).to_bytes())


def _check_room(size: int, done: int, hands: int, rules: Rules) -> None:
    """For all `hands`, if those that are `done` take `size` bytes."""
    if hands > (fitting := int(0.99 * MAX_BYTES * done / max(size, 1))):  # the rest is for the headers
        raise ValueError(f"about {fitting:,} {episodes(rules)} fill a file's limit of {MAX_BYTES:,} bytes")
    check_memory(2 * size * hands / done - size, f"{hands:,} {episodes(rules)}", "collect fewer")


def _from_records(records: Records, seat: int | None, observation: str, reward: str) -> Demonstrations:
    given = [*load_records(records).values()]
    rules, finished = given[0].rules, [played for played in given if played.over and _ends_episode(played)]
    seats = range(rules.players) if seat is None else [whole_number("seat", seat, 0, rules.players - 1)]
    encoding, pieces, size = encoding_for(rules, observation), list[Choices](), 0
    for number, played in enumerate(finished):
        piece = _recorded_choices(played, encoding, step_options(reward, skip_forced=False), number)
        pieces.append(piece.take(np.isin(piece.seat, seats) & (piece.action_mask.sum(axis=1) > 1)))
        size += sum(column.nbytes for column in pieces[-1])
        _check_room(size, number + 1, len(finished), rules)
    if not size:
        raise ValueError(f"the records hold no choice that was made in finished {episodes(rules)}")
    if left_out := len(given) - len(finished):
        warnings.warn(f"{left_out:,} of the records are left out: unfinished, they have no reward", stacklevel=3)
    about = {"agent": "records", "hands": len(finished), "reward": reward}
    return Demonstrations(Choices.join(pieces), encoding, about)


def _ends_episode(played: Game | Match) -> bool:
    """A hand that was taken from a match may not."""
    return isinstance(played, Match) or bool(played._games.episode_over[0])


def _recorded_choices(played: Game | Match, encoding: Encoding, options: int, number: int) -> Choices:
    turns = []
    for positions in replay_positions(played):
        for position, made in zip(positions[:-1], positions[-1].history, strict=True):
            games, action = position._games, np.array([position.action_id(made.move)])
            policy = one_hot(action, games.rules.num_actions)
            turn = Choices(*games.observe(encoding, games.rows), action, policy, games.turn, games.rows, np.zeros(1))
            turns.append(turn.typed())
    choices = Choices.join(turns)
    choices.hand[:], choices.reward[:] = number, games.step_unchecked(games.rows, action, options)[0][0, choices.seat]
    return choices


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
