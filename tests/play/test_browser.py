"""The page, played in headless Chromium."""

import re
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest
from play_support import SEED, Player, connect, join, play_out, program, random_positions, serving, tile_of, until
from playwright.sync_api import expect

import cross_env

MARKUP = "<img src=x>"
UPRIGHT = {"viewport": {"width": 390, "height": 720}, "has_touch": True}
SIDEWAYS = {"viewport": {"width": 844, "height": 340}, "has_touch": True}
CHOICE = "#actions .primary:enabled, #own .fits"
MOVES = "#log li:not(.note)"

PATIENCE = 90_000  # ms; a server's first move or hint may compile the engine

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def address():
    with serving("<b>Bold=greedy") as address:
        yield address


@pytest.fixture(scope="module")
def client(address):
    with connect(address) as client:
        yield client


@pytest.fixture
def problems():
    """What the pages logged, threw or fetched from elsewhere. A test takes out those that it expects."""
    found = []
    yield found
    assert not found


def excuse_failed_requests(problems):
    problems[:] = [problem for problem in problems if not str(problem).startswith("Failed to load resource")]


@pytest.fixture
def visit(browser, address, problems):
    """Open a page as a new person."""
    contexts = []

    def open_page(url=address, **options):
        contexts.append(browser.new_context(**{"reduced_motion": "reduce", **options}))
        page, home = contexts[-1].new_page(), url.split("#")[0]
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: home in request.url or problems.append(request.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).first


def choose(page, game, *segments, **house_rules):
    page.wait_for_selector("#seat-1")
    page.locator("#games").get_by_text(game, exact=True).click()
    expect(page.locator("#game-title")).to_have_text(game)
    for segment in segments:
        with page.expect_response("**/setup"):
            page.locator("#setup .segments").get_by_text(segment, exact=True).click()
    if house_rules:
        page.click("#house summary")
    for name, label in house_rules.items():
        page.select_option(f"#{name}", label=label)
        expect(page.locator("#house-summary")).to_contain_text(label)


def deal(page, game="Cross", *segments, against="Heuristic", name=None, **house_rules):
    choose(page, game, *segments, **house_rules)
    page.select_option("#seat-1", against)
    if name:
        page.fill("#name", name)
    page.click("#deal")
    page.wait_for_selector("#own .held")


def accept(page, name):
    page.fill("#door input", name)
    button(page, "Take the seat").click()
    page.wait_for_selector("#own .held")
    return page


def seat_of(page, client):
    """The page's seat, for getting to a position quickly."""
    return Player(client, page.evaluate("JSON.parse(localStorage.seats)[0].token"))


def play_until(page, client, wanted, friend=None):
    player = seat_of(page, client)
    while True:
        while friend and friend.state["moves"]:
            friend.move()
        if wanted(state := player.wait()):
            break
        player.move()
    page.reload()
    page.wait_for_selector(CHOICE)
    return state


def tile_with_choices(state, least=2):
    tiles = ["{}-{}".format(*move["tile"]) for move in state["moves"] if move["tile"]]
    return next((tile for tile in tiles if tiles.count(tile) >= least), None)


def is_over(page):
    return page.locator("#felt.over").count() > 0


def click(control):
    control.click()


def tap(control):
    control.page.wait_for_timeout(320)  # or it might be the second half of a double tap
    control.tap()


def take_turn(page, press=click):
    """Make one move, and say whether there was one to make."""
    page.wait_for_selector(f"{CHOICE}, #felt.over")
    if is_over(page):
        return False
    moved = f"{MOVES}:nth-child({page.locator(MOVES).count() + 1})"
    press(page.locator(CHOICE).first)
    page.wait_for_selector(f"{moved}, #board button.end", state="attached")
    if page.locator("#board button.end").count():
        press(page.locator("#board button.end").last)
        page.wait_for_selector(moved, state="attached")
    return True


def play_out_together(pages, client):
    play_out([seat_of(page, client) for page in pages])
    for page in pages:
        page.wait_for_selector("#felt.over")


def tiles_in(page, selector):
    names = page.locator(f"{selector} svg[role=img]").evaluate_all("all => all.map(tile => tile.ariaLabel)")
    return sorted(map(tile_of, names))


def download(page):
    with page.expect_download() as saved:
        button(page, "Download").click()
    return cross_env.load_record(saved.value.path())


