"""The table's server, over HTTP on loopback."""

import json
import random
import re
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
from play_support import (
    CROSS,
    SEED,
    Player,
    connect,
    hint_on_few_deals,
    play_out,
    random_positions,
    refused,
    serving,
    sit,
    sit_with_friend,
    tile_of,
    until,
)
from support import DATA, HOUSE_GAMES, MATCHES, VARIANTS, label

import cross_env
from cross_env.cli import main
from cross_env.play import limits


class Dawdler:
    thinking, may_move = threading.Event(), threading.Event()

    def act(self, view):
        self.thinking.set()
        self.may_move.wait(60)
        return view.legal_moves()[0]


class Cheat:
    def act(self, view):
        return "pass"


@pytest.fixture(scope="module")
def client():
    with serving(f"{__name__}:Dawdler", f"{__name__}:Cheat", seed=SEED) as address, connect(address) as client:
        yield client


def tiles_named(data, key=None):
    """Every tile in a response, as a pair of numbers or in text, but for the doubles that the rules ask for."""
    if isinstance(data, dict):
        return {tile for name, value in data.items() if name != "guide" for tile in tiles_named(value, name)}
    if isinstance(data, list):
        if (
            len(data) == 2
            and all(type(item) is int for item in data)
            and key not in ("suits", "doubles", "people", "ends")
        ):
            return {tuple(sorted(data, reverse=True))}
        return {tile for item in data for tile in tiles_named(item)}
    tiles = set(map(tile_of, re.findall(r"\b\d+-\d+\b", data))) if isinstance(data, str) else set()
    explains_rules = key in ("demand", "about") or "-" in str(key)  # the last is why a tile does not fit
    return {tile for tile in tiles if not (explains_rules and tile[0] == tile[1])}


@pytest.mark.parametrize("variant", VARIANTS)
def test_no_response_holds_a_hidden_tile(client, variant, monkeypatch):
    hint_on_few_deals(monkeypatch)
    rules = {"variant": variant, "players": 2, **({"max_pip": 6, "hand_size": 7} if "_" in variant else {})}
    players, game, chance = sit_with_friend(client, rules), cross_env.Game(**rules, seed=SEED), random.Random(0)

    def check(seat, response):
        named = tiles_named(response.json())
        assert game.over or not named & set(map(tile_of, [*game.hands[1 - seat], *game.boneyard]))
        return named

    while not game.over:
        seat, move = game.turn, chance.choice(game.legal_moves())
        for other, player in enumerate(players):
            answer = player.get()
            assert check(other, answer) >= set(map(tile_of, game.hands[other]))
            assert player.get("/record").status_code == 409
        version = answer.json()["version"]
        check(seat, players[seat].post("move", version=version, move="nonsense"))
        check(1 - seat, players[1 - seat].post("move", version=version, move="draw"))
        if len(game.history) == 5:
            check(seat, players[seat].post("hint", version=version).raise_for_status())
        game.play(move)
        check(seat, players[seat].post("move", version=version, move=move).raise_for_status())
    assert players[1].get("/record").json() == game.record()
    hands = [sorted(map(tuple, seat["hand"])) for seat in players[0].state["seats"]]
    assert hands == [sorted(map(tile_of, hand)) for hand in game.hands]


def test_two_deals_that_look_alike_from_a_seat_get_the_same_responses(monkeypatch):
    view = random_positions(1, variant="cross")[9].view()
    answers = []
    for seed in (0, 1):
        game = view.sample(seed)
        monkeypatch.setattr("cross_env.play.server.lobby.Game", lambda game=game, **_: game)
        with serving() as address, connect(address) as client:
            player = sit_with_friend(client, CROSS)[view.seat]
            hint = player.post("hint", version=player.state["version"]).raise_for_status()
            answers.append((game.hands, player.get().text, hint.text))
    assert answers[0][0] != answers[1][0] and answers[0][1:] == answers[1][1:]


