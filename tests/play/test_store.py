"""The tables file: what it keeps, whom it lets read it, and what it survives."""

import json
import os
import random
import shutil
import signal
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import httpx
import pytest
from play_support import (
    CROSS,
    SEED,
    Player,
    connect,
    join,
    play_out,
    refused,
    serve_command,
    serving,
    sit,
    sit_with_friend,
    until,
)
from support import DATA

import cross_env
from cross_env.play.server.store import Store
from cross_env.play.table.seating import token_from

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals or permissions")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "kept" / "tables.sqlite"


@contextmanager
def client_of(file, *own_agents):
    with serving(*own_agents, tables=file) as address, connect(address) as client:
        yield client


def execute(file, statement):
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_a_match_goes_on_after_a_restart_with_the_same_deals(file):
    rules = {"variant": "all_fives", "match": True, "next_leader": "winner"}
    with client_of(file) as client:
        players = sit_with_friend(client, rules)
        play_out(players)
        before = players[0].post("next", after=0).json()
        invitation = sit(client, CROSS, "Friend").state["invitations"]["1"]
    with client_of(file) as client:
        players = [Player(client, player.token) for player in players]
        assert players[0].state == before and join(client, invitation).state["viewer"] == 1
        players[1].post("next", after=0).raise_for_status()
        play_out(players)
        hands = players[0].get("/record").json()["hands"]
    match = cross_env.Match(**rules, seed=SEED)
    for move in hands[0]["moves"]:
        match.play(move)
    assert hands[1]["deal"] == match.game.deal


def test_a_table_whose_agent_is_gone_says_so_and_takes_another(file):
    with client_of(file, "Mine=greedy") as client:
        token = sit(client, {"variant": "draw"}, "Mine").token
    with client_of(file) as client:
        player = Player(client, token)
        while not player.wait()["failure"]:
            player.move()
        player.post("agent", seat=1, opponent="Greedy").raise_for_status()
        assert player.finish_hand()["finished"]


def test_a_server_killed_at_random_moments_loses_no_confirmed_move(file):
    rules, chance = {"variant": "mexican_train", "players": 3, "match": True}, random.Random(0)
    confirmed = {}

    def play_on(player):
        with suppress(httpx.TransportError):
            while True:
                confirmed[player.token] = state = player.wait()
                after = player.post("next", after=state["handNumber"]).json() if state["result"] else player.move()
                confirmed[player.token] = after

    def progress(state):
        return state["handNumber"], len(state["log"])

    for _ in range(4):
        with serve_command("--tables", file) as (process, address), connect(address) as client:
            players = [Player(client, token) for token in confirmed]
            for player in players:
                before, now = confirmed[player.token], player.state
                assert progress(now) >= progress(before) and now["version"] >= before["version"]
                assert now["handNumber"] > before["handNumber"] or now["log"][: len(before["log"])] == before["log"]
            players = players or [sit(client, rules, "Greedy", "Random") for _ in range(3)]
            start = {player.token: player.state for player in players}
            confirmed.update(start)
            with ThreadPoolExecutor(3) as pool:
                playing = pool.map(play_on, players)
                try:
                    until(lambda start=start: all(confirmed[token]["log"] != start[token]["log"] for token in start))
                    time.sleep(chance.uniform(0, 0.4))
                finally:
                    process.kill()
                list(playing)
    assert execute(file, "PRAGMA integrity_check") == [("ok",)]


