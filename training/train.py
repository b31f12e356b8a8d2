"""Train, evaluate and export from Python: python training/train.py [CONFIG.toml] [--out DIR] [--steps N]"""

import argparse

import cross_env


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", nargs="?")
    parser.add_argument("--out")
    parser.add_argument("--steps")
    arguments = parser.parse_args()

    agent = cross_env.train(arguments.config, arguments.out, steps=arguments.steps)
    for result in cross_env.evaluate(agent, against=["random", "heuristic"]):
        low, high = result.ci95
        print(f"against {result.opponent}: {result.win_rate:.1%} ({low:.1%} to {high:.1%})")
    print(f"wrote {agent}")


if __name__ == "__main__":
    main()
