"""Games in which the caller holds one seat and agents play the rest: the core of every single-seat environment."""

from collections.abc import Sequence

import numpy as np

from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.envs.options import forfeit_rewards, illegal_places
from cross_env.envs.own_reward import Reward, step_for_reward
from cross_env.envs.room import checked_num_envs
from cross_env.game.game import View
from cross_env.rules.encodings import Encoding
from cross_env.rules.notation import read_move
from cross_env.rules.replies import read_reply
from cross_env.util.arrays import Array, integer_array
from cross_env.util.checks import error_prefix, seed_or_random
from cross_env.util.copies import Independent
from cross_env.util.seeds import derive_seeds, draw_seed, generator


class SeatedGames(Independent):
    """`size` games. For each episode, chance picks the learner's seat and one agent of the pool for the others.

    If there are partners, it also picks one of those for the seat opposite.

    An episode can end before the learner has a move to make. It is then *held*: it shows its last position, with
    `pass` as the one legal action, and pays its reward on that step.
    """

    def __init__(self, encoding: Encoding, size: int, options: int, forfeits: bool, reward: Reward) -> None:
        self.encoding, self.rules, self.size = encoding, encoding.rules, checked_num_envs(size, encoding)
        self._options, self._forfeits, self._reward = options, forfeits, reward
        self._pass = self.rules.num_actions - 1
        self._random = np.random.default_rng()
        self._games: GameArray | None = None
        self._playable = False  # false before the first deal, and after an opponent or a reward has failed in mid-turn

        self._agents: dict[int, Player] = {}  # the pool, and former members that are still in a game
        self._pool = range(0)  # keys of `_agents`
        self._opponents = np.full(size, -1)  # likewise
        self._partner_pool, self._partners = range(0), np.full(size, -1)  # keys below 0

        self.seats = np.zeros(size, np.int64)
        self._rewards = np.zeros(size, np.float32)
        self._ended = np.zeros(size, np.bool_)
        self._held = np.zeros(size, np.bool_)

    @property
    def games(self) -> GameArray:
        if self._games is None or not self._playable:
            raise RuntimeError("call reset() before using the environment")
        return self._games

    @property
    def finished(self) -> Array:
        """(size,) bool: the episodes that have paid their reward. They ignore their actions until they restart."""
        return self._ended & ~self._held

    def set_pool(self, agents: Sequence[Player]) -> None:
        """The opponents of episodes that start from now on."""
        self._pool = range(self._pool.stop, self._pool.stop + len(agents))
        self._agents = {key: agent for key, agent in self._agents.items() if key < 0 or key in self._opponents}
        self._agents.update(zip(self._pool, map(self._forked, agents), strict=True))

    def set_partners(self, agents: Sequence[Player]) -> None:
        """Once, before the first deal."""
        self._partner_pool = range(-len(agents), 0)
        self._agents.update(zip(self._partner_pool, map(self._forked, agents), strict=True))

    def _forked(self, agent: Player) -> Player:
        return agent.fork(draw_seed(self._random)) if agent.thread_safe else agent

    def reset(self, seed: int | None, deal: object = None, seat: int | None = None) -> None:
        """Deal every game anew, from `seed` or else from where each stands. A lone game is `Game(seed=seed)`."""
        if seed is None and self._games is not None:
            starts = self._games.next_seed
        else:
            seed = seed_or_random(seed)
            starts = derive_seeds("deals", seed, self.size) if self.size > 1 else np.array([seed], np.uint64)
        games = GameArray(self.rules, self.size)
        games.start(games.rows, starts)
        if deal is not None:
            games.set_deal(0, deal)
        games.reach_first_choice(games.rows, self._options)

        if seed is not None:
            self._random = generator("seats", seed)
            self._agents = {key: self._forked(self._agents[key]) for key in (*self._pool, *self._partner_pool)}
        self._games = games
        self._begin(games, games.rows, seat)

    def restart(self, rows: Array) -> None:
        """Begin the next episode in each listed game."""
        self.games.start(rows, None, self._options)
        self._begin(self.games, rows, None)

    def _begin(self, games: GameArray, rows: Array, seat: int | None) -> None:
        seats, members = self._random.random((2, len(rows)))
        self.seats[rows] = seats * self.rules.players if seat is None else seat
        self._opponents[rows] = self._pool.start + (members * len(self._pool)).astype(np.int64)
        if self._partner_pool:
            self._partners[rows] = self._random.choice(self._partner_pool, len(rows))
        self._rewards[rows], self._ended[rows] = 0, False
        self._let_opponents_play(games, rows)
        self._held[rows] = self._ended[rows]

    def observe(self, rows: Array) -> tuple[Array, Array]:
        """The learner's observations and masks. The mask is all zero once an episode has paid its reward."""
        observations, masks = self.games.observe(self.encoding, rows, self.seats[rows])
        if (ended := self._ended[rows]).any():
            masks[ended] = 0
            masks[self._held[rows], self._pass] = 1
        return observations, masks

    def step(self, actions: object) -> tuple[Array, Array]:
        """One move by the learner in each game, and the replies. Returns its rewards, and which episodes ended."""
        games, playing = self.games, ~self.finished
        actions = integer_array(actions, self.size)
        for row in self._illegal_rows(actions):
            if playing[row]:
                self._forfeit_or_refuse(row, int(actions[row]))
        self._held[:] = self._playable = False
        rows = np.flatnonzero(~self._ended)
        self._play(games, rows, actions[rows])
        self._let_opponents_play(games, rows)
        return np.where(playing, self._rewards, 0), self._ended & playing

    def read_move(self, row: int, move: object) -> int:
        """The learner's legal action that a name or id stands for, or a ValueError that lists the legal moves."""
        legal = [self._pass] if self._held[row] else self.games.legal(row)
        return read_move(self.rules, int(self.seats[row]), legal, move)

    def read_reply(self, row: int, reply: object) -> int:
        """The same for a reply. The prompt of a held episode asks for nothing, so any reply to it will do."""
        if self._ended[row]:
            return self._pass
        return read_reply(self.rules, int(self.seats[row]), self.games.legal(row), reply)

    def prompts(self, rows: Array) -> tuple[str, ...]:
        return tuple(View(self.games, row, int(self.seats[row])).prompt(reward=self._reward) for row in rows.tolist())

    def _illegal_rows(self, actions: Array) -> list[int]:
        held = np.flatnonzero(self._held & (actions != self._pass)).tolist()
        return sorted(held + illegal_places(self.games, self.games.rows, actions))

    def _forfeit_or_refuse(self, row: int, action: int) -> None:
        if self._forfeits:
            seat = int(self.seats[row])
            self._rewards[row], self._ended[row] = forfeit_rewards(self.rules, seat, self._options)[seat], True
            return
        with error_prefix(f"row {row}"):
            self.read_move(row, action)

    def _play(self, games: GameArray, rows: Array, actions: Array) -> None:
        rewards, done = step_for_reward(games, rows, actions, self._options, self._reward)
        if done.any():
            ended = rows[done]
            self._rewards[ended], self._ended[ended] = rewards[done, self.seats[ended]], True

    def _let_opponents_play(self, games: GameArray, rows: Array) -> None:
        self._playable = False
        while len(rows := rows[(games.turn[rows] != self.seats[rows]) & ~self._ended[rows]]):
            opponents, actions = self._opponents[rows], np.empty(len(rows), np.int64)
            if self._partner_pool:
                opposite = (games.turn[rows] - self.seats[rows]) % self.rules.sides == 0
                opponents[opposite] = self._partners[rows[opposite]]
            for key, agent in self._agents.items():
                theirs = opponents == key
                actions[theirs] = agent.choose(games, rows[theirs])
            self._play(games, rows, actions)
        self._playable = True
