"""The suit network: suits are nodes that share all weights, and tiles are the links between them."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from cross_env.learn.models.policies import Model
from cross_env.learn.models.suit_features import Board, Features
from cross_env.learn.models.torch_network import MaskedPolicy
from cross_env.rules.encodings import Encoding


class _Round(nn.Module):
    """Each suit gets messages from the suits that tiles link it to, and from a summary of the whole position."""

    def __init__(self, width: int, kinds: int) -> None:
        super().__init__()
        self.from_suits = nn.Linear((1 + kinds) * width, width, bias=False)
        self.from_summary = nn.Linear(2 * width, width)
        self.summarise = nn.Linear(4 * width, 2 * width)

    def forward(self, suits: Tensor, summary: Tensor, links: Tensor, pools: Tensor) -> tuple[Tensor, Tensor]:
        messages = torch.bmm(links, suits).reshape(-1, suits.shape[1], self.from_suits.in_features)
        suits = suits + torch.relu(self.from_suits(messages) + self.from_summary(summary)[:, None])
        pooled = torch.bmm(pools, suits).flatten(1)
        return suits, summary + torch.relu(self.summarise(torch.cat([summary, pooled], dim=1)))


class SuitNetwork(nn.Module):
    """Maps observations (B, size) and masks (B, actions) to logits (B, actions) and values (B,).

    It scores the legal moves only, so its cost hardly depends on the number of action ids.
    """

    def __init__(self, encoding: Encoding, width: int = 32, rounds: int = 2) -> None:
        super().__init__()
        self.features, self.rules, self.observation = Features(encoding), encoding.rules, encoding.name
        blank = torch.zeros(1, encoding.size)
        board = self.features.board(blank)
        moves = self.features.moves(blank, torch.ones(1, encoding.rules.num_actions), board)

        self.embed_suit = nn.Linear(board.suits.shape[2], width, bias=False)
        self.embed_overall = nn.Linear(board.overall.shape[1], 3 * width)
        self.rounds = nn.ModuleList(_Round(width, board.links.shape[1]) for _ in range(rounds))
        self.score = _head(4 * width + moves.features.shape[1], width, width)
        self.value = _head(2 * width, width)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        board = self.features.board(observation)
        suits, summary = self._pass_messages(board)
        moves = self.features.moves(observation, action_mask, board)
        pairs = moves.row[:, None] * suits.shape[1] + torch.stack([moves.against, moves.leaving], dim=1)
        halves = suits.flatten(0, 1).index_select(0, pairs.flatten()).reshape(-1, 2 * suits.shape[2])
        scores = self.score(torch.cat([halves, summary.index_select(0, moves.row), moves.features], dim=1))
        logits = torch.zeros_like(action_mask, dtype=scores.dtype).index_put((moves.row, moves.action), scores[:, 0])
        return logits, self.value(summary)[:, 0]

    def _pass_messages(self, board: Board) -> tuple[Tensor, Tensor]:
        """A vector for each suit, (B, S, width), and a summary, (B, 2 * width)."""
        width, size = self.embed_suit.out_features, board.ends.shape[1]
        shared, summary = self.embed_overall(board.overall).split([width, 2 * width], dim=1)
        suits, summary = torch.relu(self.embed_suit(board.suits) + shared[:, None]), torch.relu(summary)
        # With the suit itself as one more kind of link, a single product gathers all the messages to a suit.
        itself = self.features.eye.expand_as(board.links[:, :1])
        links = torch.cat([itself, board.links * (3.5 / size)], dim=1).transpose(1, 2).flatten(1, 2)
        pools = torch.stack([torch.full_like(board.ends, 1 / size), board.ends.clamp(max=1) / 4], dim=1)
        for one_round in self.rounds:
            suits, summary = one_round(suits, summary, links, pools)
        return suits, summary


def build_suit(encoding: Encoding, _given: None, width: int, rounds: int) -> Model:
    return MaskedPolicy(SuitNetwork(encoding, width, rounds))


def _head(*sizes: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(sizes):
        layers += [nn.Linear(inputs, outputs), nn.ReLU()]
    last = nn.Linear(sizes[-1], 1)
    nn.init.normal_(last.weight, std=0.01)  # so that training starts from even odds
    return nn.Sequential(*layers, last)
