"""People at a table: their names, their links, their leaving and their rematch."""

import pytest
from play_support import Player, connect, join, play_out, refused, serving, sit, sit_with_friend

BLOCK = {"variant": "block"}
KEY = "a key of twenty-two characters or more"


@pytest.fixture(scope="module")
def client():
    with serving() as address, connect(address) as client:
        yield client


@pytest.fixture
def lose_touch(monkeypatch):
    """Make a player look long gone, until their next request."""
    from cross_env.play.server.lobby import Lobby

    seats, find = {}, Lobby.seat

    def watched(lobby, token, **options):
        seats[token] = find(lobby, token, **options)
        return seats[token]

    monkeypatch.setattr(Lobby, "seat", watched)

    def lose(player):
        player.get()
        table, number, *_ = seats[player.token]
        table.occupants[number].last_seen -= 3600

    return lose


def test_people_have_names_which_stay_text(client):
    host = sit(client, {**BLOCK, "players": 3}, "Friend", "Friend", name=" <b>Ana  María ")
    assert [vacancy["text"] for vacancy in host.state["vacancies"]] == [
        "Waiting for Friend 1.",
        "Waiting for Friend 2.",
    ]
    invitation = host.state["invitations"]["2"]
    for name, cause in (("you", "choose another"), ("x" * 25, "at most 24"), ("a\u202eb", "visible"), (3, "text")):
        refused(client.post("join", json={"invitation": invitation, "name": name}), 400, cause)
    assert join(client, invitation, name="Ben").state["names"] == ["<b>Ana María", "Friend", "You"]


def test_a_link_is_burnt_neither_by_a_look_nor_by_its_sender_nor_by_a_lost_answer(client):
    host = sit(client, BLOCK, "Friend", name="Ana")
    invitation = host.state["invitations"]["1"]
    offer = client.post("invitation", json={"invitation": invitation}).json()
    assert (offer["token"], offer["title"], offer["company"]) == (None, "Block", "Ana")
    assert join(client, invitation, held=["another", host.token]).token == host.token
    first, again = (join(client, invitation, key=KEY) for _ in range(2))
    assert first.token == again.token and again.state["viewer"] == 1
    assert not offer["spent"] and client.post("invitation", json={"invitation": invitation, "key": KEY}).json()["spent"]
    refused(client.post("join", json={"invitation": invitation, "key": KEY + "?"}), 404, "has been used")
    refused(client.post("join", json={"invitation": invitation, "key": "short"}), 400, "at least 22")


def test_a_repeated_deal_opens_one_table(client):
    first, again, other = (sit(client, BLOCK, "Random", key=key).token for key in (KEY, KEY, KEY + "!"))
    assert first == again != other


@pytest.mark.parametrize("leaver", [0, 1])
def test_whoever_stays_is_told_and_a_new_link_takes_up_the_hand(client, leaver):
    players = sit_with_friend(client, BLOCK)
    hand = players[leaver].state["seats"][leaver]["hand"]
    players[leaver].leave()
    refused(players[leaver].get(), 404, "closed")
    state = players[1 - leaver].state
    assert state["vacancies"] == [{"seat": leaver, "text": "Friend has left the table."}] and not state["moves"]
    newer = players[1 - leaver].post("invite", seat=leaver).json()["invitations"][str(leaver)]
    refused(client.post("join", json={"invitation": state["invitations"][str(leaver)]}), 404, "a newer one")
    assert join(client, newer).state["seats"][leaver]["hand"] == hand


def test_an_agent_takes_an_empty_seat_and_the_match_goes_on(client):
    host, friend = players = sit_with_friend(client, {**BLOCK, "match": True})
    play_out(players)
    host.post("next", after=0)
    refused(host.post("agent", seat=1, opponent="Greedy"), 409, "is taken")
    friend.leave()
    invitation = host.state["invitations"]["1"]
    refused(host.post("agent", seat=1, opponent="os:system"), 400, "unknown opponent")
    refused(host.post("agent", seat=9, opponent="Greedy"), 409, "is taken")
    assert host.post("agent", seat=1, opponent="Greedy").json()["handNumber"] == 1
    assert host.finish_hand()["names"] == ["You", "Greedy"]
    refused(client.post("join", json={"invitation": invitation}), 404, "to an agent")
    host.leave()
    refused(client.post("join", json={"invitation": invitation}), 404, "everyone has left")


def test_each_holder_of_a_seat_has_their_own_history(client):
    host = sit(client, {**BLOCK, "match": True}, "Friend", name="Ana")
    ben = join(client, host.state["invitations"]["1"], name="Ben")
    result = play_out([host, ben])["result"]
    ben.leave()
    cy = join(client, host.state["invitations"]["1"], name="Cy")
    assert "You" not in str([cy.state["log"], cy.state["result"]]) and host.state["result"] == result
    assert (cy.state["players"], cy.state["names"]) == (["Ana", "Ben"], ["Ana", "You"])
    for player in (host, cy):
        player.post("next", after=0)
    state = play_out([host, cy])
    assert {turn["text"].split()[0] for turn in state["log"]} == {"You", "Cy"}
    assert [cy.get(f"/review?hand={hand}").json()["names"] for hand in (0, 1)] == [["Ana", "Ben"], ["Ana", "You"]]
    assert state["takeovers"] == ["Cy took over the seat and the points that Ben gave up in hand 1."]


