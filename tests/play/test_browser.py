"""The page, played in headless Chromium."""

import json
import re
import shutil
import socket
import subprocess
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from itertools import combinations

import httpx
import pytest
from browser_support import (
    CHOICE,
    MOVES,
    accept,
    boxes,
    button,
    choose,
    click,
    deal,
    download,
    focused_tile,
    is_over,
    overlap,
    play_out_together,
    play_until,
    reload,
    seat_of,
    slow_click,
    take_turn,
    tap,
    tile_with_choices,
    tiles_in,
)
from play_support import (
    SEED,
    connect,
    hint_on_few_deals,
    join,
    program,
    random_positions,
    serving,
    sit,
    sit_with_friend,
    tile_of,
    until,
)
from playwright.sync_api import expect

import cross_env

pytestmark = pytest.mark.slow

MARKUP = "<img src=x>"
UPRIGHT = {"viewport": {"width": 390, "height": 720}, "has_touch": True}
SIDEWAYS = {"viewport": {"width": 844, "height": 340}, "has_touch": True}
DESKTOP = {"width": 1280, "height": 720}
NARROW = {"viewport": {"width": 900, "height": 700}}
BLOCK = {"variant": "block"}
BLANK = '<link rel="icon" href="data:,">'  # a page that asks for nothing, and reaches its origin's storage
RESET_STORAGE = "seats => { sessionStorage.clear(); localStorage.clear(); localStorage.seats = seats; }"

PATIENCE = 90_000  # ms; a server's first move or hint may compile the engine

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def address():
    with serving("<b>Bold=greedy", "Mate=greedy", "Meg=greedy") as address:
        yield address


@pytest.fixture(scope="module")
def client(address):
    with connect(address) as client:
        yield client


@pytest.fixture(autouse=True)
def _quick_hints(monkeypatch):
    hint_on_few_deals(monkeypatch, "heuristic")


@pytest.fixture
def problems():
    """What the pages logged, threw or fetched from elsewhere. A test takes out those that it expects."""
    found = []
    yield found
    assert not found


def excuse_failed_requests(problems):
    problems[:] = [problem for problem in problems if not str(problem).startswith("Failed to load resource")]


@pytest.fixture(scope="module")
def idle_pages():
    """By the options of their contexts. A new context costs more than all else in most tests."""
    return defaultdict(list)


@pytest.fixture
def visit(browser, address, problems, idle_pages):
    """Open a page as a new person or, to skip the lobby, as a `player` who has a seat."""

    def open_page(url=address, player=None, viewport=DESKTOP, reduced_motion="reduce", **options):
        home, idle = url.split("#")[0], idle_pages[str(options)]
        page = idle.pop() if idle else browser.new_context(**options).new_page()
        cleanup.callback(put_away, page, idle)
        page.set_default_timeout(PATIENCE)
        page.set_viewport_size(viewport)
        page.emulate_media(reduced_motion=reduced_motion)
        page.route(f"{home}blank", lambda route: route.fulfill(body=BLANK, content_type="text/html"), times=1)
        page.goto(f"{home}blank")
        seats = [{"table": "t", "token": player.token, "title": ""}] if player else []
        page.evaluate(RESET_STORAGE, json.dumps(seats))
        listeners = {
            "console": lambda message: message.type in ("error", "warning") and problems.append(message.text),
            "pageerror": lambda error: problems.append(error),
            "request": lambda request: home in request.url or problems.append(request.url),
        }
        for event, listener in listeners.items():
            page.on(event, listener)
            cleanup.callback(page.remove_listener, event, listener)
        page.goto(f"{home}#table=t" if player else url)
        page.wait_for_selector("#own .held" if player else "#seat-1, #door h2")
        return page

    def put_away(page, idle):
        if not page.is_closed():
            page.unroute_all()
            page.context.set_offline(False)
            page.goto("about:blank")
            idle.append(page)

    with ExitStack() as cleanup:
        yield open_page


