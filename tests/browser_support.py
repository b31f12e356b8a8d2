"""Working the table's page through Playwright, as a player would."""

from play_support import Player, play_out, tile_of
from playwright.sync_api import expect

import cross_env

CHOICE = "#actions .primary:enabled, #own .fits"
MOVES = "#log li:not(.note)"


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
        page.click("#house > summary")
    for name, label in house_rules.items():
        page.select_option(f"#rule-{name}", label=label)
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
    return Player(client, page.evaluate("JSON.parse(localStorage.seats)[0].token"))


def play_until(player, wanted, friend=None):
    while True:
        while friend and friend.state["moves"]:
            friend.move()
        if wanted(state := player.wait()):
            return state
        player.move(state)


def reload(page):
    page.reload()
    page.wait_for_selector(CHOICE)


def focused_tile(page):
    return page.locator("#own :focus").get_attribute("data-tile")


def slow_click(control):
    """As a hand does it: the page has time to hear from the server before the button comes up."""
    control.click(delay=400)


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