def test_an_illegal_stale_or_repeated_move_changes_nothing(client):
    players = sit_with_friend(client, CROSS)
    mover, other = players if players[0].state["moves"] else players[::-1]
    before = mover.state
    version, move = before["version"], before["moves"][0]["move"]
    refused(mover.post("move", version=version, move="6-5"), 400, "is not legal")
    refused(mover.post("move", version=version, move=3), 400, "must be text")
    refused(mover.post("move", move=move), 400, "has no 'version'")
    refused(mover.post("move", version=version - 1, move=move), 409, "has changed")
    refused(other.post("move", version=version, move=move), 409, "not your turn")
    refused(other.post("hint", version=version), 409, "not your turn")
    refused(mover.post("next", after=0), 409, "no next hand")
    assert mover.state == before and mover.get(f"?seen={before['stamp']}").status_code == 204
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda _: mover.post("move", version=version, move=move).status_code, range(4))
    assert sorted(answers) == [200, 409, 409, 409] and len(mover.state["log"]) == 1


def test_an_invitation_seats_one_person_and_opens_no_hand_to_its_sender(client):
    host = sit(client, {"variant": "block", "players": 3}, "Friend", "Friend")
    state = host.state
    assert not state["moves"] and min(map(len, state["invitations"].values())) >= 22
    refused(host.post("move", version=state["version"], move="0-0"), 409, "every seat is taken")
    refused(Player(client, state["invitations"]["2"]).get(), 404, "closed")
    friend = Player(client, client.post("join", json={"invitation": state["invitations"]["2"]}).json()["token"])
    assert friend.state["viewer"] == 2 and not friend.state["invitations"]
    refused(client.post("join", json={"invitation": state["invitations"]["2"]}), 404, "has been used")
    refused(client.get("seat"), 404, "closed")


def test_a_match_waits_for_everyone_and_its_record_holds_only_finished_hands(client):
    players = sit_with_friend(client, {"variant": "block", "match": True})
    state = play_out(players)
    assert players[0].post("next", after=0).json()["result"] == state["result"]
    refused(players[0].post("next", after=0), 409, "already asked")
    after = players[1].post("next", after=0).json()
    assert after["handNumber"] == 1 and [seat["total"] for seat in after["seats"]] == state["result"]["points"]
    record = players[0].get("/record").json()
    assert len(record["hands"]) == 1 and "next_seed" not in record
    assert cross_env.load_record(record).totals == state["result"]["points"]
    assert client.post("review", json=record).json()["handCount"] == 1


def test_a_match_against_agents_reaches_its_end(client):
    player = sit(client, {"variant": "all_fives", "teams": True, "match": True, "target": 80}, *["Greedy"] * 3)
    while not (state := player.finish_hand())["finished"]:
        player.post("next", after=state["handNumber"]).raise_for_status()
    assert state["result"]["winners"] == cross_env.load_record(player.get("/record").json()).winners


@pytest.mark.parametrize(("target", "cause"), [(None, "All 3 hands have been played"), (1, "reached 1")])
def test_a_penalty_match_says_why_it_ended_and_that_the_lowest_total_won(client, target, cause):
    player = sit(
        client, {"variant": "chicken_foot", "players": 2, "max_pip": 2, "match": True, "target": target}, "Greedy"
    )
    while not (state := player.finish_hand())["finished"]:
        player.post("next", after=state["handNumber"]).raise_for_status()
    *_, why, winner = state["result"]["explanation"]
    assert cause in why and winner == f"The lowest total, {min(state['totals'])}, wins."


def test_a_score_sheet_counts_only_the_hands_since_the_totals_were_reset(client):
    match = cross_env.Match("jamaican", seed=0)
    while len(match.games) < 12:
        match.play(match.legal_moves()[0])
    review = client.post("review", json=match.record()).json()
    counted = [row["points"] for row in review["sheet"][review["wiped"] :]]
    assert review["wiped"] and review["totals"] == match.totals == [
        sum(row[seat] for row in counted) for seat in range(4)
    ]


LEVELS = ["Easy", "Medium", "Expert", "Master"]


def test_every_level_is_offered_at_every_table(client):
    for options in [*({"variant": variant} for variant in VARIANTS), *HOUSE_GAMES[::3], *MATCHES[::3]]:
        setup = client.post("setup", json=options).json()
        assert [opponent["title"] for opponent in setup["opponents"] if opponent["plays"]][:4] == LEVELS


