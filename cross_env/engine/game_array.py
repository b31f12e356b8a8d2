"""Games in the engine's memory: the one door to compiled code, for a single game and a batch alike.

Callers pass valid `rows` (int64, no repeats) and seats. Actions and deals are checked here.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from cross_env.engine import events, following, heuristics, ranges, sampling, solver, stepping
from cross_env.engine.observation import layout_record
from cross_env.engine.prefetch import new_states
from cross_env.engine.state import HIGH, LOW, MOVE, NONE, STATE, rules_record
from cross_env.rules.deals import read_deal
from cross_env.rules.encodings import Encoding, encoding_for
from cross_env.rules.notation import read_move, tile_number
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array, integer_array
from cross_env.util.seeds import derive_seeds

MAX_GAMES = 2**24

_STATE_BYTES, _MOVE_BYTES = np.dtype((np.void, STATE.itemsize)), np.dtype((np.void, MOVE.itemsize))


def _column(field: str, by_seat: bool = False) -> Any:
    """A field of `state.STATE` in every game, read-only: shaped (size,), or (size, players) if `by_seat`."""
    if by_seat:
        return cached_property(lambda games: games._read_only[field][:, : games.rules.players])
    return cached_property(lambda games: games._read_only[field])


class GameArray:
    """`size` games under the same rules, one a row. They hold no hand until one is dealt."""

    turn, over, blocked, episode_over = map(_column, ("turn", "over", "blocked", "episode_over"))
    winners, episode_winners, lightest = map(_column, ("winners", "episode_winners", "lightest"))  # sets of seats
    hub, leader, hand_number, move_count = map(_column, ("hub", "leader", "hand_number", "moves"))
    _legal, legal_count, lead_tile = map(_column, ("legal", "legal_count", "lead_tile"))
    next_draw, bonus, deal_seed, chaining = map(_column, ("next_draw", "bonus", "deal_seed", "chaining"))
    free_move, finish = map(_column, ("free_move", "finish"))
    points, totals, pips, hand_sizes = (_column(field, True) for field in ("points", "totals", "pips", "hand_sizes"))

    def __init__(self, rules: Rules, size: int = 1) -> None:
        self._hold(rules, new_states(size), np.zeros((size, rules.max_moves), MOVE))

    def _hold(self, rules: Rules, states: Array, logs: Array) -> None:
        # Numba is quick to recognise only the very dtype objects that it has met before.
        self.rules, self._states, self._logs = rules, states.view(STATE), logs.view(MOVE)
        self._rules, self.rows = rules_record(rules), np.arange(len(states))
        self._read_only = self._states.view()
        self._read_only.setflags(write=False)

    def __getstate__(self) -> tuple[Rules, Array, Array]:
        return self.rules, self._states.view(_STATE_BYTES), self._logs.view(_MOVE_BYTES)

    def __setstate__(self, state: tuple[Rules, Array, Array]) -> None:
        """Unpickled arrays can be read-only, unaligned or another object's, and kernels would write to them."""
        rules, states, logs = state
        self._hold(rules, new_states(len(states)), np.array(logs))
        self._states.view(_STATE_BYTES)[:] = states

    def bytes_held(self) -> int:
        return self._states.nbytes + self._logs.nbytes

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Array | list[int]) -> "GameArray":
        """Copies of the listed games, which may repeat."""
        rules, states, logs = self.__getstate__()  # as plain bytes, which numpy copies much faster
        taken = GameArray.__new__(GameArray)
        taken._hold(rules, states.take(rows), logs.take(rows, axis=0))
        return taken

    def put(self, row: int, source: "GameArray") -> None:
        """Overwrite a game with the one game of `source`, which has the same rules."""
        for own, theirs in zip(self.__getstate__()[1:], source.__getstate__()[1:], strict=True):
            own[row] = theirs[0]

    # Reading.

    @property
    def next_seed(self) -> Array:
        """(size,): the seed of each game's next deal."""
        return self._read_only["rng"][:, 0]

    @property
    def totals_before(self) -> Array:
        """(size, players): the totals as the present hand began."""
        return np.where(self.over[:, None], self._states["earlier_totals"][:, : self.rules.players], self.totals)

    def dealt_like(self, other: "GameArray") -> Array:
        """(size,): whether each game has the same deal as that row of `other`, and the same deals to come."""
        stock, others = (games._states["stock"][:, : self.rules.tiles] for games in (self, other))
        return (stock == others).all(axis=1) & (self.leader == other.leader) & (self.next_seed == other.next_seed)

    def unfinished(self) -> Array:
        """The rows whose hand is still being played."""
        return np.flatnonzero(self.over == 0)

    def legal(self, row: int) -> list[int]:
        return self._legal[row, : self.legal_count.item(row)].tolist()

    def hand(self, row: int, seat: int) -> list[tuple[int, int]]:
        """The high and low half of each tile, highest first."""
        held, suits = self._states["hands"][row, seat].tolist(), reversed(range(self.rules.suits))
        return [(high, low) for high in suits for low in range(high, -1, -1) if held[high] >> low & 1]

    def tiles_held(self, rows: Array) -> Array:
        """(n, players, tiles) int8, with 1 for each tile in each hand."""
        hands, tiles = self._states["hands"][rows, : self.rules.players], slice(self.rules.tiles)
        return (hands[:, :, HIGH[tiles]] >> LOW[tiles] & 1).astype(np.int8)

    def boneyard(self, row: int) -> list[int]:
        """Tile ids in the order of drawing."""
        return self._states["stock"][row, self.next_draw[row] : self.rules.tiles].tolist()

    def ends(self, row: int) -> list[tuple[int, ...]]:
        """The suit of each open end, and whether it is owed, locked and marked."""
        state = self._states[row]
        flags = [int(state[flag]) for flag in ("owed", "locked", "marked")]
        suits = state["end_suits"][: state["end_count"]].tolist()
        return [(suit, *(bool(ends >> end & 1) for ends in flags)) for end, suit in enumerate(suits)]

    def voids(self, row: int, seat: int) -> tuple[list[int], list[int]]:
        """By suit, how many of the seat's oldest tiles are known not to be a mixed tile of it, and not its double."""
        return self._states["lacks_suit"][row, seat].tolist(), self._states["lacks_double"][row, seat].tolist()

    def log(self, row: int) -> list[tuple[int, int, int, int, int]]:
        """The seat, end, action, tile and slot of each move: see `state.MOVE`."""
        return self._logs[row, : self.move_count[row]].tolist()

    def logged(self, field: str = "action") -> Array:
        """(size, most moves): a field of `state.MOVE` for each game's present hand, padded with NONE."""
        width = int(self.move_count.max(initial=0))
        return np.where(np.arange(width) < self.move_count[:, None], self._logs[field][:, :width], NONE)

    def points_by_move(self, row: int) -> Array:
        """(moves, players): what each move of a game scored for each seat, before the hand itself was scored."""
        so_far = np.empty((self.move_count[row], self.rules.players), np.int64)
        events.points_by_move(self._rules, self._states, self._logs, row, so_far)
        return np.diff(so_far, axis=0, prepend=0)

    def as_dealt(self, row: int) -> tuple[list[list[int]], list[int]]:
        """The tile ids of the hands and the boneyard before the first move."""
        dealt = self.take([row])
        sampling.rewind(self._rules, dealt._states, dealt._logs, False)
        hands = ([tile_number(*tile) for tile in dealt.hand(0, seat)] for seat in range(self.rules.players))
        return [sorted(hand) for hand in hands], dealt.boneyard(0)

    def win_shares(self, sides: Array | int, episode: bool = False) -> Array:
        """(size,): a side's share of the win in each finished hand, or in each finished episode."""
        # Seat `s` stands for side `s`, since partners win together.
        winners = (self.episode_winners if episode else self.winners) & (1 << self.rules.sides) - 1
        return (winners >> sides & 1) / np.bitwise_count(winners)

    def win_rewards(self, seat: int) -> Array:
        """(size,): the seat's `win` reward for each hand taken alone, or 0 while it goes on."""
        rewards = np.empty(len(self))
        stepping.hand_rewards(self._rules, self._states, seat, rewards)
        return rewards

    def episode_rewards(self, options: int) -> Array:
        """(size, players): what `step` paid as each episode ended. All must have."""
        rewards = np.empty((len(self), self.rules.players), np.float32)
        stepping.episode_rewards(self._rules, self._states, options, rewards)
        return rewards

    def observe(self, encoding: Encoding, rows: Array, seats: Array | None = None) -> tuple[Array, Array]:
        """Observations (n, size) and masks (n, actions) of `seats` (int64), or else of the movers."""
        seats = np.full(len(rows), NONE) if seats is None else seats
        observations = np.empty((len(rows), encoding.size), np.float32)
        masks = np.empty((len(rows), self.rules.num_actions), np.int8)
        layout = layout_record(encoding)
        stepping.observe(self._rules, layout, self._states, self._logs, rows, seats, observations, masks)
        return observations, masks

    def tiles_in(self, field: str, seats: Array) -> Array:
        """(size, hands, tiles): a field of the `full` encoding that goes by tile, as each game's seat has it."""
        encoding = encoding_for(self.rules, "full")
        observations, _ = self.observe(encoding, self.rows, np.array(seats, np.int64))
        return observations[:, encoding.slices[field]].reshape(len(self), -1, self.rules.tiles)

    # Dealing.

    def start(self, rows: Array, seeds: Array | int | None = None, options: int = 0) -> None:
        """Begin a new episode in each listed game, from `seeds` or else from its `next_seed`."""
        if seeds is not None:
            self.reseed(rows, seeds)
        self._states["over"][rows] = 0
        self.deal_next_hand(rows)
        self.reach_first_choice(rows, options)

    def reseed(self, rows: Array, seeds: Array | int) -> None:
        self._states["rng"][rows, 0] = seeds

    def deal_next_hand(self, rows: Array) -> None:
        stepping.deal(self._rules, self._states, rows, False)

    def start_in_match(self, seeds: Array, hand_numbers: Array, leaders: Array, totals: Array) -> None:
        """Deal every game as a later hand of a match. In a first hand, chance picks the leader."""
        self.reseed(self.rows, seeds)
        self._states["hand_number"], self._states["leader"] = hand_numbers, leaders
        self._states["totals"][:, : self.rules.players] = totals
        stepping.deal(self._rules, self._states, self.rows, True)

    def set_deal(self, row: int, deal: object) -> None:
        """Replace the tiles of a game's present hand by a user's set deal. The game is spoilt if that fails."""
        if not self.deal_tiles(row, *read_deal(self.rules.of_hand(int(self.hand_number[row])), deal)):
            raise ValueError("no hand in the deal holds a double, which opening=highest_double needs")

    def deal_tiles(self, row: int, tiles: Sequence[int], leader: int) -> bool:
        """Begin a game's present hand again from tile ids: the hands, then the boneyard. False for a misdeal."""
        stock = [*self.rules.of_hand(int(self.hand_number[row])).set_aside, *tiles]
        self._states["totals"][row, : self.rules.players] = self.totals_before[row]
        self._states["stock"][row, : len(stock)], self._states["leader"][row] = stock, leader
        return stepping.deal_as_stacked(self._rules, self._states, row)

    def rewind(self) -> None:
        """Take every game back to before the first move of its present hand. No tile may be hidden."""
        sampling.rewind(self._rules, self._states, self._logs, True)

    def reorder_boneyard(self, row: int, tiles: Sequence[int]) -> None:
        """`tiles` must be those that `boneyard` lists."""
        self._states["stock"][row, self.next_draw[row] : self.rules.tiles] = tiles

    # Moving. `options` combine the flags of `stepping`.

    def reach_first_choice(self, rows: Array, options: int) -> None:
        if options & stepping.SKIP_FORCED:
            self.step_unchecked(rows, np.full(len(rows), NONE), options)

    def first_illegal(self, rows: Array, actions: Array) -> int:
        """The place of the first illegal action (int64), or NONE. A finished game ignores its action."""
        return stepping.first_illegal(self._states, rows, actions)

    def check_actions(self, rows: Array, actions: object) -> Array:
        """One action for each listed game, as int64; legal, unless that game is over."""
        checked = integer_array(actions, len(rows))
        if (wrong := self.first_illegal(rows, checked)) != NONE:
            row = int(rows[wrong])
            try:
                read_move(self.rules, int(self.turn[row]), self.legal(row), int(checked[wrong]))
            except ValueError as error:
                raise ValueError(f"row {row}: {error}") from None
        return checked

    def step(self, rows: Array, actions: object, options: int = 0) -> tuple[Array, Array]:
        """Make a move in each listed game, or raise and change none. Returns rewards (n, players) and done (n,)."""
        return self.step_unchecked(rows, self.check_actions(rows, actions), options)

    def step_unchecked(self, rows: Array, actions: Array, options: int = 0) -> tuple[Array, Array]:
        rewards, done = np.empty((len(rows), self.rules.players), np.float32), np.empty(len(rows), np.bool_)
        stepping.step(self._rules, self._states, self._logs, rows, actions, options, rewards, done)
        return rewards, done

    def step_into(self, encoding: Encoding, rows: Array, actions: Array, options: int, *outputs: Array) -> None:
        """`step_unchecked` and `observe` in one pass, which fills observations, masks, movers, rewards and done."""
        layout = layout_record(encoding)
        stepping.step_and_observe(self._rules, layout, self._states, self._logs, rows, actions, options, *outputs)

    # Following a hand in the first row without the tiles of the `hidden` set of seats: see `following`.

    def start_following(
        self, tiles: Sequence[int], opener: int, hand_number: int, totals: Sequence[int], leader: int | None = None
    ) -> None:
        """`tiles` are the hands as dealt, with any ids for the hidden ones. The `opener` leads by default."""
        self._states["hand_number"], self._states["totals"][:, : self.rules.players] = hand_number, totals
        leader = opener if leader is None else leader
        self.deal_tiles(0, tiles, leader)
        self._states["turn"], self._states["leader"] = opener, leader  # whatever the stand-ins for hidden tiles are

    def offer(self, hidden: int, tile: int) -> int:
        return following.offer(self._rules, self._states, hidden, tile)

    def follow(self, hidden: int, action: int, drawn: int, chain_goes_on: bool) -> None:
        """`action` must be among those just offered, and the log must have room for it."""
        following.follow(self._rules, self._states, self._logs, hidden, action, drawn, chain_goes_on)

    def judge(self, seat: int) -> int:
        """Whether any deal fits a followed hand. No other may be sampled."""
        return following.judge(self._rules, self.seen_by(0, seat)._states, seat)

    # Two seats with ranges of possible hands: see `ranges`. `hands` are (n, 2) int64, with a bit for each tile.

    def holding(self, rows: Array, hands: Array, draws: Array | None = None) -> "GameArray":
        """Copies of the listed games with other hands. One is over if its mover would not have opened with them.

        `draws` (n, any) are the ids of the tiles that each mover drew, in order and padded with NONE.
        """
        games = self.take(rows)
        ranges.hold(self._rules, games._states, hands)
        if draws is not None:
            drew = (games.logged() == self.rules.num_actions - 2) & (games.logged("seat") == games.turn[:, None])
            games._logs["tile"][:, : drew.shape[1]][drew] = draws[draws != NONE]
        return games

    def branches(self) -> Array:
        """(n, 4): the row, action, tile laid and tiles lacked of every move that a mover with some hand could make."""
        branches = np.empty((self.legal_count.sum() + len(self), 4), np.int64)
        return branches[: ranges.list_branches(self._rules, self._states, branches)]

    def advanced(self, rows: Array, actions: Array, hands: Array) -> "GameArray":
        """Copies of the listed games after one of their `branches`, which leaves the seats with `hands`."""
        games = self.take(rows)
        ranges.advance(self._rules, games._states, games._logs, actions, hands)
        return games

    def rewards_holding(self, rows: Array, hands: Array) -> Array:
        """(n, 2): seat 0's `win` and `points` rewards in games that `advanced` ended, if `hands` were left."""
        rewards = np.empty((len(rows), 2))
        ranges.score(self._rules, self._states, rows, hands, rewards)
        return rewards

    @staticmethod
    def select(hands: Array, starts: Array, asked: Array, held: Array, lacked: Array, first: bool = False) -> Array:
        """(2, matches): for each range `asked`, its hands with all the tiles `held` and none `lacked`, or the `first`.

        Range `r` is `hands[starts[r] : starts[r + 1]]`. A match is a place in `asked` and one in `hands`.
        """
        room = len(asked) if first else (starts[asked + 1] - starts[asked]).sum()
        matches = np.empty((2, room + 1), np.int64)
        return matches[:, : ranges.select(hands, starts, asked, held, lacked, 1 if first else room + 1, matches)]

    # Hidden tiles, and search.

    def with_moves(self, rows: Array, allowed: Array) -> "GameArray":
        """Copies of the listed games in which only `allowed` (n, actions), some of the legal moves, are offered."""
        narrowed, counts = self.take(rows), allowed.sum(axis=1)
        most = counts.max(initial=0)
        narrowed._states["legal"][:, :most] = np.argsort(~allowed, axis=1, kind="stable")[:, :most]
        narrowed._states["legal_count"] = counts
        return narrowed

    def seen_by(self, rows: Array | int, seats: Array | int) -> "GameArray":
        """Copies of one game or of several, each with everything erased that its seat cannot see."""
        seen = self.take(np.array(rows, ndmin=1))
        sampling.hide(self._rules, seen._states, seen._logs, np.array(seats, np.int64, ndmin=1))
        return seen

    def sample(self, seats: Array | int, seed: Array | int, count: int, tile_odds: Array | None = None) -> "GameArray":
        """For each game, `count` whole ones that fit it. It came from `seen_by` for the same seats.

        `seed` may be one for each (uint64). `tile_odds` (size, other seats, tiles) makes a deal likelier by that factor
        for each tile in each hand.
        """
        samples = GameArray(self.rules, len(self) * count)
        rng = (seed.copy() if isinstance(seed, np.ndarray) else derive_seeds("sample", seed, len(self))).reshape(-1, 1)
        seats, players = np.array(seats, np.int64, ndmin=1), self.rules.players
        by_seat = np.ones((len(self), 0 if tile_odds is None else players, self.rules.tiles))
        if tile_odds is not None:
            by_seat[self.rows[:, None], (seats[:, None] + np.arange(1, players)) % players] = tile_odds
        sampling.sample(self._rules, self._states, self._logs, seats, rng, by_seat, samples._states, samples._logs)
        return samples

    def baseline_actions(self, rows: Array, seeds: Array, policy: str) -> Array:
        """The moves of one of `POLICIES`. `seeds` is (n, 1) uint64."""
        actions = np.empty(len(rows), np.int64)
        heuristics.choose_simply(self._rules, self._states, rows, heuristics.POLICIES.index(policy), seeds, actions)
        return actions

    def baseline_scores(self, rows: Array, policy: str) -> Array:
        """(n, actions): one of `POLICIES` picks evenly among the highest. Illegal moves have -inf."""
        scores = np.full((len(rows), self.rules.num_actions), -np.inf)
        heuristics.score_simply(self._rules, self._states, rows, heuristics.POLICIES.index(policy), scores)
        return scores

    def search_actions(self, rows: Array, seeds: Array, deals: int, pause: Callable[[], None]) -> Array:
        """As `baseline_actions`, by a search over `deals` deals. It calls `pause` often, which may raise to stop it."""
        actions = np.empty(len(rows), np.int64)
        progress = np.zeros(1, heuristics.SEARCH), np.empty(1, sampling.MATCHING)
        while not heuristics.choose_by_search(self._rules, self._states, rows, deals, seeds, actions, *progress):
            pause()
        return actions

    def solve(self, rows: Array, seat: int, budget: int) -> Array:
        """With two sides: the seat's `win` reward under perfect play with open hands, or NaN past `budget` moves."""
        results = np.empty(len(rows), np.int64)
        line, levels = (np.empty(self.rules.max_moves + 2, dtype) for dtype in (STATE, solver.LEVEL))
        table = np.zeros(solver.TABLE_SIZE, solver.BOUNDS)
        solver.solve(self._rules, self._states, rows, budget, line, levels, table, results)
        return np.where(results == solver.UNSOLVED, np.nan, results * (-1 if seat % 2 else 1))
