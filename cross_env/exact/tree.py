"""A two-player game as the tree of its public moves, with each seat's range of possible hands at every node.

Every deal and every order of the boneyard is as likely as any other. So all pairs of hands that share no tile are
equally likely at a node, but for the seats' own choices, and the two ranges can be kept apart until a hand ends.

What a seat should do depends on the public moves and on its hand, but not on when it drew which tile. So histories
that differ only in that are one entry of a range, unless the seat's player `needs_perfect_recall`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from math import comb
from typing import NamedTuple

import numpy as np

from cross_env.engine import NONE, GameArray
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array

MAX_TILES = 63  # a hand is the bits of one integer
# A step is about this large: enough to hide Python's cost, and little enough for the CPU's cache.
_ENTRIES_A_STEP, _NODES_A_STEP = 200_000, 4096
# Ranges are sorted by their hands times this. Neighbours then share few tiles, so a hand soon meets one that fits it.
_SCRAMBLE = 0x1E3779B97F4A7C15


@dataclass
class Nodes:
    """Some nodes of the tree. Seat `s` at node `n` has range `2 * n + s`, and each hand in a range is an entry."""

    games: GameArray
    chance: Array  # (nodes,): the probability of any one deal and its draws so far
    tables: Array  # (nodes,): the tiles laid
    ranges: Array  # (entries,), rising
    hands: Array  # (entries,)
    draws: Array  # (entries, k): the tiles drawn, padded in front with NONE. k is 0 unless a seat remembers
    remembering: int  # that seat, or NONE

    @cached_property
    def starts(self) -> Array:
        return _starts(self.ranges, 2 * len(self.games))

    def positions(self, entries: Array, at_once: int = 2048) -> Iterator[tuple[Array, GameArray]]:
        """Some entries at a time, with the game that each one's seat is to move in. The other hand is empty."""
        for start in range(0, len(entries), at_once):
            some = entries[start : start + at_once]
            nodes, seats = np.divmod(self.ranges[some], 2)
            draws = None if self.remembering == NONE else self.draws[some]
            yield some, self.games.holding(nodes, _for_seat(seats, self.hands[some]), draws)

    def endings(self, seat: int) -> tuple[Array, Array, Array]:
        """Each way that a hand ends here: the seat's entry, the other's, and its rewards (n, 2) times the chance."""
        ended = np.flatnonzero(self.games.over)
        nothing = np.zeros_like(ended)
        entries = GameArray.select(self.hands, self.starts, 2 * ended + seat, nothing, nothing)[1]
        places, others = _partners(self.hands, self.starts, self.ranges[entries], self.hands[entries])
        own = entries[places]
        nodes, pair = self.ranges[own] // 2, [self.hands[own], self.hands[others]]
        rewards = self.games.rewards_holding(nodes, np.column_stack(pair[::-1] if seat else pair))
        return own, others, rewards * (self.chance[nodes] * (1 - 2 * seat))[:, None]


class Step(NamedTuple):
    """Some children of `Nodes`, with links from the parents' entries to theirs. The other fields are (links,)."""

    nodes: Nodes
    parents: Array
    children: Array
    actions: Array


# Whether to follow each link, from its parent entry and its action.
Filter = Callable[[Array, Array], Array]