def test_a_hand_is_played_by_clicking_then_downloaded_and_reviewed(visit):
    page = visit()
    deal(page, against="<b>Bold")
    assert not tiles_in(page, "#others")
    while take_turn(page):
        pass
    game = download(page)
    assert game.over and game.deal == cross_env.Game(seed=SEED).deal
    assert [tiles_in(page, "#own"), tiles_in(page, "#others")] == [sorted(map(tile_of, hand)) for hand in game.hands]
    assert tiles_in(page, "#board") == sorted(tile_of(turn.move) for turn in game.history if "-" in turn.move)
    expect(page.locator("#message")).to_contain_text(["You win", "<b>Bold wins"][game.winners[0]])
    expect(page.locator("#message")).to_contain_text(f"{max(game.points)} points")
    assert not page.locator("b").count()

    button(page, "Review").click()
    expect(page.locator("#message")).to_contain_text(f"Move 0 of {len(game.history)}")
    assert tiles_in(page, "#others") == sorted(map(tile_of, game.deal["hands"][1]))


# Explaining the game.


def test_the_lobby_loses_no_choice_and_how_to_play_follows_them(visit):
    page = visit()
    choose(page, "Sebastopol", "A match", hub="5-5", next_leader="Whoever went out")
    page.fill("#rule-target", "60")
    slow_click(page.locator("#players").get_by_text("2", exact=True))
    expect(page.locator("#opponents select")).to_have_count(1)
    expect(page.locator("#house-summary")).to_contain_text("Target: 60")
    expect(page.locator("#rule-max_pip")).to_contain_text("Double-4")
    page.select_option("#rule-opening", label="Highest double")
    expect(page.locator("#setup-notes")).to_contain_text("“Hub” is back to its default")
    expect(page.locator("#rule-hub")).to_be_disabled()
    expect(page.locator("#about-hub")).to_contain_text("both choose the first tile")
    page.select_option("#rule-opening", index=0)
    page.select_option("#rule-reserve", label="Two tiles")
    expect(page.locator("#house-summary")).to_contain_text("Reserve")
    chosen = page.inner_text("#house-summary")

    choose(page, "Block")
    expect(page.locator("#house-summary")).to_be_empty()
    page.reload()
    choose(page, "Sebastopol")
    expect(page.locator("#house-summary")).to_have_text(chosen)
    button(page, "Back to the usual rules").click()
    expect(page.locator("#house-summary")).to_be_empty()
    expect(page.locator("#opponents select")).to_have_count(1)

    choose(page, "Block", "A match", next_leader="Whoever went out")
    expect(page.locator("#rule-reserve, #rule-dead_double")).to_have_count(0)
    expect(page.locator("#rule-opening option").first).to_have_text("Any tile (default)")
    page.select_option("#rule-draw", label="Until a tile fits")
    expect(page.locator("#game-about")).to_contain_text("draw until")
    page.select_option("#rule-hand_size", "5")
    expect(page.locator("#seat-1")).to_contain_text("Expert (level 3 of 4)Master (level 4 of 4)")
    page.select_option("#seat-1", "Greedy")
    page.fill("#rule-target", "70")
    slow_click(page.locator("#deal"))
    expect(page.locator("#heading")).to_contain_text("First to 70")
    expect(page.locator("#own .held")).to_have_count(5)
    button(page, "How to play").click()
    for words in ("Drawing: Until a tile fits", "Next leader: Whoever went out", "shows the same number", "70 or more"):
        expect(page.locator("#help").get_by_text(words)).to_be_visible()
    assert "no drawing" not in page.inner_text("#help")


def test_all_fives_shows_its_count_and_choices_that_differ(visit, client):
    # An agent could reply, and change the count, before the answer is sent.
    player, friend = sit_with_friend(client, {"variant": "all_fives"})
    state = play_until(player, tile_with_choices, friend)
    page = visit(player=player)
    *terms, total = map(int, re.findall(r"\d+", page.inner_text("#count")))
    assert sum(terms) == total
    page.click(f"[data-tile='{tile_with_choices(state)}']")
    labels = page.locator("#board button.end").evaluate_all("all => all.map(end => end.ariaLabel)")
    assert len(set(labels)) == len(set(page.locator("#actions button").all_inner_texts())) == len(labels) > 1
    promised = re.search(r"(?:scores|counts) (\d+)", labels[-1])[1]
    with page.expect_response("**/move") as answer:
        page.locator("#board button.end").last.click()
    assert answer.value.json()["count"]["total"] == int(promised)


