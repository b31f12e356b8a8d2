"""Policy-space response oracles (PSRO) in a small two-player game, judged by an exact best response.

Each round trains a response to the mixture, and adds it to the population. The next mixture is an equilibrium of the
game in which each side picks one member. The judge steers nothing.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import cross_env

RESPONSE = {"entropy_start": 0.1, "entropy_end": 0.02, "gae_lambda": 1, "learning_rate": 0.015, "evaluation_hands": 0}


def equilibrium(payoffs: np.ndarray, iterations: int = 20_000) -> np.ndarray:
    """Weights that no row beats in a symmetric zero-sum game, to the nearest percent, by regret matching+."""
    regrets, total = np.zeros(len(payoffs)), np.zeros(len(payoffs))
    for iteration in range(1, iterations + 1):
        weights = (regrets + 1e-12) / (regrets + 1e-12).sum()
        regrets = np.maximum(regrets + payoffs @ weights, 0)
        total += iteration * weights
    return (total / total.sum()).round(2)


def psro(out: Path, rounds: int, steps: int, hands: int, seed: int, **rules: Any) -> Iterator[dict[Any, float]]:
    """The weight of each member: at first, and after each round."""
    population, payoffs, init = [cross_env.load_agent("heuristic", **rules)], np.zeros((1, 1)), None
    yield (weights := {population[0]: 1.0})
    for number in range(1, rounds + 1):
        run, against = out / f"response-{number}", {"opponents": [cross_env.mixture(weights)], "share": 1}
        settings = {"steps": steps, "seed": seed * rounds + number, "init": init, **RESPONSE, **against, **rules}
        response, init = cross_env.load_agent(cross_env.train(settings, run, progress=False), temperature=1), run
        edges = np.array([result.win_rate - 0.5 for result in cross_env.evaluate(response, population, hands, seed)])
        population, payoffs = [*population, response], np.block([[payoffs, -edges[:, None]], [edges, 0]])
        yield (weights := dict(zip(population, equilibrium(payoffs).tolist(), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs", "psro"), help="gets a run folder for each response")
    parser.add_argument("--rounds", type=int, default=6, help="default: %(default)s")
    parser.add_argument("--steps", type=float, default=8e5, help="for each response (default: %(default)g)")
    parser.add_argument("--hands", type=float, default=5e4, help="for each pair of members (default: %(default)g)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--variant", default="block", help="default: %(default)s")
    parser.add_argument("--max-pip", type=int, default=3, help="default: %(default)s")
    args = parser.parse_args()
    rules = {"variant": args.variant, "players": 2, "max_pip": args.max_pip}
    try:
        for weights in psro(args.out, args.rounds, args.steps, args.hands, args.seed, **rules):
            best = cross_env.exploit(cross_env.mixture(weights), method="exact", progress=False, **rules).win_rate
            print(f"a best response wins {best:.2%} against the weights {list(weights.values())}", flush=True)
    except (ValueError, OSError) as error:
        parser.exit(2, f"{parser.prog}: error: {error}\n")


if __name__ == "__main__":
    main()
