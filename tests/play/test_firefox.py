"""The page in headless Firefox, driven by its own Marionette. Set FIREFOX to its path if it is not on PATH."""

import subprocess

import pytest
from marionette_driver import By, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from play_support import SEED, program, serving, tile_of, until

import cross_env

pytestmark = pytest.mark.slow


@pytest.fixture
def firefox(tmp_path):
    (tmp_path / "user.js").write_text('user_pref("marionette.port", 0);\nuser_pref("ui.prefersReducedMotion", 1);\n')
    command = [program("firefox", "firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = tmp_path / "MarionetteActivePort"
            browser = Marionette("127.0.0.1", port=int(until(lambda: port.exists() and port.read_text())))
            browser.start_session()
            yield browser
            browser.delete_session()
        finally:
            process.terminate()


def test_a_hand_is_dealt_played_by_keyboard_and_reviewed(firefox):
    def found(selector):
        return firefox.find_elements(By.CSS_SELECTOR, selector)

    def press(selector):
        try:
            return [control.click() for control in found(selector)[:1]]
        except errors.StaleElementException:  # the page has just been drawn again
            return []

    def strike(key):
        firefox.actions.sequence("key", "keyboard").send_keys(key).perform()

    def take_turn():
        strike(Keys.ENTER)
        return found("#felt.over")

    with serving() as address:
        firefox.navigate(address)
        until(lambda: press("#seat-1 [value=Greedy]"))
        press("#deal")
        until(lambda: found("#own .held"))
        until(lambda: found("#own .fits, #actions .primary"))
        strike(Keys.ARROW_DOWN)
        assert found("#felt button:focus")
        until(take_turn)
        assert " the hand" in found("#message")[0].text
        press("#actions button")
        until(lambda: found(".step"))
        hand = [tile_of(tile.get_attribute("aria-label")) for tile in found("#own svg")]
        assert hand == list(map(tile_of, cross_env.Game(seed=SEED).hands[0]))
        assert firefox.execute_script("return document.documentElement.scrollHeight <= innerHeight")