def test_a_person_who_is_away_can_be_replaced_unless_they_come_back(client, lose_touch):
    players = sit_with_friend(client, BLOCK)
    seat = players[0].state["turn"]
    gone, here = players[seat], players[1 - seat]
    poll = f"?seen={here.state['stamp']}"
    assert here.get(poll).status_code == 204
    lose_touch(gone)
    assert "is away" in here.get(poll).json()["vacancies"][0]["text"]
    invitation = here.post("invite", seat=seat).json()["invitations"][str(seat)]
    assert gone.state["moves"] and not here.state["vacancies"]
    refused(client.post("join", json={"invitation": invitation}), 404, "came back")

    lose_touch(gone)
    assert gone.get("/summary").status_code == 200 and here.state["away"] == [seat]  # the lobby is not the table
    join(client, here.post("invite", seat=seat).json()["invitations"][str(seat)], name="Cy")
    refused(gone.get(), 410, "Cy has it now")


def test_a_player_whose_seat_went_to_an_agent_is_told_so_and_reviews_only_their_own_hands(client, lose_touch):
    host, friend = players = sit_with_friend(client, {**BLOCK, "match": True})
    play_out(players)
    before = friend.get("/review").json()
    host.post("next", after=0)
    lose_touch(friend)
    host.post("agent", seat=1, opponent="Greedy").raise_for_status()
    for answer in (friend.get(), friend.get("/summary"), friend.post("hint", version=host.wait()["version"])):
        refused(answer, 410, "The agent Greedy has it now")
    assert len(host.finish_hand()["sheet"]) == 2
    review = friend.get("/review").json()
    assert all(review[key] == before[key] for key in ("names", "viewer", "positions", "handCount"))
    friend.leave()
    assert host.state["names"] == ["You", "Greedy"]


def test_only_the_host_fills_seats(client):
    host = sit(client, {**BLOCK, "players": 3}, "Friend", "Friend")
    refused(join(client, host.state["invitations"]["1"]).post("invite", seat=2), 409, "only the table's host")


@pytest.mark.parametrize("first", [0, 1])
def test_a_rematch_has_the_same_seats_and_keeps_the_last_result(client, first):
    host = sit(client, BLOCK, "Friend", name="Ana")
    players = host, join(client, host.state["invitations"]["1"], name="Ben")
    refused(host.post("rematch"), 409, "still going on")
    result = play_out(players)["result"]

    tickets = {first: players[first].post("rematch").json()}
    assert players[first].post("rematch").json() == tickets[first]
    assert players[1 - first].state["ready"] == [first]
    assert Player(client, tickets[first]["token"]).state["absent"] == [1 - first]
    tickets[1 - first] = players[1 - first].post("rematch").json()
    again = [Player(client, tickets[seat]["token"]) for seat in (0, 1)]
    assert [player.state["names"] for player in again] == [["You", "Ben"], ["Ana", "You"]]
    assert not again[0].state["log"] and play_out(again)["finished"]
    assert host.state["result"] == result and host.get("/record").status_code == 200


@pytest.mark.parametrize("decline", [Player.leave, lambda player: player.post("decline")], ids=["leaving", "saying so"])
def test_whoever_asked_for_a_rematch_is_told_that_it_was_declined(client, decline):
    host, friend = players = sit_with_friend(client, BLOCK)
    play_out(players)
    waiting = Player(client, host.post("rematch").json()["token"])
    decline(friend)
    assert waiting.state["vacancies"] == [{"seat": 1, "text": "Friend has declined the rematch."}]
    assert host.state["rematch"]["news"] == ["Friend has declined the rematch."]


@pytest.mark.parametrize(
    ("then", "button", "news"),
    [
        (lambda old, new: old.leave(), "Join the rematch", ["Host would like a rematch."]),
        (lambda old, new: new.leave(), "Rematch", []),
        (lambda old, new: (old.leave(), new.leave()), "Rematch", ["Friend has left the table."]),
        (lambda old, new: new.post("agent", seat=1, opponent="Greedy"), "", ["The rematch has gone on without you."]),
    ],
    ids=["old game removed", "rematch left", "both left", "seat filled"],
)
def test_a_rematch_is_offered_for_just_as_long_as_its_table_waits(client, then, button, news):
    host, friend = players = sit_with_friend(client, BLOCK)
    play_out(players)
    waiting = Player(client, host.post("rematch").json()["token"])
    seen = friend.state["stamp"]
    then(host, waiting)
    offer = friend.get(f"?seen={seen}").json()["rematch"]
    assert offer == {"button": button, "news": news, "mayDecline": button == "Join the rematch"}
    assert friend.post("rematch").status_code == (200 if button else 409)
