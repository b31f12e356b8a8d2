"""A best response the plain way: every deal and boneyard is a `Game`, and nothing is merged."""

import random
import zlib
from collections import defaultdict
from itertools import combinations, permutations

import cross_env
from cross_env.rules.notation import tile_name


class Moody:
    """Its policy depends on all that it has seen: its seat, its hand as dealt, and its draws in order."""

    def policy(self, view):
        chance = random.Random(zlib.crc32(f"{view.to_dict()}{view.observation().round(4)}".encode()))
        weights = {move: chance.choice([0, 1, 3]) + (move == view.legal_moves()[0]) for move in view.legal_moves()}
        return {move: weight / sum(weights.values()) for move, weight in weights.items()}

    def act(self, view):
        return random.choices(*zip(*self.policy(view).items(), strict=True))[0]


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


def wins(games, seat):
    """The seat's weighted wins at best, over (game, other player, weight) that it cannot tell apart so far."""
    total, turns = 0.0, defaultdict(list)
    while games:
        game, agent, weight = games.pop()
        if game.over:
            total += weight * (seat in game.winners) / len(game.winners)
        elif game.turn == seat:
            turns[str(game.view().to_dict())].append((game, agent, weight))
        else:
            policy = agent.policy(game.view())
            games += [(after(game, move), agent, weight * chance) for move, chance in policy.items() if chance]
    for alike in turns.values():
        moves = alike[0][0].legal_moves()
        total += max(wins([(after(game, move), *rest) for game, *rest in alike], seat) for move in moves)
    return total


def after(game, move):
    game = game.copy()
    game.play(move)
    return game


def best_win_rate(chances, options):
    """Against one of some agents, drawn by these chances before the deal."""
    games = list(every_game(options))
    starts = [(game, agent, chance) for game in games for agent, chance in chances.items()]
    return sum(wins(list(starts), seat) for seat in (0, 1)) / (2 * len(games))
