"""An observation rearranged for the suit network: by suit, by pair of suits, by move, and overall."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from cross_env.networks.traced_observation import other_hands
from cross_env.rules.encodings import END_FLAGS, Encoding
from cross_env.rules.notation import tile_number

# The fields that it takes as they are, in the order of its weights.
BY_SUIT = ("ends", "owed", "hub", "locked", "end_suits", "left_open", "passed_over", "lacks_suit", "lacks_double")
OVERALL = (
    "hand_sizes", "boneyard", "opened", "drew", "second_hub", "end_flags", "points", "totals", "hand_number",
    "first_turns", "chaining",
)  # fmt: skip


class Board(NamedTuple):
    """B positions with S suits."""

    suits: Tensor  # (B, S, features)
    overall: Tensor  # (B, features)
    links: Tensor  # (B, kinds, S, S): the own hand, then where the other tiles probably are
    ends: Tensor  # (B, S): how many ends show each suit


class Moves(NamedTuple):
    """The M legal moves of a batch."""

    row: Tensor
    action: Tensor
    against: Tensor
    leaving: Tensor
    features: Tensor  # (M, features)


class Features(nn.Module):
    """Has no weights. Index tables are buffers, so that they follow the network to its device."""

    tile_of_pair: Tensor
    eye: Tensor
    pips: Tensor
    halves: Tensor
    move_facts: Tensor

    def __init__(self, encoding: Encoding) -> None:
        super().__init__()
        self.rules = rules = encoding.rules
        self.slices = encoding.slices
        suits = range(rules.suits)
        # Draw and pass are never a choice, so any halves will do for them.
        halves = torch.tensor([(p, a, b) for p in range(rules.planes) for a in suits for b in suits] + [(0, 0, 0)] * 2)
        plane, against, leaving = halves.T
        facts = [against == leaving, (against + leaving) / rules.max_pip, *(plane == p for p in range(1, rules.planes))]
        tables = {
            "tile_of_pair": torch.tensor([tile_number(a, b) for a in suits for b in suits]),
            "eye": torch.eye(rules.suits),
            "pips": torch.arange(rules.suits, dtype=torch.float32),
            "halves": halves,
            "move_facts": torch.stack([fact.float() for fact in facts], dim=1),
        }
        for name, table in tables.items():
            self.register_buffer(name, table, persistent=False)

    def _field(self, observation: Tensor, name: str, width: int) -> Tensor:
        place = self.slices[name]
        return observation[:, place].reshape(-1, (place.stop - place.start) // width, width)

    def board(self, observation: Tensor) -> Board:
        rules, size = self.rules, self.rules.suits
        hand, table = (self._field(observation, name, rules.tiles) for name in ("hand", "table"))
        unseen = 1 - hand - table
        tiles_held = observation[:, self.slices["hand_sizes"]] * rules.hand_size
        others = other_hands(observation.T, rules, self.slices, tiles_held.T, unseen[:, 0].T).permute(2, 0, 1)
        groups = torch.cat([hand, others, unseen], dim=1)
        matrices = groups.index_select(2, self.tile_of_pair).reshape(-1, rules.players + 1, size, size)
        counts, doubles = matrices.sum(dim=3), groups.index_select(2, self.tile_of_pair[:: size + 1])
        none_held = (1 - matrices[:, :-1]).prod(dim=3)
        ends = observation[:, self.slices["ends"]]
        by_suit = [
            counts / 2, doubles, none_held, ends.clamp(max=1)[:, None],
            torch.zeros_like(ends)[:, None] + self.pips / rules.max_pip,
            *(self._field(observation, name, size) for name in BY_SUIT if name in self.slices),
        ]  # fmt: skip

        to_draw = observation[:, self.slices["boneyard"]] * rules.tiles
        overall = [
            (counts + doubles) @ self.pips / (rules.hand_size * rules.max_pip),
            2 / (1 + tiles_held),  # one tile left or two matters far more than nine or ten
            1 / (1 + to_draw),
            *(observation[:, self.slices[name]] for name in OVERALL if name in self.slices),
        ]
        # The next seat's hand matters most; with more seats the other hands are taken together.
        links = matrices[:, :2] if rules.players == 2 else torch.cat([matrices[:, :2], matrices[:, -1:] / 2], dim=1)
        return Board(torch.cat(by_suit, dim=1).transpose(1, 2), torch.cat(overall, dim=1), links, ends)

    def moves(self, observation: Tensor, action_mask: Tensor, board: Board) -> Moves:
        row, action = (action_mask != 0).nonzero().unbind(dim=1)
        plane, against, leaving = self.halves.index_select(0, action).unbind(dim=1)
        features = [self.move_facts.index_select(0, action), self._replies(board, row, against, leaving)]
        if self.rules.named_ends:
            end = plane if self.rules.trains else (plane - 1).clamp(min=0)
            flags = self._field(observation, "end_flags", len(END_FLAGS))
            features.append(flags.flatten(0, 1).index_select(0, row * self.rules.named_ends + end))
            if self.rules.scoring == "fives":
                features.append(self._count(observation, flags, row, end, against, leaving))
        return Moves(row, action, against, leaving, torch.cat(features, dim=1))

    def _replies(self, board: Board, row: Tensor, against: Tensor, leaving: Tensor) -> Tensor:
        """How many tiles of each group fit the ends that the move leaves, and how likely none does."""
        ends = board.ends.index_select(0, row) - self.eye.index_select(0, against) + self.eye.index_select(0, leaving)
        closed = 1 - ends.clamp(0, 1)
        # Mixed tiles stand twice in a matrix, and doubles once.
        touched = (1 - closed[:, :, None] * closed[:, None, :]) * (1 + self.eye) / 2
        fitting = (board.links.index_select(0, row) * touched[:, None]).sum(dim=(2, 3))
        return torch.cat([fitting / 4, torch.exp(-fitting)], dim=1)

    def _count(
        self, observation: Tensor, flags: Tensor, row: Tensor, end: Tensor, against: Tensor, leaving: Tensor
    ) -> Tensor:
        """The All Fives count that the move leaves, which a network is slow to learn to add up."""
        weights = (1 + flags[:, :, END_FLAGS.index("crosswise")]) * (1 - flags[:, :, END_FLAGS.index("bare")])
        by_end = (self._field(observation, "end_suits", self.rules.suits) @ self.pips) * weights
        others = by_end.sum(dim=1).index_select(0, row) - by_end.flatten().index_select(0, row * 4 + end)
        opened = observation[:, self.slices["opened"].start].index_select(0, row)
        count = others + torch.where((against == leaving) | (opened == 0), against + leaving, leaving)
        remainders = torch.stack([count % 5 == remainder for remainder in range(5)], dim=1).float()
        return torch.cat([remainders, (count / 10)[:, None], (count / 10)[:, None] * remainders[:, :1]], dim=1)