class Branches:
    """The moves out of some nodes."""

    def __init__(self, nodes: Nodes) -> None:
        self._nodes, self._rules, branches = nodes, nodes.games.rules, nodes.games.branches()
        branches = branches[np.argsort(branches[:, 1] == self._rules.num_actions - 2, kind="stable")]  # draws last
        self._rows, self._actions, self._laid, self._lacked = np.ascontiguousarray(branches.T)
        self._movers, self._drawing = nodes.games.turn[self._rows], self._actions == self._rules.num_actions - 2

    def choosers(self, seat: int | None = None) -> Array:
        """The entries, of one seat or of either, that have more than one legal move."""
        nodes, mine = self._nodes, (self._laid != 0) & (seat is None or self._movers == seat)
        ranges, laid = (2 * self._rows + self._movers)[mine], self._laid[mine]
        entries = GameArray.select(nodes.hands, nodes.starts, ranges, laid, np.zeros_like(laid))[1]
        return np.flatnonzero(np.bincount(entries) > 1)

    @cached_property
    def costs(self) -> Array:
        """(branches,): roughly the share of a step that each fills."""
        entries = np.diff(self._nodes.starts[::2])[self._rows]
        return entries * (1 + self._drawing) / _ENTRIES_A_STEP + 1 / _NODES_A_STEP

    def pieces(self) -> Iterator[Array]:
        """All the branches, by their places, a step's worth at a time."""
        cuts = np.flatnonzero(np.diff(self.costs.cumsum().astype(int), prepend=-1, append=-1))
        return (np.arange(start, stop) for start, stop in pairwise(cuts))

    def follow(self, piece: Array, wanted: Filter | None = None) -> Step:
        """The children along some branches, listed in rising order. Entries that no deal reaches are left out."""
        nodes = self._nodes
        ranges, parents = self._fitting(piece)
        if wanted:
            kept = np.flatnonzero(wanted(parents, self._actions[piece][ranges >> 1]))
            ranges, parents = ranges[kept], parents[kept]
        hands = nodes.hands[parents] & ~self._laid[piece][ranges >> 1]
        if self._rules.first_turn == "chain":
            sources, ranges = self._split_chains(piece, ranges, hands)
            piece, parents, hands = piece.repeat(2), parents[sources], hands[sources]
        children, draws = np.arange(len(parents)), nodes.draws[parents]
        if self._drawing[piece].any():
            sources, children, ranges, hands, draws = self._draw(piece, ranges, hands, draws)
            parents = parents[sources]

        alive, present, ranges, tiles = _prune(ranges, hands, len(piece))
        renumbered = np.full(len(hands), NONE)
        renumbered[alive] = np.arange(len(alive))
        links = np.flatnonzero((children := renumbered[children]) != NONE)
        children, piece = children[links], piece[present]
        rows, actions = self._rows[piece], self._actions[piece]
        boneyards = np.where(self._drawing[piece], self._rules.tiles - nodes.games.next_draw[rows], 1)
        public = nodes.chance[rows] / boneyards, nodes.tables[rows] | self._laid[piece]
        games = nodes.games.advanced(rows, actions, tiles)
        after = Nodes(games, *public, ranges, hands[alive], draws[alive], nodes.remembering)
        return Step(after, parents[links], children, actions[ranges[children] >> 1])

    def _moving(self, piece: Array) -> Array:
        """(branches, 2): whether each seat is the mover."""
        return self._movers[piece, None] == (0, 1)

    def _fitting(self, piece: Array) -> Array:
        """The entries that each branch leaves possible: their new ranges, and their places among the parents'."""
        moving, laid = self._moving(piece), self._laid[piece, None]
        held, lacked = moving * laid, np.where(moving, self._lacked[piece, None], laid)
        asked = 2 * self._rows[piece, None] + (0, 1)
        return GameArray.select(self._nodes.hands, self._nodes.starts, asked.ravel(), held.ravel(), lacked.ravel())

    def _split_chains(self, piece: Array, ranges: Array, hands: Array) -> tuple[Array, Array]:
        """All see whether a chain goes on, so each branch becomes two. Returns the new entries' sources and ranges."""
        moving = self._moving(piece).ravel()[ranges]
        own, other = np.flatnonzero(moving), np.flatnonzero(~moving)
        branches, held = piece[ranges[own] >> 1], _for_seat(ranges[own] & 1, hands[own])
        tried = self._nodes.games.advanced(self._rows[branches], self._actions[branches], held)
        sources = np.concatenate([own, other, other])
        goes_on = np.concatenate([tried.chaining, np.repeat([0, 1], len(other))])
        ranges = 4 * (ranges[sources] >> 1) + 2 * goes_on + (ranges[sources] & 1)
        order = np.argsort(ranges, kind="stable")
        return sources[order], ranges[order]

    def _draw(self, piece: Array, ranges: Array, hands: Array, draws: Array) -> tuple[Array, ...]:
        """Give each hand that draws every unseen tile in turn. Returns the two ends of each link, and the entries."""
        nodes, drawing = self._nodes, (self._moving(piece) & self._drawing[piece, None]).ravel()
        first = np.searchsorted(ranges, 2 * self._drawing[piece].argmax())  # the entries before it stay as they are
        bits = np.append(1 << np.arange(self._rules.tiles), 0)  # the last is for the seat that does not draw
        seen = hands[first:] | nodes.tables[self._rows[piece]][ranges[first:] >> 1]
        sources, drawn = np.nonzero((seen[:, None] & bits == 0) & (drawing[ranges[first:], None] == (bits != 0)))
        sources += first
        order = np.lexsort(((hands[sources] | bits[drawn]) * _SCRAMBLE, ranges[sources]))
        sources, drawn = sources[order], drawn[order]
        new_ranges, new_hands, new_draws = ranges[sources], hands[sources] | bits[drawn], draws[sources]

        remembered = new_ranges & 1 == nodes.remembering
        noted = remembered & (bits[drawn] != 0)
        if noted.any():
            new_draws[noted] = np.column_stack([new_draws[noted, 1:], drawn[noted]])
        fresh = remembered | (np.diff(new_hands, prepend=-1) != 0) | (np.diff(new_ranges, prepend=-1) != 0)
        links = (np.concatenate([np.arange(first), end]) for end in (sources, first + fresh.cumsum() - 1))
        entries = zip((ranges, hands, draws), (new_ranges, new_hands, new_draws), strict=True)
        return *links, *(np.concatenate([old[:first], new[fresh]]) for old, new in entries)


