"""What the universal network is told of each move: things that it would be slow to work out for itself.

Moves form a grid (E, S, B): a place to lay a tile, and the half that the tile leaves open. The places are the suits,
where a move names no end, followed by the named ends.
"""

from functools import reduce
from operator import add

import numpy as np

from cross_env.networks.chains import CHAIN_FEATURES, chain_features
from cross_env.networks.features import ROLES, Features, end_flag, open_trains, remainder
from cross_env.networks.traced_observation import TracedObservation, batch_first, batch_last
from cross_env.networks.tracing import Traced
from cross_env.rules.encodings import END_FLAGS
from cross_env.rules.variants import Rules

_REPLYING = ("own", "next", "partner")
MOVE_FEATURES = (
    "double", "pips", "owes", "next cannot pay", "own can pay",
    *(f"{role} {fact}" for role in (*ROLES, "unseen") for fact in ("fitting", "none fitting")),
    *END_FLAGS, "own train", "next train", "mexican train", "owner nearly out", "owner stuck", "owner was stuck",
    *CHAIN_FEATURES,
    *(f"{rest} past five" for rest in range(5)), "count", "score",
    *(f"{role} {fact}" for role in _REPLYING for fact in ("scoring replies", "reply score")),
)  # fmt: skip


def places(rules: Rules) -> int:
    return rules.named_ends + (0 if rules.trains else rules.suits)


def grid_cells(rules: Rules) -> np.ndarray:
    """(actions - 2,): where each action that lays a tile lies in the flattened grid."""
    plane, against, leaving = np.unravel_index(np.arange(rules.num_actions - 2), (rules.planes, *[rules.suits] * 2))
    return (plane if rules.trains else np.where(plane, rules.suits + plane - 1, against)) * rules.suits + leaving


def count_rate(rules: Rules, count: Traced) -> Traced:
    """What a count scores for each of its pips, on a scale where a count of five scores five."""
    table = rules.score_table
    rates = ((1 - remainder(count, unit)).relu() * (points * table.point_worth / unit) for unit, points in table.counts)
    return reduce(add, rates)


