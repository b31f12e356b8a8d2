"""Positions to draw, and a real table server on loopback."""

import random
import threading
from contextlib import contextmanager

import cross_env


def random_positions(seed, **options):
    """A hand before its first move and after every move."""
    game, chance = cross_env.Game(**options, seed=seed), random.Random(seed)
    positions = [game.copy()]
    while not game.over:
        game.play(chance.choice(game.legal_moves()))
        positions.append(game.copy())
    return positions


def tile_of(name):
    return tuple(sorted(map(int, name.split("@")[0].split("-")), reverse=True))


@contextmanager
def serving(*own_agents, seed=5, pace=0):
    """The address of a server whose every table has the deal of `seed`."""
    from cross_env.play import server
    from cross_env.play.lobby import Lobby
    from cross_env.play.roster import Roster

    with server.listen("127.0.0.1", 0) as listener:
        running, address = server.make_server(Lobby(Roster(own_agents), pace, seed), listener), server.address(listener)
        thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address
        finally:
            running.should_exit = True
            thread.join(30)
