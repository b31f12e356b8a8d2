"""Many games stepped at once, for training and for search."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from cross_env.agents.agent import UserPlayer, as_player
from cross_env.agents.player import Player, refuse_memory
from cross_env.engine import MAX_GAMES, NEXT_EPISODE, NEXT_HAND, NONE, GameArray
from cross_env.envs.options import step_options
from cross_env.envs.own_reward import Reward, own_rewards, step_for_reward
from cross_env.envs.room import check_room, checked_num_envs
from cross_env.envs.snapshots import restore_snapshot, take_snapshot
from cross_env.game.game import Game, View, check_turn
from cross_env.game.match import Match
from cross_env.rules.encodings import encoding_for, state_encoding
from cross_env.rules.variants import Rules, make_rules
from cross_env.search.belief import odds_ratios
from cross_env.util.arrays import Array, integer_array
from cross_env.util.checks import MAX_SEED, error_prefix, flag, one_of, quote, seed_or_random, whole_number
from cross_env.util.copies import Independent
from cross_env.util.seeds import derive_seeds

_GAMES_A_SHARE = 1024
_PLAYED_AT_ONCE = 4096  # by `play_out`, which bounds the memory that an agent takes


class Step(NamedTuple):
    """Where `done` is set, `rewards` are the finished episode's and the rest belongs to the new one."""

    observation: Array  # (B, size) float32, as the seat to move sees the game
    action_mask: Array  # (B, actions) int8
    seat: Array  # (B,) int64, the seat to move
    rewards: Array  # (B, players) float32
    done: Array  # (B,) bool