def deal_count(rules: Rules, tiles: int | None = None) -> int:
    """How many pairs of hands can be dealt from the set, or from that many `tiles`."""
    tiles = rules.tiles - len(rules.set_aside) if tiles is None else tiles
    return comb(tiles, 2 * rules.hand_size) * comb(2 * rules.hand_size, rules.hand_size)


def roots(rules: Rules, opener: int, remembering: int = NONE) -> Nodes:
    """The deals in which `opener` moves first: a node for each tile that may have to lead, and one for a free lead."""
    tiles = [tile for tile in range(rules.tiles) if tile not in rules.set_aside]
    hands = np.array([sum(hand) for hand in combinations([1 << tile for tile in tiles], rules.hand_size)])
    hands = hands[np.argsort(hands * _SCRAMBLE)]
    following, leading = GameArray(rules), GameArray(rules)
    following.start_following(tiles, opener, 0, [0, 0], leader=1 - opener)
    leading.start_following(tiles, opener, 0, [0, 0])

    def claim(held: Array) -> Array:
        """The tile by which each hand would take the first move from the leader, as a bit, or 0."""
        games = following.holding(np.zeros_like(held), _for_seat(np.full(len(held), opener), held))
        return np.where(games.over, 0, 1 << games.lead_tile.clip(0))

    claims = np.concatenate([claim(some) for some in np.array_split(hands, 1 + len(hands) // _NODES_A_STEP)])
    leads, kinds = np.unique(claims, return_inverse=True)
    deals, idle = deal_count(rules), np.bitwise_or.reduce(hands[claims == 0])
    misdeal = leading.holding(leading.rows, np.full((1, 2), idle)).over[0]
    deals -= deal_count(rules, int(idle).bit_count()) if misdeal else 0
    members = []
    for lead in leads:
        yielding = (claim(leads | lead) == lead) & ((leads != lead) | (lead == 0 and not misdeal))
        members += [hands[claims == lead], hands[yielding[kinds]]][:: 1 - 2 * opener]
    ranges, hands = np.arange(len(members)).repeat([len(member) for member in members]), np.concatenate(members)

    alive, present, ranges, held = _prune(ranges, hands, len(leads))
    chance = np.where(leads[present], 2, 1) / deals  # a claim holds whichever seat was to lead
    tables = np.full(len(present), sum(1 << tile for tile in rules.set_aside))
    draws = np.full((len(alive), rules.boneyard_size * (remembering != NONE and rules.draw != "none")), NONE, np.int8)
    games = leading.holding(np.zeros_like(present), held)
    return Nodes(games, chance, tables, ranges, hands[alive], draws, remembering)


def _for_seat(seats: Array, hands: Array) -> Array:
    return hands[:, None] * (seats[:, None] == (0, 1))


def _starts(ranges: Array, count: int) -> Array:
    return np.bincount(ranges + 1, minlength=count + 1).cumsum()


def _partners(hands: Array, starts: Array, ranges: Array, own: Array, first: bool = False) -> Array:
    """For the hands `own` of `ranges`, the other seat's hands that share no tile with them."""
    return GameArray.select(hands, starts, ranges ^ 1, np.zeros_like(own), own, first)


def _prune(ranges: Array, hands: Array, count: int) -> tuple[Array, Array, Array, Array]:
    """Of `count` nodes: the entries that some deal has, their nodes, their new ranges, and each range's tiles."""
    alive = _partners(hands, _starts(ranges, 2 * count), ranges, hands, first=True)[0]
    sizes = np.bincount(ranges[alive], minlength=2 * count)
    present, sizes = np.flatnonzero(sizes[::2]), sizes[sizes != 0]
    tiles = np.bitwise_or.reduceat(hands[alive], sizes.cumsum() - sizes).reshape(-1, 2)
    return alive, present, np.arange(len(sizes)).repeat(sizes), tiles
