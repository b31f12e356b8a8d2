"""Expert iteration in a small two-player game, judged by an exact best response.

Each round the network plays itself, a search values every move in the positions that it met, and the network learns
what the search found. The search deals the hidden tiles by the network's own belief. The judge steers nothing.
"""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

import cross_env

TRUST = 10.0  # how far a move's logit is pushed by each unit of reward that the search finds
MEMORY = 0.7  # the share of its logits that the policy keeps from round to round, so that no move dies out
UPDATES, MINIBATCH, LEARNING_RATE = 200, 256, 0.003


class Network(nn.Module):
    def __init__(self, observation_size: int, num_actions: int, tiles: int, width: int = 128) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(observation_size, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.policy, self.belief = nn.Linear(width, num_actions), nn.Linear(width, tiles)

    def forward(self, observation: Tensor, action_mask: Tensor) -> dict[str, Tensor]:
        hidden = self.body(observation)
        return {"logits": self.policy(hidden).masked_fill(action_mask == 0, -1e9), "belief": self.belief(hidden)}


def search(batch: cross_env.BatchEnv, network: Network, deals: int, seed: int) -> Tensor:
    """(rows, actions): the mover's mean reward after each legal move. A row's moves are all tried on the same deals."""
    step = batch.observe()
    rows, moves = step.action_mask.nonzero()
    sampled = batch.sample(deals, seed, belief=network)
    trials = sampled.take((rows[:, None] * deals + np.arange(deals)).ravel())
    trials.step(moves.repeat(deals))
    rewards = trials.play_out(network).reshape(len(rows), deals, -1).mean(axis=1)
    values = np.zeros(step.action_mask.shape, np.float32)
    values[rows, moves] = rewards[np.arange(len(rows)), step.seat[rows]]
    return torch.from_numpy(values)


@torch.no_grad()
def lessons(batch: cross_env.BatchEnv, network: Network, deals: int, other_hands: slice) -> Iterator[list[Tensor]]:
    """For each turn of self-play: the observations, the masks, the search's policy, and the true other hands."""
    step = batch.reset()
    while len(playing := np.flatnonzero(step.action_mask.any(axis=1))):
        batch = batch.take(playing)
        observation, mask = torch.from_numpy(step.observation[playing]), torch.from_numpy(step.action_mask[playing])
        values = search(batch, network, deals, seed=int(torch.randint(2**62, ())))
        policy = (MEMORY * network(observation, mask)["logits"] + TRUST * values).softmax(dim=1)
        yield [observation, mask, policy, torch.from_numpy(batch.state()[:, other_hands])]
        step = batch.step(policy.multinomial(1)[:, 0].numpy())


def expert_iteration(rounds: int, hands: int, deals: int, seed: int, **rules: Any) -> Iterator[Network]:
    """The network: at first, and after each round."""
    torch.manual_seed(seed)
    batch = cross_env.BatchEnv(num_envs=hands, seed=seed, **rules)
    other_hands = cross_env.observation_slices(observation="state", **rules)["other_hands"]
    yield (network := Network(batch.observation_size, batch.num_actions, other_hands.stop - other_hands.start))
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.05, rounds)
    for _ in range(rounds):
        data = [torch.cat(part) for part in zip(*lessons(batch, network, deals, other_hands), strict=True)]
        for chosen in torch.randint(len(data[0]), (UPDATES, MINIBATCH)):
            observation, mask, policy, held = (part[chosen] for part in data)
            output = network(observation, mask)
            loss = functional.cross_entropy(output["logits"], policy)
            loss += functional.binary_cross_entropy_with_logits(output["belief"], held)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        schedule.step()
        yield network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=8, help="default: %(default)s")
    parser.add_argument("--hands", type=int, default=2048, help="of self-play in each round (default: %(default)s)")
    parser.add_argument("--deals", type=int, default=8, help="on which a move is tried (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--variant", default="block", help="default: %(default)s")
    parser.add_argument("--max-pip", type=int, default=3, help="default: %(default)s")
    args = parser.parse_args()
    rules = {"variant": args.variant, "players": 2, "max_pip": args.max_pip}
    torch.set_num_threads(1)  # more only slow a network so small
    try:
        for number, network in enumerate(expert_iteration(args.rounds, args.hands, args.deals, args.seed, **rules)):
            best = cross_env.exploit(network, method="exact", progress=False, **rules).win_rate
            print(f"round {number}: a best response wins {best:.2%}", flush=True)
    except ValueError as error:
        parser.exit(2, f"{parser.prog}: error: {error}\n")


if __name__ == "__main__":
    main()