def test_a_move_that_cannot_be_stored_is_not_made(file):
    with client_of(file) as client:
        player = sit(client, CROSS, "Random")
        before = player.wait()
        execute(file, "CREATE TRIGGER full BEFORE UPDATE ON tables BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
        refused(player.post("move", version=before["version"], move=before["moves"][0]["move"]), 503, "disk is full")
        assert player.state == before
        execute(file, "DROP TRIGGER full")
        assert player.finish_hand()["finished"]


def test_a_commit_waits_for_the_journals_folder_too(file):
    """No test can cut the power, so this one reads the setting: 3 is EXTRA."""
    with closing(Store(file)) as store:
        assert store._database.execute("PRAGMA synchronous").fetchone() == (3,)


def test_two_servers_share_a_file(file):
    with client_of(file) as one, client_of(file) as other:
        host, friend = sit_with_friend(one, {"variant": "block"})
        assert play_out([host, Player(other, friend.token)])["finished"]


def test_a_full_file_drops_only_what_is_finished_or_long_abandoned(file, monkeypatch):
    monkeypatch.setattr("cross_env.play.server.lobby.MAX_OPEN_TABLES", 2)
    monkeypatch.setattr("cross_env.play.server.store.MAX_STORED_TABLES", 3)

    def age_first_table(days):
        execute(file, f"UPDATE tables SET keep = keep - {days} * 24 * 3600 WHERE rowid = 1")

    with client_of(file) as client:
        waiting, in_play, untouched = players = [sit(client, CROSS, other) for other in ("Friend", "Random", "Random")]
        in_play.move()
        before = in_play.wait()
        age_first_table(29)
        refused(client.post("tables", json={"rules": CROSS, "opponents": ["Random"]}), 429, "the server is full")
        assert in_play.state == before and waiting.state["absent"] == [1] and untouched.wait()["moves"]

        in_play.finish_hand()
        players.append(sit(client, CROSS, "Friend"))
        assert [player.get().status_code for player in players] == [200, 404, 200, 200]
        age_first_table(2)
        sit(client, CROSS, "Friend")
        assert [player.get().status_code for player in players] == [404, 404, 200, 200]


def test_a_full_file_from_the_first_release_keeps_a_table_that_waits_for_a_friend(tmp_path, monkeypatch):
    monkeypatch.setattr("cross_env.play.server.store.MAX_STORED_TABLES", 1)
    file = shutil.copy(DATA / "frozen" / "tables-v1.sqlite", tmp_path)
    execute(file, f"UPDATE tables SET keep = {time.time()}")  # as it stored a table at which nobody had moved
    tables = execute(file, "SELECT * FROM tables")
    with client_of(file) as client:
        refused(client.post("tables", json={"rules": CROSS, "opponents": ["Random"]}), 429, "the server is full")
    assert execute(file, "SELECT * FROM tables") == tables


def test_a_damaged_table_spoils_no_other(file):
    with client_of(file) as client:
        tokens = [sit(client, CROSS, "Friend").token for _ in range(2)]
    execute(file, "UPDATE tables SET state = substr(state, 1, 99) WHERE rowid = 1")
    with client_of(file) as client:
        refused(Player(client, tokens[0]).get(), 422, "damaged")
        Player(client, tokens[0]).leave()
        assert Player(client, tokens[1]).state["absent"] == [1]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA user_version = 2", "format version 2"),
        ("PRAGMA application_id = 1", "another program's"),
        (None, "not a database"),
    ],
)
def test_a_file_that_is_not_ours_is_refused_and_left_alone(file, statement, cause):
    Store(file).close()
    execute(file, statement) if statement else file.write_text("my notes\n" * 100)
    content = file.read_bytes()
    with pytest.raises(ValueError, match=cause):
        Store(file)
    assert file.read_bytes() == content


@posix
def test_serve_keeps_a_private_file_in_the_data_folder(tmp_path):
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    with (
        serve_command("--agent", "Mine=greedy", env=environment, umask=0) as (process, address),
        connect(address) as client,
    ):
        assert "<title>Cross Dominoes" in client.get(address).text
        assert sit(client, CROSS, "Mine").state["names"] == ["You", "Mine"]
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0 and "Traceback" not in process.stderr.read()
        file = tmp_path / "cross-dominoes" / "tables.sqlite"
        assert f"kept in {file}" in process.stdout.read()
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    file.chmod(0o644)
    Store(file).close()
    assert file.stat().st_mode & 0o777 == 0o600


def test_the_frozen_file_opens_and_play_goes_on(tmp_path):
    """Never regenerate it. A new layout needs a new version, and a new sample."""
    expected = json.loads((DATA / "frozen" / "tables-v1.json").read_text())
    with client_of(shutil.copy(DATA / "frozen" / "tables-v1.sqlite", tmp_path)) as client:
        for token, facts in expected["seats"].items():
            state = Player(client, token).state
            assert {name: state[name] for name in facts} == facts
        ana, ben, waiting, *_ = (Player(client, token) for token in expected["seats"])
        assert ana.get("/record").json() == expected["record"]
        assert ben.post("next", after=0).json()["seats"][1]["hand"] == expected["next hand"]
        assert join(client, waiting.state["invitations"]["1"]).state["viewer"] == 1
        assert Player(client, expected["rematch"][0]).post("rematch").json()["table"] == expected["rematch"][1]


def test_the_frozen_file_with_a_player_who_was_replaced_opens(tmp_path):
    with client_of(shutil.copy(DATA / "frozen" / "tables-v1-unseated.sqlite", tmp_path)) as client:
        replaced = Player(client, token_from("the key of a frozen sample", "host"))
        refused(replaced.get(), 410, "The agent Greedy has it now")
        assert replaced.get("/review").json()["names"] == ["You", "Ben"]


def test_the_frozen_file_with_a_history_of_its_seats_opens(tmp_path):
    expected = json.loads((DATA / "frozen" / "tables-v1-seats.json").read_text())
    with client_of(shutil.copy(DATA / "frozen" / "tables-v1-seats.sqlite", tmp_path)) as client:
        newcomer, waiting = (Player(client, token).state for token in expected["tokens"])
        assert [turn["text"] for turn in newcomer["log"]] == expected["log"] and "Ben lays" in str(expected["log"])
        assert waiting["vacancies"] == [{"seat": 1, "text": "Cy has declined the rematch."}]
        refused(client.post("join", json={"invitation": expected["invitation"]}), 404, "has been used")