def test_a_named_table_is_picked_and_shows_its_count_and_its_points(visit, client):
    page = visit()
    deal(page, "Fives and Threes", against="Greedy")
    expect(page.locator("#heading")).to_have_text("Fives and Threes, hand 1First to exactly 61")
    assert take_turn(page)
    expect(page.locator("#status")).to_contain_text("Count")
    state = seat_of(page, client).finish_hand()
    told = [re.search(r"for (\d+) point", turn["text"]) for turn in state["log"] if turn["seat"] == 1]
    expect(page.locator("#message")).to_contain_text(
        f"Greedy scores {' + '.join(m[1] for m in told if m)} from the ends"
    )


def test_partners_show_one_total_and_win_or_lose_as_a_team(visit, client):
    player = sit(client, {"variant": "all_fives", "teams": True, "match": True}, "Meg", "Greedy", "Mate")
    play_until(player, lambda state: state["moves"] and any("points" in turn["text"] for turn in state["log"]))
    page = visit(player=player)
    totals = [page.inner_text(f"[data-seat='{seat}'] .points") for seat in range(4)]
    assert totals[:2] == totals[2:] == [f"team: {total}" for total in page.locator("tfoot td").all_text_contents()]
    assert page.locator("#others .badge").all_inner_texts() == ["Me", "G", "Ma"]
    player.finish_hand()
    expect(page.locator("#message strong")).to_have_text(re.compile("(Your|The other) team wins the hand"))
    expect(page.locator("#sheet thead th")).to_have_text(["Hand", "Your team", "The other team"])


def test_what_is_pressed_explains_itself_and_ends_that_show_one_number_are_offered_alike(visit, client):
    player = sit(client, {"variant": "chicken_foot", "players": 2, "match": True}, "Greedy")
    state = play_until(player, lambda state: state["tiles"] and state["unfit"] and state["moves"][0]["tile"])
    page = visit(player=player)
    name, reason = next(iter(state["unfit"].items()))
    page.click(f"[data-tile='{name}']")
    expect(page.locator("#message")).to_have_text(f"That one does not fit{reason}")
    page.locator("#board span.end").first.click()
    expect(page.locator("#message")).to_have_text(f"Your turn{state['ends'][0]['about']}")

    def twin_ends(state):
        tile = tile_with_choices(state)
        return [len(move["ends"]) for move in state["moves"] if tile and move["tile"] == list(tile_of(tile))]

    state = play_until(player, lambda state: max(twin_ends(state), default=0) > 1)
    reload(page)
    page.click(f"[data-tile='{tile_with_choices(state)}']")
    expect(page.locator("#board button.end")).to_have_count(sum(twin_ends(state)))

    button(page, "How to play").click()
    expect(page.locator("#help")).to_contain_text("The hand opens with 9-9")
    player.finish_hand()
    button(page, "Next hand").click()
    expect(page.locator("#help")).to_contain_text("The hand opens with 8-8")


def test_a_hint_that_is_thinking_takes_nothing_from_the_player(visit, client):
    player = sit(client, BLOCK, "Greedy")
    state = play_until(player, lambda state: state["unfit"] and len({tuple(m["tile"]) for m in state["moves"]}) > 1)
    page, held = visit(player=player), []
    page.route("**/hint", held.append)
    button(page, "How to play").click()
    with page.expect_request("**/hint"):
        page.keyboard.press("h")
    page.locator("#own .unfit").first.click()
    expect(page.locator("#ask-hint")).to_be_disabled()

    best = player.post("hint", version=state["version"]).json()["chances"][0]["move"]
    page.keyboard.press("ArrowDown")
    if tile_of(focused_tile(page)) == tile_of(best):
        page.keyboard.press("ArrowDown")
    chosen = focused_tile(page)
    assert tile_of(chosen) != tile_of(best)
    [request] = held
    request.continue_()
    expect(page.locator("#hint")).to_be_visible()
    expect(page.locator("#hint")).to_contain_text("A tie counts")
    assert focused_tile(page) == chosen


def test_the_keyboard_follows_a_hint_to_the_better_end_and_draw_is_not_replaced_by_it(visit, client):
    player = sit(client, {"variant": "draw"}, "Greedy")
    state = play_until(player, tile_with_choices)
    page, tile = visit(player=player), tile_of(tile_with_choices(state))
    first, *_, best = (move["move"] for move in state["moves"] if tuple(move["tile"]) == tile)
    chances = [{"move": best, "chance": 0.6, "error": 0}, {"move": first, "chance": 0.4, "error": 0}]
    page.route("**/hint", lambda route: route.fulfill(json={"chances": chances, "method": ""}))
    [hint_box] = boxes(page, "#ask-hint")
    page.keyboard.press("h")
    expect(page.locator("#own .best")).to_be_focused()
    page.keyboard.press("Enter")
    with page.expect_request("**/move") as sent:
        page.keyboard.press("Enter")
    assert sent.value.post_data_json["move"] == best

    expect(page.locator(MOVES).nth(len(state["log"]))).to_be_attached()
    play_until(player, lambda state: state["moves"][0]["move"] == "draw")
    expect(button(page, "Draw")).to_be_visible()
    assert not overlap(hint_box, boxes(page, "#actions button")[0])