@pytest.mark.parametrize(
    "rules",
    [
        {"variant": "all_fives", "max_pip": 4, "hand_size": 2, "spinner": False, "match": True},
        {"variant": "mexican_train", "max_pip": 5, "hand_size": 3, "blank_penalty": 50},
    ],
    ids=label,
)
def test_every_level_plays_a_hand_under_house_rules(client, rules):
    state = sit(client, {**rules, "players": 5}, *LEVELS).finish_hand()
    assert state["names"][1:] == LEVELS and {turn["seat"] for turn in state["log"]} == set(range(5))


def test_a_hint_gives_each_legal_move_a_chance(client):
    player = sit(client, {"variant": "block"}, "Random")
    state = player.wait()
    chances = player.post("hint", version=state["version"]).json()["chances"]
    assert sorted(row["move"] for row in chances) == sorted(legal["move"] for legal in state["moves"])
    assert all(0 < row["chance"] < 1 and 0 < row["error"] < 0.1 for row in chances)


def test_a_browser_can_name_no_path_module_or_command(client, tmp_path, monkeypatch):
    (tmp_path / "uninvited.py").write_text("agent = None")
    monkeypatch.syspath_prepend(tmp_path)
    record = cross_env.Game(seed=0).save(tmp_path / "record.json")
    for name in (
        "uninvited:agent",
        str(tmp_path),
        f"master:{tmp_path}",
        f"run:touch {tmp_path / 'ran'}",
        "search:9999999",
        f"{__name__}:Cheat",
        [],
        None,
    ):
        refused(client.post("tables", json={"rules": CROSS, "opponents": [name]}), 400, "unknown opponent")
    refused(client.post("review", json=str(record)), 400, "not a game record")
    assert "uninvited" not in sys.modules


@pytest.mark.parametrize(
    ("path", "content", "status", "cause"),
    [
        ("tables", "{", 400, "not valid JSON"),
        ("tables", "[" * 100, 400, "nested"),
        ("tables", '{"rules": {"variant": "cros"}, "opponents": []}', 400, "did you mean 'cross'"),
        ("tables", '{"rules": {}, "opponents": []}', 400, "for each other seat"),
        ("tables", '{"rules": {"match": true, "target": 501}, "opponents": ["Random"]}', 400, "at most 500"),
        ("setup", '{"variant": "cross", "players": 9}', 400, "at most 8"),
        ("tables", '{"rules": {}, "opponents": ["\\ud800"]}', 400, "unknown opponent"),
        ("tables", " " * (limits.MAX_REQUEST_BYTES + 1), 413, "larger than the limit"),
        ("review", " " * (limits.MAX_RECORD_BYTES + 1), 413, "larger than the limit"),
        ("review?hand=1", json.dumps(cross_env.Game(seed=0).record()), 400, "holds 1 hand"),
    ],
    ids=range(10),
)
def test_a_bad_request_is_told_why(client, path, content, status, cause):
    refused(client.post(path, content=content, headers={"Content-Type": "application/json"}), status, cause)


def test_other_sites_cannot_use_a_private_server(client):
    refused(client.get("catalogue", headers={"Host": "elsewhere.invalid"}), 421, "answers only to")
    refused(client.post("tables", content="{}", headers={"Content-Type": "text/plain"}), 415, "application/json")
    assert "default-src 'self'" in client.get(client.base_url.join("/")).headers["Content-Security-Policy"]


def test_a_record_as_large_as_a_long_matchs_and_saved_on_windows_is_reviewed_move_by_move(client):
    positions = random_positions(0, variant="all_fives")
    content = json.dumps(positions[-1].record(), indent=1).replace("\n", "\r\n").ljust(300_000).encode("utf-16")
    review = client.post("review", content=content, headers={"Content-Type": "application/json"}).json()
    shown = [[seat["size"] for seat in position["seats"]] for position in review["positions"]]
    assert shown == [game.hand_sizes for game in positions]