def boxes(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(node => node.getBoundingClientRect().toJSON())")


def overlap(one, other):
    return all(
        one[low] < other[high] and other[low] < one[high] for low, high in (("left", "right"), ("top", "bottom"))
    )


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


def test_how_to_play_follows_the_house_rules_picked_in_the_lobby(visit):
    page = visit()
    choose(page, "Block", "A match", draw="Until a tile fits", hand_size="5", next_leader="Whoever went out")
    expect(page.locator("#opening option").first).to_have_text("Any tile (default)")
    expect(page.locator("#game-about")).to_contain_text("draw until")
    page.fill("#target", "60")
    page.click("#deal")
    expect(page.locator("#heading")).to_contain_text("First to 60")
    expect(page.locator("#own .held")).to_have_count(5)
    button(page, "How to play").click()
    for words in ("Drawing: Until a tile fits", "Next leader: Whoever went out", "shows the same number", "60 or more"):
        expect(page.locator("#help").get_by_text(words)).to_be_visible()
    assert "no drawing" not in page.inner_text("#help")


def test_all_fives_shows_its_count_and_choices_that_differ(visit, client):
    page = visit()
    deal(page, "All Fives", against="Friend")  # an agent could reply, and change the count, before the answer is sent
    friend = join(client, seat_of(page, client).state["invitations"]["1"])
    state = play_until(page, client, tile_with_choices, friend)
    *terms, total = map(int, re.findall(r"\d+", page.inner_text("#count")))
    assert sum(terms) == total
    page.click(f"[data-tile='{tile_with_choices(state)}']")
    labels = page.locator("#board button.end").evaluate_all("all => all.map(end => end.ariaLabel)")
    assert len(set(labels)) == len(set(page.locator("#actions button").all_inner_texts())) == len(labels) > 1
    promised = re.search(r"(?:scores|counts) (\d+)", labels[-1])[1]
    with page.expect_response("**/move") as answer:
        page.locator("#board button.end").last.click()
    assert answer.value.json()["count"]["total"] == int(promised)


def test_ends_that_show_one_number_are_offered_alike_and_a_dimmed_tile_says_why(visit, client):
    page = visit()
    deal(page, "Chicken Foot", "2", against="Greedy")
    state = play_until(page, client, lambda state: state["tiles"] and state["unfit"])
    name, reason = next(iter(state["unfit"].items()))
    page.click(f"[data-tile='{name}']")
    expect(page.locator("#message")).to_contain_text(reason)

    def twin_ends(state):
        tile = tile_with_choices(state)
        return [len(move["ends"]) for move in state["moves"] if tile and move["tile"] == list(tile_of(tile))]

    state = play_until(page, client, lambda state: max(twin_ends(state), default=0) > 1)
    page.click(f"[data-tile='{tile_with_choices(state)}']")
    expect(page.locator("#board button.end")).to_have_count(sum(twin_ends(state)))


# Keeping games.


def test_play_goes_on_through_a_reload_and_a_restart(visit, problems, tmp_path):
    with serving(tables=tmp_path / "tables") as address:
        page = visit(address, reduced_motion="no-preference")
        deal(page)
        while "Drew" not in page.inner_text("#others"):
            assert take_turn(page)
            page.wait_for_selector(CHOICE)
        expect(page.locator("#log")).to_contain_text("Heuristic draws a tile")
        expect(page.locator("#ruled-out .lacks").first).to_be_visible()
        before = page.inner_text("#table"), tiles_in(page, "#board"), tiles_in(page, "#own")
        page.reload()
        page.wait_for_selector(CHOICE)
        assert (page.inner_text("#table"), tiles_in(page, "#board"), tiles_in(page, "#own")) == before
    expect(page.locator("#offline")).to_contain_text("cannot be reached")
    with serving(tables=tmp_path / "tables", port=httpx.URL(address).port):
        assert take_turn(page)
        expect(page.locator("#offline")).to_be_hidden()
        page.close()
    excuse_failed_requests(problems)


def test_enter_in_rhythm_stops_at_the_result_and_a_match_keeps_its_hands(visit):
    page = visit()
    deal(page, "Block", "A match")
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
def test_a_double_press_counts_once(visit, client, options):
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
    choose(page, "Mexican Train", "2", max_pip="Double-9")
    page.select_option("#seat-1", "Greedy")
    press_twice("#deal")
    page.wait_for_selector("#own .held")
    assert page.evaluate("JSON.parse(localStorage.seats).length") == 1

    # A tile with two places is picked up by a press, and would be put back by a second.
    state = play_until(page, client, tile_with_choices)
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
    page.locator("#saved").get_by_role("link", name="Block").click()
    page.wait_for_selector(CHOICE)
    assert (page.url, tiles_in(page, "#board")) == (first, laid)
    page.click("#new-game")
    for answer, games in (("Cancel", 2), ("Leave", 1)):
        button(page, "Leave Block").click()
        button(page, answer).click()
        expect(page.locator("#saved li")).to_have_count(games)
    page.go_back()
    expect(page.locator("#door")).to_contain_text("This game is closed")
    page.go_back()
    expect(page.locator("#lobby")).to_be_visible()
    excuse_failed_requests(problems)


def test_an_uploaded_record_is_stepped_through_and_a_bad_one_refused(visit, problems, tmp_path):
    page = visit()
    page.wait_for_selector("#seat-1")
    (tmp_path / "bad.json").write_text(f'{{"format": "{MARKUP}"}}')
    page.set_input_files("#record-file", tmp_path / "bad.json")
    expect(page.locator("#toast")).to_contain_text(MARKUP)
    assert "400" in problems.pop()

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
    expect(host.locator("#others")).to_contain_text(MARKUP)
    game = cross_env.Game("block", seed=SEED)
    assert [tiles_in(page, "#felt") for page in pages] == [sorted(map(tile_of, hand)) for hand in game.hands]
    expect(visit(link).locator("#door")).to_contain_text("has been used")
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
    button(friend, "Join the rematch").click()
    expect(friend.locator("#felt.over")).to_have_count(0)
    assert take_turn(pages[game.turn])
    assert host.url == friend.url and "Ana" in friend.inner_text("#others")
    excuse_failed_requests(problems)


def test_a_friend_who_leaves_or_vanishes_is_replaced(visit, problems, monkeypatch):
    host = visit()
    deal(host, "Block", against="Friend")
    friend = accept(visit(host.input_value("#waiting input")), "Ben")
    for name in ("Score", "Leave this game", "Leave"):
        button(friend, name).click()
    expect(host.locator("#waiting")).to_contain_text("Ben has left")

    friend.goto(host.input_value("#waiting input"))
    accept(friend, "Cy").context.set_offline(True)
    if cross_env.Game("block", seed=SEED).turn == 0:
        assert take_turn(host)
    monkeypatch.setattr("cross_env.play.limits.AWAY_SECONDS", 2)
    expect(host.locator("#waiting")).to_contain_text("Cy is away")
    host.get_by_label("Agent in place of Cy").select_option("Greedy")
    button(host, "Seat agent").click()
    expect(host.locator("#log")).to_contain_text("Greedy")
    friend.context.set_offline(False)
    expect(friend.locator("#door")).to_contain_text("gone to another player")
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


def test_friends_play_through_a_reverse_proxy_with_a_login(visit, address, tmp_path):
    login = {"http_credentials": {"username": "ana", "password": "secret"}}
    with proxy_with_a_login(address, tmp_path) as outside:
        assert httpx.get(outside, trust_env=False).status_code == 401
        host = visit(outside, **login)
        deal(host, "Block", against="Friend")
        link = host.input_value("#waiting input")
        assert link.startswith(outside)
        pages, first = [host, accept(visit(link, **login), "Ben")], cross_env.Game("block", seed=SEED).turn
        assert take_turn(pages[first]) and take_turn(pages[1 - first])
        for page in pages:
            page.close()


# Phones.


def test_a_phones_lobby_covers_nothing_and_deals_mexican_train_on_a_smaller_set(visit):
    page = visit(**UPRIGHT)
    expect(page.locator("#seat-1")).to_be_in_viewport(ratio=1)
    choose(page, "Mexican Train", max_pip="Double-9")
    expect(page.locator("#hand_size option").first).to_have_text("9 (default)")
    [deal_box] = boxes(page, "#deal")
    assert not any(overlap(deal_box, box) for box in boxes(page, "#setup select"))
    page.tap("#deal")
    expect(page.locator("#own .held")).to_have_count(9)


@pytest.mark.parametrize("phone", [UPRIGHT, SIDEWAYS], ids=["upright", "sideways"])
def test_eight_at_mexican_train_fit_a_phone_and_are_played_by_touch(visit, client, phone):
    page = visit(**phone)
    choose(page, "Mexican Train", "8", "A match", hand_size="8")
    page.select_option("#seat-1", "Greedy")
    page.tap("#deal")
    page.wait_for_selector("#own .held")
    state = play_until(page, client, tile_with_choices)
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
    tap(page.locator("#zoom"))
    until(lambda: max(boxes(page, "#board .laid")[0][side] for side in ("width", "height")) > 36)
    tap(page.locator("#actions button").last)
    assert take_turn(page, tap)
    tap(button(page, "How to play"))
    expect(page.locator("#help").get_by_text("The aim")).to_be_in_viewport()
