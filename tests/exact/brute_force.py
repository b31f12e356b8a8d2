"""A best response the plain way: every deal and boneyard is a `Game`, and nothing is merged."""

from collections import defaultdict
from itertools import combinations, permutations

import cross_env
from cross_env.rules.notation import tile_name


def every_game(options):
    rules = cross_env.Game(players=2, **options).rules
    tiles = [tile_name(tile) for tile in range(rules.tiles) if tile not in rules.set_aside]
    for first in combinations(tiles, rules.hand_size):
        for second in combinations([tile for tile in tiles if tile not in first], rules.hand_size):
            rest = [tile for tile in tiles if tile not in first + second]
            for boneyard in [rest] if rules.draw == "none" else permutations(rest):
                for leader in (0, 1):
                    try:
                        yield cross_env.Game.from_deal(
                            hands=[first, second], boneyard=boneyard, leader=leader, **options
                        )
                    except ValueError as error:
                        assert "holds a double" in str(error)


def wins(games, seat, agent):
    """The seat's weighted wins at best, over (game, weight) pairs that it cannot tell apart so far."""
    total, turns = 0.0, defaultdict(list)
    while games:
        game, weight = games.pop()
        if game.over:
            total += weight * (seat in game.winners) / len(game.winners)
        elif game.turn == seat:
            turns[str(game.view().to_dict())].append((game, weight))
        else:
            policy = agent.policy(game.view())
            games += [(after(game, move), weight * chance) for move, chance in policy.items() if chance]
    for alike in turns.values():
        moves = alike[0][0].legal_moves()
        total += max(wins([(after(game, move), weight) for game, weight in alike], seat, agent) for move in moves)
    return total


def after(game, move):
    game = game.copy()
    game.play(move)
    return game


def best_win_rate(agent, options):
    games = list(every_game(options))
    return sum(wins([(game, 1) for game in games], seat, agent) for seat in (0, 1)) / (2 * len(games))
