"""Play an agent against OpenSpiel's information-set Monte Carlo tree search, each deal once from each seat."""

import argparse

from recipe import AGENT_HELP, count, mistakes_in_one_line, parse_with_rules, report

import cross_env
from cross_env.integrations.openspiel import IsmctsAgent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", help=AGENT_HELP)
    parser.add_argument("--simulations", type=count, default=1000, help="for each move (default: 1000)")
    parser.add_argument("--uct-c", type=float, default=2.0, help="the search's exploration constant (default: 2)")
    parser.add_argument("--hands", type=count, default=200, help="(default: 200)")
    parser.add_argument("--seed", type=count, default=0)
    arguments, rules = parse_with_rules(parser)
    with mistakes_in_one_line():
        search = IsmctsAgent(arguments.simulations, arguments.seed, arguments.uct_c)
        rules = {"players": 2, **rules}
        results = cross_env.evaluate(arguments.agent, search, arguments.hands, arguments.seed, progress=True, **rules)
        report(arguments.agent, results)


if __name__ == "__main__":
    main()
