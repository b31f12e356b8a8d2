"""Three pieces of table wisdom put to the test at two-player Cross. docs/strategy.md quotes its table.

Each row plays the same positions twice. One thing differs between the two plays, and one agent makes every other move.
"""

import argparse
from collections.abc import Callable, Iterator

import numpy as np

from cross_env import Game
from cross_env.agents.player import Player
from cross_env.api.loading import resolve_player
from cross_env.cli.flags import AGENT_HELP, count
from cross_env.engine import SKIP_FORCED, GameArray
from cross_env.evaluation.intervals import Tally, bounded_interval
from cross_env.rules.variants import make_rules
from cross_env.util.arrays import Array
from cross_env.util.seeds import derive_seeds, generator

RULES = make_rules("cross", players=2)
DOUBLES = np.arange(RULES.suits) * (RULES.suits + 1)  # their action ids
IS_DOUBLE = np.isin(np.arange(RULES.num_actions), DOUBLES)
DEALS_AT_ONCE = 2000

# An experiment takes fresh deals. For each of its rows it yields the gain in every deal that the row applies to.
Gains = Iterator[tuple[str, Array]]
Experiment = Callable[[GameArray, Player, np.random.Generator], Gains]


def finish_hands(games: GameArray, agent: Player, sides: Array | int) -> Array:
    """Play each game's present hand out with `agent` in every seat. Returns the side's share of each win."""
    while len(rows := games.unfinished()):
        games.step_unchecked(rows, agent.choose(games, rows), SKIP_FORCED)
    return games.win_shares(sides)


def legal_masks(games: GameArray, rows: Array) -> Array:
    masks = np.zeros((len(rows), RULES.num_actions), bool)
    for mask, row in zip(masks, rows.tolist(), strict=True):
        mask[games.legal(row)] = True
    return masks


def choose_among(agent: Player, games: GameArray, rows: Array, allowed: Array) -> Array:
    """The agent's move in copies of the games whose legal moves are cut down to `allowed`."""
    narrowed = games.with_moves(rows, allowed)
    return agent.choose(narrowed, narrowed.rows)


def share_after(games: GameArray, rows: Array, actions: Array, agent: Player) -> Array:
    """The mover's share of the win after each action."""
    trials = games.take(rows)
    trials.step(trials.rows, actions, SKIP_FORCED)
    return finish_hands(trials, agent, games.turn[rows])


def longest_suit(deals: GameArray, agent: Player, random: np.random.Generator) -> Gains:
    held = legal_masks(deals, deals.rows)[:, DOUBLES]
    hands = (deals.hand(row, seat) for row, seat in enumerate(deals.turn.tolist()))
    lengths = np.array([[sum(suit in tile for tile in hand) for suit in range(RULES.suits)] for hand in hands]) * held
    longest = lengths == lengths.max(axis=1, keepdims=True)
    rows = np.flatnonzero((held.sum(axis=1) > 1) & (longest.sum(axis=1) == 1))
    advised, others = longest[rows].argmax(axis=1), (held & ~longest)[rows]

    shares = share_after(deals, rows, DOUBLES[advised], agent)
    rivals = (others * (1 + random.random(others.shape))).argmax(axis=1)
    gains = shares - share_after(deals, rows, DOUBLES[rivals], agent)
    yield "Lead the longest suit's double, not another double", gains
    yield "... where that suit is longer by two or more", gains[lengths[rows, advised] - lengths[rows, rivals] > 1]
    yield "... where the other double is heavier", gains[rivals > advised]


def has_the_choice(games: GameArray, rows: Array) -> tuple[Array, Array]:
    """The legal moves, and whether they include both a double and another tile."""
    masks = legal_masks(games, rows)
    return masks, np.logical_and(masks[:, IS_DOUBLE].any(axis=1), masks[:, ~IS_DOUBLE].any(axis=1))


