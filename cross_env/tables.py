"""Games in the engine's memory: the one door to compiled code, for a single game and a batch alike.

Callers inside the package pass valid `rows` (int64) and seats. Actions and deals are checked here.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from cross_env.checks import quote
from cross_env.deals import read_deal
from cross_env.encodings import Encoding
from cross_env.engine import sampling, stepping
from cross_env.engine.observation import LAYOUT
from cross_env.engine.prefetch import new_states
from cross_env.engine.state import MOVE, NONE, RULES, STATE, WORDS, Array
from cross_env.engine.stepping import NEXT_EPISODE, NEXT_HAND, POINTS_REWARD, SKIP_FORCED
from cross_env.notation import read_move
from cross_env.variants import Rules

__all__ = ["NEXT_EPISODE", "NEXT_HAND", "NONE", "POINTS_REWARD", "SKIP_FORCED", "Array", "Tables", "streams"]

MAX_GAMES = 2**24

# Each use of a seed gets its own numbers, so that an agent seeded like its game learns nothing of the deal.
_PURPOSES = ("deals", "agent", "sample", "evaluation", "training", "seats", "analysis")


def streams(purpose: str, seed: int, count: int) -> Array:
    """`count` independent 64-bit seeds. The first ones do not depend on `count`."""
    sequence = np.random.SeedSequence(seed, spawn_key=(_PURPOSES.index(purpose),))
    return sequence.generate_state(count, np.uint64)


@lru_cache(maxsize=256)
def _rule_fields(rules: Rules) -> Array:
    fields = np.zeros(1, RULES)
    for name in RULES.names or ():
        value = getattr(rules, name)
        fields[name] = WORDS[name].index(value) if name in WORDS else NONE if value is None else value
    return fields


@lru_cache(maxsize=256)
def layout_fields(encoding: Encoding) -> Array:
    fields = np.full(1, NONE, LAYOUT)
    for name, place in encoding.slices.items():
        fields[name] = place.start
    return fields


_STATE_BYTES, _MOVE_BYTES = np.dtype((np.void, STATE.itemsize)), np.dtype((np.void, MOVE.itemsize))


class Tables:
    """`size` games under the same rules. They hold no hand until one is dealt."""

    def __init__(self, rules: Rules, size: int = 1) -> None:
        self._hold(rules, new_states(size), np.zeros((size, rules.max_moves), MOVE))

    def _hold(self, rules: Rules, states: Array, logs: Array) -> None:
        # Numba is quick to recognise only the very dtype objects that it has met before.
        self.rules, self.states, self.logs = rules, states.view(STATE), logs.view(MOVE)
        self.fields = _rule_fields(rules)
        self.rows = np.arange(len(states))

    def __getstate__(self) -> tuple[Rules, Array, Array]:
        return self.rules, self.states.view(_STATE_BYTES), self.logs.view(_MOVE_BYTES)

    def __setstate__(self, state: tuple[Rules, Array, Array]) -> None:
        self._hold(*state)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Array | list[int]) -> "Tables":
        """Copies of the listed games."""
        rules, states, logs = self.__getstate__()  # as plain bytes, which numpy copies much faster
        taken = Tables.__new__(Tables)
        taken._hold(rules, states.take(rows), logs.take(rows, axis=0))
        return taken

    def seats(self, rows: Array) -> Array:
        """The mover in each listed game."""
        return self.states["turn"][rows]

    def unfinished(self) -> Array:
        """The rows whose hand is still being played."""
        return np.flatnonzero(self.states["over"] == 0)

    def legal(self, row: int) -> list[int]:
        return self.states["legal"][row, : self.states["legal_count"][row]].tolist()

    def start(self, rows: Array, seeds: Array | int | None = None, options: int = 0) -> None:
        """Begin a new episode in each listed game, from `seeds` or else from where its stream stands."""
        if seeds is not None:
            self.states["stream"][rows, 0] = seeds
        self.states["over"][rows] = 0
        stepping.deal(self.fields, self.states, rows, False)
        self.reach_first_choice(rows, options)

    def deal_next_hand(self, rows: Array) -> None:
        stepping.deal(self.fields, self.states, rows, False)

    def deal_again(self, rows: Array) -> None:
        """Deal from each stream, keeping the hand's number, the totals and, after the first hand, the leader."""
        stepping.deal(self.fields, self.states, rows, True)

    def stack(self, row: int, deal: object) -> None:
        """Replace the tiles of a game's present hand by a set deal. The game is spoilt if that fails."""
        hub = self.rules.hub
        if hub is not None and self.rules.match and self.rules.target is None:
            hub -= int(self.states["hand_number"][row])
        stock, leader = read_deal(self.rules, deal, hub)
        self.states["stock"][row, : len(stock)] = stock
        self.states["leader"][row] = leader
        if not stepping.deal_as_stacked(self.fields, self.states, row):
            raise ValueError("no hand in the deal holds a double, which opening=highest_double needs")

    def reach_first_choice(self, rows: Array, options: int) -> None:
        if options & SKIP_FORCED:
            self.step_unchecked(rows, np.full(len(rows), NONE), options)

    def check_actions(self, rows: Array, actions: object) -> Array:
        """One action for each listed game, as int64; legal, unless that game is over."""
        checked = integer_array(actions, len(rows))
        wrong = stepping.first_illegal(self.states, rows, checked)
        if wrong != NONE:
            row = int(rows[wrong])
            try:
                read_move(self.rules, int(self.states["turn"][row]), self.legal(row), int(checked[wrong]))
            except ValueError as error:
                raise ValueError(f"row {row}: {error}") from None
        return checked

    def step(self, rows: Array, actions: object, options: int = 0) -> tuple[Array, Array]:
        """Make a move in each listed game, or raise and change none. Returns rewards (n, players) and done."""
        return self.step_unchecked(rows, self.check_actions(rows, actions), options)

    def step_unchecked(self, rows: Array, actions: Array, options: int = 0) -> tuple[Array, Array]:
        rewards, done = np.empty((len(rows), self.rules.players), np.float32), np.empty(len(rows), np.bool_)
        stepping.step(self.fields, self.states, self.logs, rows, actions, options, rewards, done)
        return rewards, done

    def observe(self, encoding: Encoding, rows: Array, seats: Array | None = None) -> tuple[Array, Array]:
        """Observations (n, size) and masks (n, actions) of `seats`, or else of the movers."""
        seats = np.full(len(rows), NONE) if seats is None else np.array(seats, np.int64)
        observations = np.empty((len(rows), encoding.size), np.float32)
        masks = np.empty((len(rows), self.rules.num_actions), np.int8)
        stepping.observe(self.fields, layout_fields(encoding), self.states, self.logs, rows, seats, observations, masks)
        return observations, masks

    def seen_by(self, row: int, seat: int) -> "Tables":
        """A copy of one game with everything erased that `seat` cannot see."""
        seen = self.take([row])
        sampling.hide(seen.fields, seen.states, seen.logs, seat)
        return seen

    def sample(self, seat: int, seed: int, count: int) -> "Tables":
        """Whole games that fit this one, which came from `seen_by` for the same seat."""
        samples = Tables(self.rules, count)
        stream = streams("sample", seed, 1)
        sampling.sample(self.fields, self.states, self.logs, seat, stream, samples.states, samples.logs)
        return samples


def _is_int64(item: object) -> bool:
    return isinstance(item, int | np.integer) and not isinstance(item, bool) and abs(int(item)) < 2**63


def integer_array(actions: Any, size: int) -> Array:
    try:
        array = np.asarray(actions)
    except (ValueError, TypeError, RuntimeError):
        raise ValueError(f"actions must be {size} whole numbers, not {quote(actions)}") from None
    if array.shape != (size,):
        raise ValueError(f"actions must have the shape ({size},), not {array.shape}")
    if array.dtype.kind not in "iu" and size:
        items = actions if isinstance(actions, list | tuple) else array.tolist()
        row = next((row for row, item in enumerate(items) if not _is_int64(item)), 0)
        raise ValueError(f"row {row}: an action id is a whole number in range, not {quote(items[row])}")
    # A private copy: the caller cannot change it between the check and the step.
    return np.array(array, np.int64)