def test_a_panel_over_the_table_takes_the_keys_and_back_closes_it(visit, client):
    player = sit(client, BLOCK, "Greedy")
    version = player.wait()["version"]
    page = visit(player=player, **NARROW)
    page.keyboard.press("ArrowRight")
    for close in (page.go_back, lambda: page.keyboard.press("Escape"), button(page, "Back to the table").click):
        button(page, "Score").click()
        button(page, "How to play").click()
        for key in ("ArrowRight", "ArrowDown", "h"):
            page.keyboard.press(key)
        expect(page.locator("#close-panel")).to_be_focused()
        expect(page.locator("#ask-hint")).to_be_enabled()
        close()
        expect(page.locator("#panels")).to_be_hidden()
        expect(page.locator("#felt")).to_be_visible()
    assert player.state["version"] == version and take_turn(page)


# Keeping games.


def test_play_goes_on_through_a_reload_a_restart_and_the_wrong_tables_file(visit, problems, tmp_path):
    with serving(tables=tmp_path / "tables") as address, connect(address) as client:
        player = sit(client, {"variant": "cross"}, "Heuristic")
        page = visit(address, player, reduced_motion="no-preference")
        play_until(player, lambda state: any(turn["move"] == "draw" and turn["seat"] for turn in state["log"]))
        expect(page.locator("#others")).to_contain_text("Drew")
        expect(page.locator(MOVES)).to_have_count(len(player.state["log"]))
        expect(page.locator("#log")).to_contain_text("Heuristic draws a tile")
        expect(page.locator("#ruled-out .lacks").first).to_be_visible()
        before = page.inner_text("#table"), tiles_in(page, "#board"), tiles_in(page, "#own")
        page.reload()
        page.wait_for_selector(CHOICE)
        assert (page.inner_text("#table"), tiles_in(page, "#board"), tiles_in(page, "#own")) == before
    expect(page.locator("#offline")).to_contain_text("cannot be reached")
    shutil.copy(tmp_path / "tables", tmp_path / "earlier")
    with serving(port=httpx.URL(address).port):
        expect(page.locator("#door")).to_contain_text("This game cannot be found")
        page.get_by_role("link", name="Choose a game", exact=True).click()
        expect(page.locator("#saved")).to_contain_text("cannot be found")
    with serving(tables=tmp_path / "tables", port=httpx.URL(address).port):
        expect(page.locator("#saved")).to_contain_text("In play")
        page.click("#saved a")
        assert take_turn(page) and take_turn(page)
        expect(page.locator("#offline")).to_be_hidden()
    with serving(tables=tmp_path / "earlier", port=httpx.URL(address).port):
        expect(page.locator("#toast")).to_contain_text("gone back to an earlier copy")
        assert (tiles_in(page, "#board"), tiles_in(page, "#own")) == before[1:] and take_turn(page)
        page.close()
    excuse_failed_requests(problems)


def test_enter_in_rhythm_stops_at_the_result_and_a_match_keeps_its_hands(visit, client):
    page = visit(player=sit(client, {**BLOCK, "match": True}, "Heuristic"))
    page.wait_for_selector("#ask-hint")
    page.keyboard.press("h")
    expect(page.locator("#own .best")).to_be_focused()
    expect(page.locator("#own .odds")).to_have_count(page.locator("#own .fits").count())
    until(lambda: page.keyboard.press("Enter") or is_over(page))
    for _ in range(3):
        page.keyboard.press("Enter", delay=50)
    assert is_over(page)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("#heading")).to_contain_text("hand 2")

    button(page, "Score").click()
    match = download(page)
    assert page.locator("#sheet tfoot td").all_inner_texts() == list(map(str, match.totals))
    page.get_by_role("link", name="Review hand 1").click()
    expect(page.locator("#message")).to_contain_text(f"Move 0 of {len(match.games[0].history)}")
    page.go_back()
    expect(page.locator("#heading")).to_contain_text("hand 2")