def test_one_tables_thinking_stalls_nobody(client):
    stalled = sit(client, {"variant": "block"}, "Dawdler")
    if stalled.state["moves"]:
        stalled.move()
    try:
        assert Dawdler.thinking.wait(60)
        assert sit(client, CROSS, "Search").finish_hand()["finished"]
        assert stalled.state["turn"] == 1
    finally:
        Dawdler.may_move.set()
    assert stalled.finish_hand()["finished"]


def test_an_exported_agent_is_offered_for_its_own_rules_and_its_path_is_kept_private(tmp_path):
    (tmp_path / "first").mkdir()
    path = shutil.copy(DATA / "agent-v1.onnx", tmp_path / "first" / "agent.onnx")
    with serving(str(path)) as address, connect(address) as client:
        offered = client.post("setup", json={"variant": "block"})
        own = offered.json()["opponents"][-1]
        assert (own["title"], own["plays"], own["rules"]) == ("First", False, {**CROSS, "players": 2})
        misfit = client.post("tables", json={"rules": {"variant": "block"}, "opponents": ["First"]})
        refused(misfit, 400, "First does not play block")
        assert tmp_path.name not in offered.text + misfit.text
        assert sit(client, CROSS, "First").finish_hand()["finished"]


def test_a_broken_agent_stops_its_own_table_and_shows_no_tile(client, caplog):
    player = sit(client, {"variant": "draw"}, "Cheat")
    while not player.wait()["failure"]:
        player.move()
    assert player.state["failure"] == "Cheat could not move. The server's log has the cause."
    assert "is not legal" in caplog.text


def test_slow_hints_take_turns_and_stall_nobody_and_too_many_are_refused(client, monkeypatch):
    running, may_finish = [], threading.Event()

    def slow_hint(view):
        running.append(view)
        may_finish.wait(60)
        return [], "slowly"

    monkeypatch.setattr("cross_env.play.server.routes.explained_advice", slow_hint)
    players = [sit(client, CROSS, "Random") for _ in range(limits.MAX_LONG_JOBS + 1)]
    with ThreadPoolExecutor(len(players)) as pool:

        def ask(player):
            return pool.submit(player.post, "hint", version=player.wait()["version"])

        try:
            asked = [ask(players[0])]
            until(lambda: running)
            refused(ask(players[0]).result(), 429, "still working")  # one at a time for each table
            asked += map(ask, players[1:])
            refused(next(as_completed(asked, 60)).result(), 429, "still working")
            until(lambda: len(running) >= limits.LONG_JOBS_AT_ONCE)
            assert sit(client, CROSS, "Random").finish_hand()["finished"]
            assert len(running) == limits.LONG_JOBS_AT_ONCE and not asked[0].done()
        finally:
            may_finish.set()
    assert sorted(answer.result().status_code for answer in asked) == [200] * limits.MAX_LONG_JOBS + [429]


def test_a_finished_hand_is_reviewed_by_name_while_the_next_is_open(client):
    player = sit(client, {"variant": "block", "match": True}, "Greedy")
    refused(player.get("/review"), 409, "none until a hand has ended")
    result = player.finish_hand()["result"]
    state = player.post("next", after=0).json()
    assert state["sheet"] == [{"points": result["points"], "winners": result["winners"]}]
    review = player.get("/review").json()
    assert (review["names"], review["viewer"]) == (["You", "Greedy"], 0) and review["positions"][-1]["result"] == result
    refused(player.get("/review?hand=1"), 400, "holds 1 hand")


def test_serve_names_the_cause_of_a_mistake(client, capsys, tmp_path):
    (tmp_path / "file").touch()
    mistakes = {
        "is not one": ["--port", "0", "--tables", str(tmp_path)],
        "cannot write the tables file": ["--port", "0", "--tables", str(tmp_path / "file" / "tables")],
        "cannot listen on 127.0.0.1": ["--port", str(client.base_url.port)],
        "no agent at": ["--agent", "missing.onnx"],
        "the title 'Greedy' is taken": ["--agent", "greedy"],
        "--host needs an address": ["--host", ""],
        "--pace must be a number": ["--pace", "nan"],
    }
    for cause, flags in mistakes.items():
        assert main(["serve", *flags]) == 2
        assert cause in capsys.readouterr().err