@lru_cache(maxsize=1)
def _thread_pool(_process: int) -> ThreadPoolExecutor:
    """One pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(max_workers=255, thread_name_prefix="cross_env")


class BatchEnv(Independent):
    """`num_envs` games in which the caller plays every seat.

    Args:
        reward: "win", "points", or a function from the outcome of n episodes to rewards (n, players).
        skip_forced: a turn with one legal move plays itself.
        autoreset: deal a finished game again at once. Otherwise it stays finished: `done` is set on that one
            step, its mask is all zero from then on, and its actions are ignored.
        copy: return fresh arrays. Otherwise each step overwrites the last one's.
        threads: how many threads share a step. Results do not depend on it.
    """

    def __init__(
        self,
        variant: str = "cross",
        num_envs: int = 1024,
        seed: int | None = None,
        *,
        players: int | None = None,
        observation: str = "belief",
        reward: Reward = "win",
        match: bool = False,
        skip_forced: bool = True,
        autoreset: bool = True,
        copy: bool = True,
        threads: int = 1,
        **house_rules: Any,
    ) -> None:
        self._rules = make_rules(variant, players, match=match, **house_rules)
        self._encoding = encoding_for(self._rules, observation)
        self._options = step_options(reward, skip_forced) | NEXT_EPISODE * flag("autoreset", autoreset)
        self._reward = reward
        self._seed = seed_or_random(seed)
        self._most_threads = whole_number("threads", threads, 1, 256)
        self._games: GameArray | None = None
        self._copies = flag("copy", copy)
        self._resize(checked_num_envs(num_envs, self._encoding))

    def _resize(self, size: int) -> None:
        self._size, self._threads = size, min(self._most_threads, size)
        pieces = 1 if self._threads == 1 else max(self._threads, size // _GAMES_A_SHARE)
        self._shares = [slice(*bounds) for bounds in pairwise(size * i // pieces for i in range(pieces + 1))]
        self._reused: Step | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_reused": None}

    @property
    def rules(self) -> Rules:
        """The rules of every game."""
        return self._rules

    @property
    def num_envs(self) -> int:
        """The number of games, B."""
        return self._size

    @property
    def num_actions(self) -> int:
        """The length of a row of `action_mask`."""
        return self._rules.num_actions

    @property
    def observation_size(self) -> int:
        """The length of a row of `observation`."""
        return self._encoding.size

    @property
    def observation_slices(self) -> dict[str, slice]:
        """Where each named field lies in a row of `observation`."""
        return dict(self._encoding.slices)

    def reset(
        self,
        seed: int | None = None,
        *,
        seeds: Sequence[int] | Array | None = None,
        games: Sequence[Game | Match] | None = None,
    ) -> Step:
        """Deal every game anew, or start from given positions.

        Args:
            seeds: row `i` is the deal of `Game(seed=seeds[i])`.
            games: row `i` goes on from a copy of `games[i]`, which has the batch's rules.
        """
        given = [name for name, value in {"seed": seed, "seeds": seeds, "games": games}.items() if value is not None]
        if len(given) > 1:
            raise ValueError(f"give {given[0]} or {given[1]}, not both")
        if games is not None:
            self._adopt(self._copies_of(games))
        else:
            starts = self._first_seeds(seed) if seeds is None else self._check_seeds(seeds)
            self._games = self._games or GameArray(self._rules, self._size)
            self._games.start(self._games.rows, starts)
        return self._advance(self._dealt(), np.full(self._size, NONE), self._options)

    def step(self, actions: Sequence[int] | Array) -> Step:
        """Make one move in each game. A wrong action raises ValueError with its row, and no game changes."""
        games = self._dealt()
        checked = integer_array(actions, self._size)
        wrong = self._share_out(lambda share: games.first_illegal(games.rows[share], checked[share]))
        if max(wrong) != NONE:
            games.check_actions(games.rows, checked)  # raises for the first such row
        if not callable(self._reward):
            return self._advance(games, checked, self._options)
        rewards, done = step_for_reward(games, games.rows, checked, self._options, self._reward)
        step = self.observe()
        step.rewards[:], step.done[:] = rewards, done
        return step

    def observe(self) -> Step:
        """The present step, with no move made. So its `rewards` are zero and no row is `done`."""
        return self._advance(self._dealt(), np.full(self._size, NONE), 0)

    def state(self) -> Array:
        """(B, size): everything, hidden tiles too, from the side of each seat to move."""
        games = self._dealt()
        return games.observe(state_encoding(self._rules), games.rows)[0]

    def game(self, row: int) -> Game:
        """An independent copy of a row's present hand."""
        return Game._of(self._dealt().take([whole_number("row", row, 0, self._size - 1)]))

    def ask(self, agent: Any) -> Array:
        """(B,) int64: the agent's action in every row, from what the mover can see. A finished game gets 0.

        A name or path is loaded once, and seeded with the `seed` that the batch was made with.
        """
        games, player = self._dealt(), self._player(agent)
        player.check(self._rules)
        rows, actions = games.unfinished(), np.zeros(self._size, np.int64)
        actions[rows] = player.choose(games, rows)
        return actions

    def take(self, rows: Sequence[int] | Array) -> Self:
        """A new batch of copies of the listed rows, which may repeat. It does not reset itself."""
        games, listed = self._dealt(), np.asarray(rows)
        if listed.ndim != 1 or listed.dtype.kind not in "iu" or not len(listed):
            raise ValueError(f"rows must be a list of one or more row numbers, not {quote(rows)}")
        check_room(len(listed), self._encoding, "take fewer rows")
        for row in (listed.min(), listed.max()):
            whole_number("a row", int(row), 0, self._size - 1)
        return self._holding(games.take(listed.astype(np.int64)), self._seed)

    def sample(self, count: int, seed: int | None = None, *, belief: Any = None) -> Self:
        """A new batch with, for each row in turn, `count` deals that fit its mover's view. It does not reset itself.

        Args:
            belief: an agent or a torch module, by whose belief the hidden tiles are dealt. By default they are counted.
        """
        games, seed = self._dealt(), seed_or_random(seed)
        count = whole_number("count", count, 1, MAX_GAMES)
        check_room(self._size * count, self._encoding, "lower count, or sample fewer rows at a time")
        views = games.seen_by(games.rows, games.turn)
        believed = None if belief is None else self._reader(belief).belief(views, views.turn)
        tile_odds = None if believed is None else odds_ratios(views, views.turn, believed)
        return self._holding(views.sample(views.turn, seed, count, tile_odds), seed)

    def play_out(self, agent: Any) -> Array:
        """Play every row to its end, the agent in all seats. Returns all rewards, (B, players), earlier ones too."""
        games, player = self._dealt(), self._player(agent)
        refuse_memory(player, "play_out goes on from mid-hand")
        player.check(self._rules)
        try:
            for start in range(0, self._size, _PLAYED_AT_ONCE):
                rows = games.rows[start : start + _PLAYED_AT_ONCE]
                while len(rows := rows[games.over[rows] == 0]):
                    games.step_unchecked(rows, player.choose(games, rows), self._options & ~NEXT_EPISODE)
            if callable(self._reward):
                return own_rewards(self._reward, games, games.rows)
            return games.episode_rewards(self._options)
        finally:
            if self._options & NEXT_EPISODE:
                games.start(np.flatnonzero(games.over), None, self._options)

    @classmethod
    def from_views(cls, views: Sequence[View], seed: int | None = None, **options: Any) -> Self:
        """A batch with one deal that fits each view, whose seat is to move. It does not reset itself.

        Args:
            options: `observation`, `reward`, `skip_forced`, `copy` and `threads`. The rules are the views'.
        """
        if not isinstance(views, Sequence) or not views:
            raise ValueError(f"views must be a list of one or more views, not {quote(views)}")
        for name in options:
            one_of("an option of from_views", name, ("observation", "reward", "skip_forced", "copy", "threads"))
        for row, view in enumerate(views):
            with error_prefix(f"row {row}"):
                check_turn(view)
                if view.rules != views[0].rules:
                    raise ValueError(f"the view is of {view.rules}, not of {views[0].rules}")
        batch = cls(num_envs=len(views), seed=seed, autoreset=False, **views[0].rules.to_dict(), **options)
        seen = GameArray(batch.rules, len(views))
        for row, view in enumerate(views):
            seen.put(row, view._games)
        batch._games = seen.sample(seen.turn, batch._seed, 1)
        return batch

    def _holding(self, games: GameArray, seed: int) -> Self:
        """A batch of these games, with this one's settings."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _games=games, _seed=seed, _options=self._options & ~NEXT_EPISODE)
        other._resize(len(games))
        return other

    def _reader(self, agent: object) -> Player:
        player = self._player(agent)
        if isinstance(player, UserPlayer) or player.remembers:
            raise ValueError(f"belief takes a name, a path, a loaded agent or a torch module; {player.name} is none")
        player.check(self._rules)
        return player

    def _player(self, agent: object) -> Player:
        return as_player(agent)

    def get_state(self) -> dict[str, Array]:
        """Plain integer arrays from which `set_state` goes on exactly, later deals included."""
        return take_snapshot(self._dealt())

    def set_state(self, state: Mapping[str, Array]) -> Step:
        """Return to a saved position, and show it."""
        self._adopt(restore_snapshot(state, self._rules, self._size))
        return self.observe()

    def _dealt(self) -> GameArray:
        if self._games is None:
            raise RuntimeError("call reset() before using the environment")
        return self._games

    def _adopt(self, games: GameArray) -> None:
        if self._options & NEXT_EPISODE and games.over.any():
            raise ValueError(f"row {games.over.argmax()}: a finished game needs autoreset=False")
        self._games = games

    def _first_seeds(self, seed: int | None) -> Array:
        """Each row's seed for a reset with `seed`, or without one."""
        if seed is None and self._games is not None:
            return self._games.next_seed
        return derive_seeds("deals", self._seed if seed is None else seed_or_random(seed), self._size)

    def _copies_of(self, positions: object) -> GameArray:
        if not isinstance(positions, Sequence) or len(positions) != self._size:
            raise ValueError(f"games must be a list of {self._size} games, one for each row")
        games = GameArray(self._rules, self._size)
        for row, position in enumerate(positions):
            if not isinstance(position, Game | Match):
                advice = "; view.sample() gives a game" if isinstance(position, View) else ""
                raise ValueError(f"row {row}: {quote(position)} is not a Game or a Match{advice}")
            if position.rules != self._rules:
                raise ValueError(f"row {row}: the game is of {position.rules}, not of {self._rules}")
            games.put(row, (position.game if isinstance(position, Match) else position)._games)
        if not self._rules.match:  # or else copies of one position would go on to the same deals
            games.reseed(games.rows, self._first_seeds(None))
        # One hand at a time: a run of forced moves is taken back if it ends the episode, but a new deal cannot be.
        games.reach_first_choice(games.rows, self._options & ~(NEXT_HAND | NEXT_EPISODE))
        games.deal_next_hand(np.flatnonzero(games.over != games.episode_over))
        return games

    def _check_seeds(self, seeds: Any) -> Array:
        if not isinstance(seeds, Sequence | np.ndarray) or np.shape(seeds) != (self._size,):
            raise ValueError(f"seeds must be a list of {self._size} whole numbers, one for each game")
        checked = [whole_number(f"row {row}: the seed", seed, 0, MAX_SEED) for row, seed in enumerate(seeds)]
        return np.array(checked, np.uint64)

    def _new_step(self) -> Step:
        return Step(
            np.empty((self._size, self._encoding.size), np.float32),
            np.empty((self._size, self._rules.num_actions), np.int8),
            np.empty(self._size, np.int64),
            np.empty((self._size, self._rules.players), np.float32),
            np.empty(self._size, np.bool_),
        )

    def _advance(self, games: GameArray, actions: Array, options: int) -> Step:
        if self._copies:
            step = self._new_step()
        else:
            self._reused = self._reused or self._new_step()
            # Views, which cannot be resized, and whose shape, type and flags are the caller's own to change.
            step = Step._make(part.view() for part in self._reused)

        def advance(share: slice) -> None:
            games.step_into(self._encoding, games.rows[share], actions[share], options, *(part[share] for part in step))

        self._share_out(advance)
        return step

    def _share_out(self, work: Callable[[slice], Any]) -> list[Any]:
        """The results, in no order. Each thread takes the next share when it is free, so a slow core does fewer."""
        pending = iter(self._shares)

        def take_shares() -> list[Any]:
            return [work(share) for share in pending]

        if self._threads == 1:
            return take_shares()
        others = [_thread_pool(os.getpid()).submit(take_shares) for _ in range(self._threads - 1)]
        try:
            results = take_shares()
        finally:
            wait(others)
        return results + [result for other in others for result in other.result()]