@pytest.mark.parametrize("options", [{}, UPRIGHT], ids=["mouse", "touch"])
def test_the_lobby_covers_nothing_and_deals_a_smaller_set_and_a_double_press_counts_once(visit, client, options):
    def press_twice(selector):
        page.locator(selector).scroll_into_view_if_needed()
        [box] = boxes(page, selector)
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        devtools, start = page.context.new_cdp_session(page), time.time()
        for count in (1, 2):
            if options:  # with its time given, since a busy machine cannot tap quickly
                for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
                    touch = {"type": kind, "touchPoints": points, "timestamp": start + count / 10}
                    devtools.send("Input.dispatchTouchEvent", touch)
            else:
                page.mouse.move(x, y)
                page.mouse.down(click_count=count)
                page.mouse.up(click_count=count)

    page = visit(**options)
    expect(page.locator("#seat-1")).to_be_in_viewport(ratio=1)
    choose(page, "Mexican Train", max_pip="Double-9")
    expect(page.locator("#rule-hand_size option").first).to_have_text("9 (default)")
    [deal_box] = boxes(page, "#deal")
    assert not any(overlap(deal_box, box) for box in boxes(page, "#setup select"))
    page.select_option("#seat-1", "Greedy")
    press_twice("#deal")
    expect(page.locator("#own .held")).to_have_count(9)
    assert page.evaluate("JSON.parse(localStorage.seats).length") == 1

    # A tile with two places is picked up by a press, and would be put back by a second.
    state = play_until(seat_of(page, client), tile_with_choices)
    reload(page)
    press_twice(f"[data-tile='{tile_with_choices(state)}']")
    expect(page.locator("#message")).to_contain_text("Where does")
    assert seat_of(page, client).state["version"] == state["version"]


def test_a_new_deal_keeps_the_old_game_until_it_is_left(visit, problems):
    page = visit()
    deal(page, "Block")
    assert take_turn(page)
    page.wait_for_selector(CHOICE)
    first, laid = page.url, tiles_in(page, "#board")
    page.click("#new-game")
    page.context.set_offline(True)
    page.locator("#games").get_by_text("Draw", exact=True).click()
    page.click("#deal")
    expect(page.locator("#offline")).to_be_visible()
    page.context.set_offline(False)
    expect(page.locator("#heading")).to_contain_text("Draw")

    page.click("#new-game")
    expect(page.locator("#saved li").last).to_contain_text(re.compile(rf"{len(laid)} tiles laid.*\d:\d\d.*Heuristic"))
    page.locator("#saved").get_by_role("link", name="Block").click()
    page.wait_for_selector(CHOICE)
    assert (page.url, tiles_in(page, "#board")) == (first, laid)
    page.click("#new-game")
    for answer, games in (("Cancel", 2), ("Leave", 1)):
        button(page, "Leave Block").click()
        expect(page.locator("#question")).to_contain_text("cannot be taken up again")
        button(page, answer).click()
        expect(page.locator("#saved li")).to_have_count(games)
    page.go_back()
    expect(page.locator("#door")).to_contain_text("This game is closed")
    page.go_back()
    expect(page.locator("#lobby")).to_be_visible()
    excuse_failed_requests(problems)


def test_an_uploaded_record_is_stepped_through_and_a_bad_one_refused(visit, problems, tmp_path):
    page = visit()
    wrong_files = [(content, "choose a .json file") for content in (b"\x89PNG\0", b"my notes", b'{"name": 1}')]
    damaged = json.dumps(cross_env.Game(seed=0).record() | {"rules": {"variant": MARKUP, "players": 2}})
    for content, cause in (*wrong_files, (damaged.encode(), MARKUP)):
        page.set_input_files("#record-file", {"name": "bad.json", "mimeType": "text/plain", "buffer": content})
        expect(page.locator("#toast:visible")).to_contain_text(cause)
        assert "400" in problems.pop()
        button(page, "OK").click()

    positions = random_positions(0, variant="all_fives")
    page.set_input_files("#record-file", positions[-1].save(tmp_path / "good.json"))
    page.get_by_role("button", name="Next move").click()
    for key, step in (("ArrowRight", 2), ("End", -1), ("ArrowLeft", -2)):
        page.keyboard.press(key)
        assert tiles_in(page, "#own") == sorted(map(tile_of, positions[step].hands[0]))
    page.get_by_label("Seat at the bottom").select_option("Seat 1")
    page.reload()
    expect(page.locator("#message")).to_contain_text(f"Move {len(positions) - 2} of")
    assert tiles_in(page, "#own") == sorted(map(tile_of, positions[-2].hands[1]))