class Moves:
    def __init__(self, position: TracedObservation) -> None:
        self.position, self.rules, self.size = position, position.rules, position.rules.suits
        self.places, self._unnamed = places(self.rules), places(self.rules) - self.rules.named_ends
        blank = position["opened"] * 0
        parts = [position.eye + blank] if self._unnamed else []
        if self.rules.named_ends:
            self._named = position["end_suits"].reshape(self.rules.named_ends, self.size, -1)
            parts.append(self._named)
        self.against = position.graph.cat(parts)  # (E, S, B): 1 for the suit that each place shows, and so its double
        self._blank = self.against * 0

    def features(self) -> Features:
        """Each (E, S, B)."""
        position, rules = self.position, self.rules
        pips = self._at_place(position.pips) + position.pips
        if rules.blank_penalty:
            pips = pips + (1 - pips).relu() * rules.blank_penalty
        features = {"double": self.against, "pips": pips / rules.max_pip, **self._replies(), **self._debts()}
        if rules.named_ends:
            flags = ("marked", "owed") if rules.trains else ("crosswise", "bare", "spinner_side")
            features |= {flag: self._by_place(end_flag(position, flag)) + self._blank for flag in flags}
        if rules.trains:
            features |= self._trains() | chain_features(position, self.against)
        if rules.scoring == "fives":
            features |= self._fives()
        return features

    def _at_place(self, by_suit: Traced | np.ndarray) -> Traced:
        """(E, 1, B), from (S, B)."""
        return (self.against * by_suit).sum(1, keepdim=True)

    def _by_place(self, by_end: Traced) -> Traced:
        """(E, 1, B), from (named ends, B)."""
        return (np.eye(self.places)[:, self._unnamed :] @ by_end).reshape(self.places, 1, -1)

    def _times(self, by_place: Traced, tiles: Traced, count: int) -> Traced:
        """The matrix product in each position, of (count, S, B) and (S, S, B)."""
        product = batch_first(by_place, count, self.size) @ batch_first(tiles, self.size, self.size)
        return batch_last(product, count, self.size)

    def _replies(self) -> Features:
        """How many tiles of each role fit the ends that the move leaves, and how likely none does."""
        position, ends = self.position, self.position["ends"]
        if self.rules.trains:
            public = self._by_place(open_trains(position))
            ends = (self.against * public).sum(0)
        else:
            public = 2 * position["opened"] - 1  # the first tile opens an end where any other uses one up
            ends = ends - position["locked"] if "locked" in position else ends
        others = (ends - self.against * public).clamp(0, 1)
        newly_open = (1 - others) * public if self.rules.trains else 1 - others
        features: Features = {}
        for role, tiles in position.tiles.items():
            counts, shared = position.counts[role], self._times(others, tiles, self.places)
            # A mixed tile that fits at both its halves must count once.
            before = (others * (counts + 0.5 * (position.doubles[role] - shared))).sum(1, keepdim=True)
            fitting = before + newly_open * (counts - shared)
            features |= {f"{role} fitting": fitting * 0.25, f"{role} none fitting": (0 - fitting).exp()}
        return features

    def _debts(self) -> Features:
        """Whether the next tile must go on the same double, and who can lay it there."""
        position, rules = self.position, self.rules
        if not (rules.hub_sides or rules.double_sides):
            return {}
        owes = (4 * position["owed"].sum(0, keepdim=True) - 1).relu() + 1 - position["opened"] + self._blank
        if rules.double_sides:
            owes = owes + self.against * (1 - position["second_hub"] if "second_hub" in position else 1)
        owes, voids = owes.clamp(0, 1), position.by_role(position.voids, self.size)
        spare = (self._at_place(position.counts["own"]) - 1).clamp(0, 2)
        return {"owes": owes, "next cannot pay": owes * self._at_place(voids["next"]), "own can pay": owes * spare}

    def _trains(self) -> Features:
        position, seats = self.position, np.arange(self.places)[:, None, None]
        owners = np.eye(self.places, self.rules.players) * (seats[:, 0] > 0)
        stuck = (owners @ position.voids.reshape(self.rules.players, -1)).reshape(self.places, self.size, -1)
        kinds = {"own train": 0, "next train": 1, "mexican train": self.rules.players}
        return {name: self._blank + (seats == place) for name, place in kinds.items()} | {
            "owner nearly out": (owners @ (2 / (1 + position.sizes))).reshape(self.places, 1, -1) + self._blank,
            "owner stuck": stuck,
            "owner was stuck": self._at_place(stuck) + self._blank,
        }

    def _within_target(self, count: Traced, rate: Traced) -> Traced:
        """The `count_rate` of the mover's tile, or 0 where its points would pass an exact target."""
        position, rules = self.position, self.rules
        if rules.match_ends != "exact":
            return rate
        in_play = 50 * position["points"][np.arange(0, rules.players, rules.sides)].sum(0, keepdim=True)
        room = (1 - position["totals"][:1]) * rules.target - in_play
        return rate * (room - count * rate / rules.score_table.point_worth + 1.5).floor().clamp(0, 1)

    def _fives(self) -> Features:
        """The count that the move leaves, and the scores that it offers to each role's next tile."""
        position, size, ends = self.position, self.size, self.rules.named_ends
        weights = (1 + end_flag(position, "crosswise")) * (1 - end_flag(position, "bare"))
        values = (self._named * position.pips).sum(1) * weights  # (named ends, B)
        rest = values.sum(0, keepdim=True) - self._by_place(values)
        both_halves = (self.against + 1 - position["opened"]).clamp(0, 1)
        count = rest + position.pips + both_halves * self._at_place(position.pips)
        rate = self._within_target(count, count_rate(self.rules, count))
        features = {"count": count / 10, "score": count / 10 * rate, "0 past five": rate.clamp(0, 1)}
        if self.rules.count == "fives":  # under another count they say nothing of what scores
            past = remainder(count, 5)
            features |= {f"{n} past five": (1 - (past - n) * (past - n)).relu() for n in range(1, 5)}

        # A reply goes on another end, or on the tile just laid. Both are (named ends, S, replies, B).
        count, rest = count[size : size + ends], rest[size : size + ends]
        change = position.pips * (1 + self._named) - values.reshape(ends, 1, -1)
        elsewhere = count.reshape(ends, size, 1, -1) + change.reshape(ends * size, -1)
        here = rest.reshape(ends, 1, 1, -1) + position.pips * (1 + position.eye)
        is_other_end = np.repeat(1 - np.eye(ends), size, 1)[:, None, :, None]
        scores = [count_rate(self.rules, elsewhere) * is_other_end, count_rate(self.rules, here)]
        for role in (role for role in _REPLYING if role in position.tiles):
            held = self._times(self._named, position.tiles[role], ends).reshape(ends * size, -1), position.tiles[role]
            there, again = (tiles * score for tiles, score in zip(held, scores, strict=True))
            expected = ((there * elsewhere).sum(2) + (again * here).sum(2)) / 15
            for fact, named in (("scoring replies", there.sum(2) + again.sum(2)), ("reply score", expected)):
                features[f"{role} {fact}"] = position.graph.cat([self._blank[:size], named])
        return features
