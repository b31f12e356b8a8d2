"""The peak memory of `cross-dominoes serve` when browsers ask the most of it. For Linux.

Every table has the largest set and eight seats. As many as the server holds are opened, each under rules of its own
and with networks that move. Then it is sent as many hints, and as many reviews of a whole hand, as it accepts at once.
"""

import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx

import cross_env
from cross_env.play.limits import MAX_LONG_JOBS, MAX_OPEN_TABLES, SEARCHES_AT_ONCE

RULES: dict[str, Any] = {"variant": "mexican_train", "players": 8, "max_pip": 18}


def let_agents_move(client: httpx.Client, number: int) -> None:
    opponents = ["Greedy"] * 3 + ["Easy", "Medium", "Expert", "Master" if number < SEARCHES_AT_ONCE else "Expert"]
    rules = RULES | {"hub": number % 16, "hand_size": 11 - number // 16}
    seat = {"X-Seat": client.post("tables", json={"rules": rules, "opponents": opponents}).json()["token"]}
    while True:
        state = client.get("seat", headers=seat).json()
        if any(turn["seat"] == len(opponents) for turn in state["log"]):
            return
        if moves := state["moves"]:
            client.post("seat/move", headers=seat, json={"version": state["version"], "move": moves[0]["move"]})
        else:
            time.sleep(0.5)


def seat_with_a_choice(client: httpx.Client) -> tuple[dict[str, str], int]:
    """The headers of a new table's seat that is to move, and the table's version."""
    opponents = ["Friend"] * (RULES["players"] - 1)
    while True:
        seats = [{"X-Seat": client.post("tables", json={"rules": RULES, "opponents": opponents}).json()["token"]}]
        for invitation in client.get("seat", headers=seats[0]).json()["invitations"].values():
            seats.append({"X-Seat": client.post("join", json={"invitation": invitation}).json()["token"]})
        mover = seats[client.get("seat", headers=seats[0]).json()["turn"]]
        if len((state := client.get("seat", headers=mover).json())["moves"]) > 1:
            return mover, state["version"]


def main() -> None:
    game = cross_env.Game(**RULES, seed=0)
    while not game.over:
        game.play(game.legal_moves()[0])

    command = [sys.executable, "-m", "cross_env", "serve", "--port", "0", "--pace", "0", "--tables", ":memory:"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, ThreadPoolExecutor(8) as pool:

        def report(stage: str) -> None:
            [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
            print(f"{int(kilobytes) / 1000:5.0f} MB after {stage}", flush=True)

        def hint(seat: tuple[dict[str, str], int]) -> None:
            client.post("seat/hint", headers=seat[0], json={"version": seat[1]}).raise_for_status()

        try:
            assert server.stdout
            [address] = re.findall(r"http://\S+", server.stdout.readline())
            client = httpx.Client(base_url=f"{address}api/", trust_env=False, timeout=None)
            list(pool.map(lambda number: let_agents_move(client, number), range(MAX_OPEN_TABLES)))
            seats = [seat_with_a_choice(client) for _ in range(MAX_LONG_JOBS)]
            report("opening the tables")
            list(pool.map(hint, seats))
            report("the hints")
            list(pool.map(lambda _: client.post("review", json=game.record()).raise_for_status(), seats))
            report("the reviews")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