# Friends.


def test_two_people_play_through_an_invitation_and_then_a_rematch(visit, client, problems):
    host = visit()
    deal(host, "Block", against="Friend", name="Ana")
    link = host.get_by_label("Link for Friend").input_value()
    host.goto(link)
    host.get_by_role("link", name="Go to your seat").click()
    expect(host.locator("#waiting")).to_be_visible()

    friend = visit(link, **UPRIGHT)
    expect(friend.locator("#door")).to_contain_text("with Ana")
    friend.route("**/join", lambda route: route.fetch() and route.abort(), times=1)  # the answer is lost
    pages = [host, accept(friend, MARKUP)]
    expect(host.locator("#toast")).to_contain_text(f"{MARKUP} is now at the table")
    expect(host.locator("#others")).to_contain_text(MARKUP)
    game = cross_env.Game("block", seed=SEED)
    assert [tiles_in(page, "#felt") for page in pages] == [sorted(map(tile_of, hand)) for hand in game.hands]
    expect(visit(link).locator("#door")).to_contain_text(re.compile("has been used.*for a new link"))
    for turn in (game.turn, 1 - game.turn):
        assert take_turn(pages[turn], [click, tap][turn])
    play_out_together(pages, client)
    assert download(host).record() == download(friend).record()

    button(friend, "Review").click()
    expect(friend.locator("#message")).to_contain_text("Move 0")
    assert tiles_in(friend, "#own") == sorted(map(tile_of, game.hands[1])) and "Ana" in friend.inner_text("#others")
    friend.go_back()
    button(host, "Rematch").click()
    expect(friend.locator("#message")).to_contain_text("Ana would like a rematch")
    for name in ("Score", "Leave this game", "Leave"):
        button(host, name).click()
    expect(button(friend, "Rematch")).to_be_visible()
    expect(friend.locator("#message")).not_to_contain_text("rematch")
    host.click("#saved a")
    button(host, "Rematch").click()
    expect(friend.locator("#message")).to_contain_text("Ana would like a rematch")
    button(friend, "Decline").click()
    expect(host.locator("#waiting")).to_contain_text("has declined the rematch")
    button(friend, "Join the rematch").click()
    expect(friend.locator("#felt.over")).to_have_count(0)
    assert take_turn(pages[game.turn])
    assert host.url == friend.url and "Ana" in friend.inner_text("#others")
    excuse_failed_requests(problems)


def test_a_friend_who_leaves_or_vanishes_is_replaced(visit, client, problems, monkeypatch):
    ana = sit(client, BLOCK, "Friend")
    ben = join(client, ana.state["invitations"]["1"], name="Ben")
    play_until(ana, lambda state: len(state["log"]) > 1, ben)
    host, friend = visit(player=ana), visit(player=ben)
    for name in ("Score", "Leave this game", "Leave"):
        button(friend, name).click()
    expect(host.locator("#waiting")).to_contain_text("Ben has left")

    friend.goto(host.input_value("#waiting input"))
    accept(friend, "Cy").context.set_offline(True)
    assert all("Ben lays" in page.text_content("#log") for page in (host, friend))
    assert "You" not in friend.text_content("#log") and not friend.text_content("#own .remark")
    assert take_turn(host)
    monkeypatch.setattr("cross_env.play.limits.AWAY_SECONDS", 2)
    expect(host.locator("#waiting")).to_contain_text("Cy is away")
    host.get_by_label("Agent in place of Cy").select_option("Greedy")
    button(host, "Seat agent").click()
    expect(host.locator("#log")).to_contain_text("Greedy")
    friend.context.set_offline(False)
    expect(friend.locator("#door")).to_contain_text("The agent Greedy has it now")
    ana.finish_hand()
    button(friend, "Review your hands").click()
    expect(friend.locator("#log")).to_contain_text("Ben lays")
    excuse_failed_requests(problems)


NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    server {{
        listen 127.0.0.1:{port};
        location /dominoes/ {{
            auth_basic "Dominoes";
            auth_basic_user_file people;
            proxy_pass {address};
        }}
    }}
}}
"""


@contextmanager
def proxy_with_a_login(address, folder):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    (folder / "people").write_text("ana:{PLAIN}secret\n")
    (folder / "nginx.conf").write_text(NGINX.format(port=port, address=address))
    with subprocess.Popen([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "errors.log"]) as nginx:
        try:
            until(lambda: (folder / "nginx.pid").exists() or nginx.poll() is not None)
            yield f"http://127.0.0.1:{port}/dominoes/"
        finally:
            nginx.terminate()


def test_friends_play_through_a_reverse_proxy_with_a_login(visit, address, client, tmp_path):
    login = {"http_credentials": {"username": "ana", "password": "secret"}}
    with proxy_with_a_login(address, tmp_path) as outside:
        assert httpx.get(outside, trust_env=False).status_code == 401
        host = visit(outside, sit(client, BLOCK, "Friend"), **login)
        link = host.input_value("#waiting input")
        assert link.startswith(outside)
        pages, first = [host, accept(visit(link, **login), "Ben")], cross_env.Game("block", seed=SEED).turn
        assert take_turn(pages[first]) and take_turn(pages[1 - first])
        for page in pages:
            page.close()


# Phones.


def test_a_large_hand_and_a_long_count_fit_a_small_phone(visit, client):
    player, friend = sit_with_friend(client, {"variant": "all_fives", "max_pip": 12, "hand_size": 20})
    play_until(player, lambda state: state["count"] and len(state["count"]["working"]) > 15, friend)
    page = visit(player=player, viewport={"width": 375, "height": 553})
    for part in ("#others .rack", "#count strong", "#own .who"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_eight_trains_keep_their_marks_apart_and_the_heading_whole_on_a_small_phone(visit, client):
    player = sit(client, {"variant": "mexican_train", "players": 8, "match": True}, *["Greedy"] * 7)
    for laid in (0, 35):  # at first the board is turned
        play_until(player, lambda state, laid=laid: len(state["tiles"]) > laid)
        page = visit(player=player, viewport={"width": 360, "height": 553})
        marks = boxes(page, "#board :is(.badge, .end)")
        assert len(marks) == 18 and not any(overlap(*pair) for pair in combinations(marks, 2))
    assert page.locator("#heading strong").evaluate("title => title.scrollWidth <= title.clientWidth")


@pytest.mark.parametrize("phone", [UPRIGHT, SIDEWAYS], ids=["upright", "sideways"])
def test_eight_at_mexican_train_fit_a_phone_and_are_played_by_touch(visit, client, phone):
    player = sit(client, {"variant": "mexican_train", "players": 8, "match": True, "hand_size": 8}, *["Greedy"] * 7)
    state = play_until(player, tile_with_choices)
    page = visit(player=player, **phone)
    expect(page.locator("#board .badge.own")).to_contain_text("You")
    for part in ("#own .hand", "#board", "#message", "#tabs"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == phone["viewport"]["width"]
    assert all(re.search(r"\d+ tiles?\s+0 points", rack) for rack in page.locator("#others .rack").all_inner_texts())

    tap(page.locator("#board span.end[aria-label*='closed']").first)
    expect(page.locator("#message")).to_contain_text("until its owner passes")
    tap(page.locator("#ask-hint"))
    expect(page.locator("#message")).to_contain_text("chance to win")
    assert not any(overlap(badge, tile) for badge in boxes(page, ".odds") for tile in boxes(page, "#own .tile"))

    before = boxes(page, "#board .laid")
    tap(page.locator(f"[data-tile='{tile_with_choices(state)}']"))
    expect(page.locator("#message")).to_contain_text("Where does")
    assert boxes(page, "#board .laid") == before and min(before[0]["width"], before[0]["height"]) >= 9
    for choice in page.locator("#actions button").all():
        expect(choice).to_be_in_viewport(ratio=1)
    assert all(min(box["width"], box["height"]) >= 44 for box in boxes(page, "#actions button"))
    tap(page.locator("#zoom"))
    until(lambda: max(boxes(page, "#board .laid")[0][side] for side in ("width", "height")) > 36)
    expect(page.locator("#board button.end").first).to_be_in_viewport()
    tap(page.locator("#actions button").last)
    assert take_turn(page, tap)
    tap(button(page, "How to play"))
    expect(page.locator("#help").get_by_text("The aim")).to_be_in_viewport()
