"""Positions to draw, a real table server on loopback, and people to sit at it."""

import os
import random
import re
import shutil
import ssl
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from functools import partial

import httpx
import pytest

import cross_env

CROSS = {"variant": "cross"}
SEED = 5
_NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # or each client would load the certificates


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


def program(*names):
    """Its path, which a variable such as CHROMIUM can give. Without it the test is skipped, except in CI."""
    variable, folders = names[0].upper(), f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    for name in (os.environ.get(variable), *names):
        if name and (path := shutil.which(name, path=folders)):
            return path
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is neither on PATH nor named by {variable}")


def until(condition):
    """Its first true value."""
    start = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - start
        assert waited < 180, "longer than compiling the engine takes"
        time.sleep(min(0.005 + waited / 5, 0.25))
    return value


@contextmanager
def serving(*own_agents, seed=SEED, pace=0, tables=":memory:", port=0):
    """The address of a server whose every table has the deal of `seed`."""
    from cross_env.play.server import listening
    from cross_env.play.server.lobby import Lobby
    from cross_env.play.server.store import Store
    from cross_env.play.table.roster import Roster

    lobby = Lobby(Store(tables), Roster(own_agents), pace, seed)
    with listening.listen("127.0.0.1", port) as listener, closing(lobby):
        running, address = listening.Server(lobby, listener), listening.address(listener)
        thread = threading.Thread(target=running.run, daemon=True)
        thread.start()
        try:
            yield address
        finally:
            running.stop()
            thread.join(30)


@contextmanager
def serve_command(*flags, **options):
    """The process of `cross-dominoes serve`, and its address."""
    command = [sys.executable, "-m", "cross_env", "serve", "--port", "0", "--pace", "0", *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process, re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
        finally:
            process.kill()


class Player:
    def __init__(self, client, token):
        self.client, self.token, self.headers = client, token, {"X-Seat": token}

    def get(self, path=""):
        return self.client.get(f"seat{path}", headers=self.headers)

    def post(self, path, **body):
        return self.client.post(f"seat/{path}", json=body, headers=self.headers)

    @property
    def state(self):
        return self.get().json()

    def wait(self):
        """Until there is something to do."""
        return until(lambda: ((state := self.state)["moves"] or state["result"] or state["failure"]) and state)

    def leave(self):
        self.client.delete("seat", headers=self.headers).raise_for_status()

    def move(self, state=None):
        """The first legal one, in a `state` that has just been fetched or else in the next that has any."""
        state = state or self.wait()
        return self.post("move", version=state["version"], move=state["moves"][0]["move"]).raise_for_status().json()

    def finish_hand(self):
        while not (state := self.wait())["result"]:
            assert not state["failure"]
            self.move(state)
        return self.state


def connect(address):
    return httpx.Client(base_url=f"{address}api/", trust_env=False, timeout=60, verify=_NO_TLS)


def sit(client, rules, *opponents, **fields):
    answer = client.post("tables", json={"rules": rules, "opponents": opponents, **fields})
    return Player(client, answer.raise_for_status().json()["token"])


def join(client, invitation, **fields):
    return Player(
        client, client.post("join", json={"invitation": invitation, **fields}).raise_for_status().json()["token"]
    )


def sit_with_friend(client, rules):
    host = sit(client, rules, "Friend")
    return host, join(client, host.state["invitations"]["1"])


def play_out(players):
    """The first player's state at the end of the hand."""
    state = players[0].state
    while not state["result"]:
        state = players[state["turn"]].move()
    return players[0].state


def hint_on_few_deals(monkeypatch, agent=None):
    """For tests to which a hint's precision is nothing."""
    from cross_env.api.advice import explained_advice

    monkeypatch.setattr(
        "cross_env.play.server.routes.explained_advice", partial(explained_advice, agent=agent, deals=16)
    )


def refused(response, status, cause):
    assert response.status_code == status and cause in response.json()["error"]
