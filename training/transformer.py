"""A small transformer over the moves of a hand, beside the default network at equal steps and at equal time.

The `history` encoding is the `belief` encoding, and then a token for each move: oldest first, with zeros after the
last. With A actions and T tiles, a token is `1 + place * (A + T) + code`. The place is the mover's, counted from the
observer. The code is the action id, or for the observer's own draw A + the tile drawn.
"""

import argparse
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

import cross_env


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.norm = heads, nn.LayerNorm(width)
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, tokens: Tensor, present: Tensor, wanted: int) -> Tensor:
        """The first `wanted` tokens, after they have attended to all that are present."""
        normed = self.norm(tokens)
        parts = self.query(normed[:, :wanted]), self.key(normed), self.value(normed)
        query, key, value = (part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in parts)
        attended = nn.functional.scaled_dot_product_attention(query, key, value, present[:, None, None])
        tokens = tokens[:, :wanted] + self.out(attended.transpose(1, 2).flatten(2))
        return tokens + self.mlp(tokens)


class Transformer(nn.Module):
    """Reads one token that sums up the position, and then the latest `window` moves, newest first.

    Two things keep it cheap. Most of `history` is padding, which the window leaves out. And the heads read only the
    first token, so the last block works out no other.
    """

    observation = "history"

    def __init__(self, window: int = 16, width: int = 32, layers: int = 2, heads: int = 2, **rules: Any) -> None:
        super().__init__()
        batch = cross_env.BatchEnv(num_envs=1, observation=self.observation, **rules)
        fields, players = batch.observation_slices, batch.rules.players
        self.history, self.held, tiles = fields["history"], fields["held"], fields["hand"].stop - fields["hand"].start
        self.position = nn.Sequential(nn.Linear(self.history.start, 4 * width), nn.ReLU())
        self.summary = nn.Linear(4 * width, width)
        self.move = nn.Embedding(1 + players * (batch.num_actions + tiles), width)
        self.age = nn.Parameter(torch.randn(window, width))
        self.blocks = nn.ModuleList(Block(width, heads) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        self.policy, self.value, self.belief = (
            nn.Linear(5 * width, size) for size in (batch.num_actions, 1, (players - 1) * tiles)
        )

    def forward(self, observation: Tensor, action_mask: Tensor) -> dict[str, Tensor]:
        history, window = observation[:, self.history].long(), self.age.shape[0]
        times = (history > 0).sum(dim=1, keepdim=True) - torch.arange(window + 1, device=history.device)
        moves = self.move(history.gather(1, times[:, 1:].clamp(min=0))) + self.age
        position = self.position(observation[:, : self.history.start])
        tokens = torch.cat([self.summary(position)[:, None], moves], dim=1)
        for block in self.blocks:
            tokens = block(tokens, present=times >= 0, wanted=1 if block is self.blocks[-1] else window + 1)
        hidden = torch.cat([position, self.norm(tokens[:, 0])], dim=1)
        counted = observation[:, self.held].logit(eps=1e-4)  # so the belief need only learn what counting misses
        return {"logits": self.policy(hidden), "value": self.value(hidden), "belief": counted + self.belief(hidden)}


def measure(name: str, out: Path, hands: int, **settings: Any) -> float:
    """Train on one core, and print how the agent does. Returns the seconds of training, without the export."""
    runs: list[Any] = []
    agent = cross_env.train(settings, out, threads=1, evaluation_hands=0, progress=False, callback=runs.append)
    (result,), steps, seconds = (
        cross_env.evaluate(agent, "heuristic", hands),
        runs[-1].steps,
        runs[-1].metrics["seconds"],
    )
    low, high = result.ci95
    print(f"{name}: {steps:,} steps in {seconds:.0f} s win {result.win_rate:.1%} ({low:.1%} to {high:.1%})", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("runs", "transformer"), help="gets three run folders")
    parser.add_argument("--steps", type=float, default=1.15e6, help="default: %(default)g")
    parser.add_argument("--hands", type=float, default=2e4, help="against heuristic (default: %(default)g)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--variant", default="cross", help="default: %(default)s")
    args = parser.parse_args()
    shared: dict[str, Any] = {"hands": args.hands, "seed": args.seed, "variant": args.variant}
    torch.manual_seed(args.seed)
    try:
        own: dict[str, Any] = {"network": Transformer(variant=args.variant), "observation": "history"}
        seconds = measure("transformer", args.out / "transformer", steps=args.steps, **own, **shared)
        measure("default network, equal steps", args.out / "equal-steps", steps=args.steps, **shared)
        measure("default network, equal time", args.out / "equal-time", seconds=seconds, **shared)
    except (ValueError, OSError) as error:
        parser.exit(2, f"{parser.prog}: error: {error}\n")


if __name__ == "__main__":
    main()
