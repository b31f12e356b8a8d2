"""PPO self-play on BatchEnv, in one file that is meant to be copied and changed.

One network plays every seat. `cross-dominoes train` is faster and can resume; this is the one to read.
"""

import argparse
import time
from dataclasses import dataclass, fields
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.distributions import Categorical

import cross_env
from cross_env.integrations.networks import universal_network


@dataclass
class Args:
    """Each of these is a flag, such as --learning-rate."""

    variant: str = "cross"
    players: int = 2
    seed: int = 0
    out: Path = Path("runs", "ppo_selfplay")  # the folder for agent.onnx
    device: str = "cpu"
    steps: int = 1_000_000  # decisions, over all seats
    num_envs: int = 256
    num_steps: int = 32  # moves in each game between updates
    update_epochs: int = 1
    num_minibatches: int = 16
    learning_rate: float = 3e-3  # falls to zero over the run
    gae_lambda: float = 0.6  # there is no discount: a win counts the same whenever it comes
    clip_coef: float = 0.2
    ent_coef: float = 0.03
    vf_coef: float = 0.5
    max_grad_norm: float = 1.0
    evaluation_hands: int = 20_000


def policy(network: nn.Module, observations: Tensor, masks: Tensor) -> tuple[Categorical, Tensor]:
    """The distribution over the legal moves, and the mover's value."""
    logits, values = network(observations, masks)
    return Categorical(logits=logits.masked_fill(masks == 0, -1e9), validate_args=False), values


def advantages_by_seat(seats: Tensor, values: Tensor, rewards: Tensor, dones: Tensor, gae_lambda: float) -> Tensor:
    """Generalised advantages (steps, games), NaN for a seat's last move in a hand that the rollout leaves unfinished.

    `rewards` is (steps, games, players), and the rest are (steps, games). A move is judged by the same seat's next
    value, never by the next mover's: that one cannot see the hand which the move left.
    """
    games = torch.arange(seats.shape[1], device=seats.device)
    advantages = torch.empty_like(values)
    following = torch.full_like(rewards[0], torch.nan)  # by game and seat: the λ-return from its next turn on
    for step in reversed(range(len(seats))):
        following[dones[step]] = rewards[step, dones[step]]
        advantages[step] = following[games, seats[step]] - values[step]
        following[games, seats[step]] = values[step] + gae_lambda * advantages[step].nan_to_num()
    return advantages


def train(args: Args) -> nn.Module:
    torch.manual_seed(args.seed)
    envs = cross_env.BatchEnv(args.variant, args.num_envs, args.seed, players=args.players)
    network = universal_network(args.variant, players=args.players).to(args.device)  # or any such module
    optimizer = torch.optim.Adam(network.parameters(), eps=1e-5)
    batch_size = args.num_envs * args.num_steps
    iterations = max(args.steps // batch_size, 1)
    step, started = envs.reset(), time.perf_counter()

    for iteration in range(iterations):
        optimizer.param_groups[0]["lr"] = args.learning_rate * (1 - iteration / iterations)

        # Play. Each row shows its game to the seat that is to move, and a finished game is dealt again at once.
        rollout = []
        for _ in range(args.num_steps):
            observation, mask, seat = (torch.as_tensor(array, device=args.device) for array in step[:3])
            with torch.no_grad():
                distribution, value = policy(network, observation, mask)
            action = distribution.sample()
            step = envs.step(action.cpu().numpy())
            reward, done = (torch.as_tensor(array, device=args.device) for array in (step.rewards, step.done))
            rollout.append((observation, mask, action, distribution.log_prob(action), value, seat, reward, done))
        *decisions, seats, rewards, dones = map(torch.stack, zip(*rollout, strict=True))

        # Give each seat the credit for its own moves, and keep those whose outcome can be estimated.
        advantages = advantages_by_seat(seats, decisions[-1], rewards, dones, args.gae_lambda)
        known = ~advantages.isnan()
        observations, masks, actions, log_probs, values = (tensor[known] for tensor in decisions)
        advantages = advantages[known]
        returns = values + advantages
        if len(advantages) < args.num_minibatches:
            raise ValueError("a rollout is too small for its minibatches; raise --num-steps or --num-envs")
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)

        # Learn.
        for _ in range(args.update_epochs):
            for some in torch.randperm(len(advantages), device=args.device).tensor_split(args.num_minibatches):
                distribution, value = policy(network, observations[some], masks[some])
                ratio = (distribution.log_prob(actions[some]) - log_probs[some]).exp()
                clipped = ratio.clamp(1 - args.clip_coef, 1 + args.clip_coef)
                policy_loss = -torch.minimum(ratio * advantages[some], clipped * advantages[some]).mean()
                value_loss = (value - returns[some]).square().mean()
                entropy = distribution.entropy().mean()
                loss = policy_loss + args.vf_coef * value_loss - args.ent_coef * entropy

                optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(network.parameters(), args.max_grad_norm)
                optimizer.step()

        if iteration % 10 == 0 or iteration == iterations - 1:
            steps = (iteration + 1) * batch_size
            speed = steps / (time.perf_counter() - started)
            print(f"{steps:,} steps, {speed:,.0f}/s, value loss {value_loss.item():.3f}, entropy {entropy.item():.3f}")
    return network


def count(text: str) -> int:
    """An argparse type that also reads 1e6."""
    if not float(text).is_integer() or float(text) < 0:
        raise ValueError(text)
    return int(text) if text.isdecimal() else int(float(text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for field in fields(Args):
        kind = count if field.type is int else type(field.default)
        parser.add_argument(f"--{field.name.replace('_', '-')}", type=kind, default=field.default, help="%(default)s")
    args = Args(**vars(parser.parse_args()))
    if 0 in (args.num_steps, args.update_epochs, args.num_minibatches, args.evaluation_hands):
        parser.error("--num-steps, --update-epochs, --num-minibatches and --evaluation-hands must be at least 1")
    if (args.out / "agent.onnx").exists() or (args.out / "checkpoints").exists():
        parser.error(f"{args.out} holds an earlier run; choose another folder with --out")
    try:
        args.out.mkdir(parents=True, exist_ok=True)
        path = cross_env.export(train(args), args.out / "agent.onnx", variant=args.variant, players=args.players)
    except (ValueError, OSError) as error:
        parser.exit(2, f"{parser.prog}: error: {error}\n")
    for result in cross_env.evaluate(path, ["random", "heuristic"], args.evaluation_hands):
        low, high = result.ci95
        print(f"{path} wins {result.win_rate:.1%} ({low:.1%} to {high:.1%}) against {result.opponent}")


if __name__ == "__main__":
    main()