def shed_doubles(deals: GameArray, agent: Player, random: np.random.Generator) -> Gains:
    seats = random.integers(RULES.players, size=len(deals))
    reached = np.zeros(len(deals), bool)
    while len(rows := np.setdiff1d(deals.unfinished(), np.flatnonzero(reached))):
        reached[rows] = has_the_choice(deals, rows)[1] & (deals.turn[rows] == seats[rows])
        rows = rows[~reached[rows]]
        deals.step(rows, agent.choose(deals, rows), SKIP_FORCED)

    rows = np.flatnonzero(reached)
    masks = legal_masks(deals, rows)
    shed, kept = (
        share_after(deals, rows, choose_among(agent, deals, rows, masks & kind), agent)
        for kind in (IS_DOUBLE, ~IS_DOUBLE)
    )
    yield "Shed a double at the first chance, not another tile", shed - kept
    free = finish_hands(deals.take(rows), agent, seats[rows])
    yield "Shed at every chance, not when the agent sees fit", always_shedding(deals.take(rows), agent) - free


def always_shedding(games: GameArray, agent: Player) -> Array:
    """The share of the win of the seat now to move, if it lays a double whenever it can."""
    seats = games.turn[games.rows]
    while len(rows := games.unfinished()):
        masks, has_choice = has_the_choice(games, rows)
        masks[has_choice & (games.turn[rows] == seats[rows])] &= IS_DOUBLE
        games.step(rows, choose_among(agent, games, rows, masks), SKIP_FORCED)
    return finish_hands(games, agent, seats)


def the_lead(deals: GameArray, agent: Player, random: np.random.Generator) -> Gains:
    leaders, swapped = deals.turn[deals.rows], deals.take(deals.rows)
    for row in deals.rows.tolist():
        swapped.set_deal(row, Game._of(deals.take([row])).deal | {"leader": 1 - int(leaders[row])})
    holds_double = [legal_masks(games, games.rows)[:, DOUBLES].any(axis=1) for games in (deals, swapped)]
    gains = finish_hands(deals, agent, leaders) - finish_hands(swapped, agent, leaders)
    yield "Have the lead, not the reply", gains
    yield "... where both players hold a double", gains[holds_double[0] & holds_double[1]]


EXPERIMENTS: tuple[Experiment, ...] = (longest_suit, shed_doubles, the_lead)


def measure(agent: Player, deals: int, seed: int) -> dict[str, Tally]:
    seeds, tallies = derive_seeds("evaluation", seed, deals), dict[str, Tally]()
    for start in range(0, deals, DEALS_AT_ONCE):
        some = seeds[start : start + DEALS_AT_ONCE]
        for experiment in EXPERIMENTS:
            games = GameArray(RULES, len(some))
            games.start(games.rows, some)
            random = generator("seats", int(some[0]))
            for title, gains in experiment(games, agent.fork(int(some[0])), random):
                tallies[title] = tallies.get(title, Tally()) + Tally.of(gains)
    return tallies


def markdown(tallies: dict[str, Tally]) -> str:
    lines = ["| advice | deals | gain in win chance, points | 95% interval |", "|---|--:|--:|--:|"]
    for title, tally in tallies.items():
        if tally.count:
            low, high = (100 * end for end in bounded_interval(tally, low=-1))
            lines.append(f"| {title} | {tally.count:,} | {100 * tally.mean:+z.1f} | {low:+z.1f} to {high:+z.1f} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", help=f"{AGENT_HELP} (default: expert if it is there, else heuristic)")
    parser.add_argument("--deals", type=count, default=40_000, help="for each experiment (default: 40000)")
    parser.add_argument("--seed", type=count, default=0)
    arguments = parser.parse_args()
    name = arguments.agent or "expert"
    try:
        tallies = measure(resolve_player(name, RULES, arguments.seed), arguments.deals, arguments.seed)
    except ValueError as error:
        parser.error(str(error))
    print(f"Played by `{name}`: {arguments.deals:,} deals from seed {arguments.seed}.\n\n{markdown(tallies)}")


if __name__ == "__main__":
    main()
