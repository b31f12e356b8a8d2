"""The page, played in headless Chromium."""

import pytest
from play_support import random_positions, serving, tile_of
from playwright.sync_api import expect

import cross_env

SEED = 5
MARKUP = "<img src=x>"
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True}
CHOICE = "#actions .primary:enabled, #own .held:enabled"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def address():
    with serving("<b>Bold=greedy", seed=SEED) as address:
        yield address


@pytest.fixture
def problems():
    """What the pages logged, threw or fetched from elsewhere. A test takes out those that it expects."""
    found = []
    yield found
    assert not found


@pytest.fixture
def visit(browser, address, problems):
    """Open a page as a new person."""
    contexts = []

    def open_page(url=address, **options):
        contexts.append(browser.new_context(**{"reduced_motion": "reduce", **options}))
        page = contexts[-1].new_page()
        page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: address in request.url or problems.append(request.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()


def deal(page, game="Cross", against="Heuristic", choices=()):
    page.locator("#games").get_by_text(game, exact=True).click()
    for choice in choices:
        page.locator("#setup .segments").get_by_text(choice, exact=True).click()
    expect(page.locator("#deal")).to_be_enabled()
    page.select_option("#seat-1", against)
    page.click("#deal")
    page.wait_for_selector("#own .held")


def is_over(page):
    return page.get_by_role("button", name="Review").is_visible()


def take_turn(page, press=lambda button: button.click()):
    """Make one move, and say whether there was one to make."""
    page.wait_for_selector(CHOICE)
    if is_over(page):
        return False
    moves = page.locator("#log li:not(.note)").count()
    button = page.locator(CHOICE).first
    name = button.get_attribute("data-tile")
    press(button)
    moved = f"#log li:not(.note):nth-child({moves + 1})"
    page.wait_for_selector(f"{moved}, #board button.end", state="attached")
    if page.locator("#board button.end").count():
        expect(page.locator("#message")).to_contain_text(f"Where does {name} go?")
        press(page.locator("#board button.end").last)
        page.wait_for_selector(moved, state="attached")
    return True


def tiles_in(page, selector):
    return sorted(
        map(tile_of, page.locator(f"{selector} svg[role=img]").evaluate_all("all => all.map(t => t.ariaLabel)"))
    )


def download(page):
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download").click()
    return cross_env.load_record(saved.value.path())


def test_a_hand_is_played_by_clicking_then_downloaded_and_reviewed(visit):
    page = visit()
    deal(page)
    assert not tiles_in(page, "#others")
    while take_turn(page):
        pass
    game = download(page)
    assert game.over and game.deal == cross_env.Game(seed=SEED).deal
    assert [tiles_in(page, "#own"), tiles_in(page, "#others")] == [sorted(map(tile_of, hand)) for hand in game.hands]
    assert tiles_in(page, "#board") == sorted(tile_of(turn.move) for turn in game.history if "-" in turn.move)
    expect(page.locator("#message")).to_contain_text(["You win", "Heuristic wins"][game.winners[0]])
    expect(page.locator("#message")).to_contain_text(f"{max(game.points)} points")

    page.get_by_role("button", name="Review").click()
    expect(page.locator("#message")).to_contain_text(f"Move 0 of {len(game.history)}")
    assert tiles_in(page, "#others") == sorted(map(tile_of, game.deal["hands"][1]))


def test_reloading_keeps_the_game_its_draws_and_what_they_ruled_out(visit):
    page = visit(reduced_motion="no-preference")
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
    assert take_turn(page)


def test_two_people_play_through_an_invitation(visit, problems):
    host = visit()
    deal(host, "Block", "Friend")
    link = host.input_value("#waiting input")
    friend = visit(link)
    friend.wait_for_selector("#own .held")
    expect(host.locator("#waiting")).to_be_hidden()
    game = cross_env.Game("block", seed=SEED)
    pages = [host, friend]
    assert [tiles_in(page, "#table") for page in pages] == [sorted(map(tile_of, hand)) for hand in game.hands]

    friend.goto(link)  # the same person may use it again, but nobody else
    expect(friend).to_have_url(link.split("#")[0] + "#table")
    expect(visit(link).locator("#toast")).to_contain_text("has been used")
    assert "404" in problems.pop()

    turn = game.turn
    while not is_over(pages[1 - turn]) and take_turn(pages[turn]):
        turn = 1 - turn
    assert download(host).record() == download(friend).record()
    assert tiles_in(host, "#others") == tiles_in(friend, "#own")


def test_a_match_is_played_by_keyboard_with_a_hint(visit):
    page = visit()
    deal(page, "Block", choices=["A match"])
    page.wait_for_selector("#ask-hint")
    page.keyboard.press("h")
    expect(page.locator("#own .best")).to_be_focused()
    expect(page.locator("#own .odds")).to_have_count(page.locator("#own .held:enabled").count())
    expect(page.locator("#hint .chance").first).to_contain_text("%")
    while "hand 2" not in page.inner_text("#heading"):
        page.keyboard.press("ArrowRight")
        pressed = page.wait_for_selector(":is(#actions, #own) button:enabled:focus")
        page.keyboard.press("Enter")
        page.wait_for_function("button => !button.isConnected", arg=pressed)
        page.wait_for_selector(CHOICE)
    expect(page.locator("#felt")).to_contain_text("points")


def test_mexican_train_fits_a_phone_and_is_played_by_touch(visit):
    page = visit(**PHONE)
    deal(page, "Mexican Train")
    for _ in range(5):
        assert take_turn(page, lambda button: button.tap())
    page.wait_for_selector(CHOICE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    boxes = page.locator("#felt .tile").evaluate_all("all => all.map(tile => tile.getBoundingClientRect().toJSON())")
    assert all(box["left"] >= 0 and box["right"] <= 360 and box["top"] >= 0 and box["bottom"] <= 700 for box in boxes)


def test_an_uploaded_record_is_stepped_through_and_a_bad_one_refused(visit, problems, tmp_path):
    page = visit()
    expect(page.locator("#deal")).to_be_enabled()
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
    page.reload()
    expect(page.locator("#message")).to_contain_text(f"Move {len(positions) - 2} of")


def test_an_agents_title_stays_text(visit):
    page = visit()
    deal(page, against="<b>Bold")
    expect(page.locator("#others")).to_contain_text("<b>Bold")
    assert not page.locator("b").count()
