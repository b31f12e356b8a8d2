"""The client as a game maker gets it: packed, installed outside the checkout, and in a browser."""

import json
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from client_support import CLIENT, POSITION, replies_of
from playwright.sync_api import expect

import cross_env

pytestmark = pytest.mark.slow

MANUAL = (CLIENT.parents[1] / "docs" / "game-makers.md").read_text()


def run(folder, *command):
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A folder with the packed client, the example page and its agents."""
    folder = tmp_path_factory.mktemp("my game")
    shutil.copytree(CLIENT / "example", folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.onnx"))
    (folder / "package.json").write_text('{"type": "module"}')
    archive = run(folder, "npm", "pack", "--silent", CLIENT).strip()
    # The runtime is linked from the checkout, so that no registry is needed.
    runtime = CLIENT / "node_modules" / "onnxruntime-web"
    run(folder, "npm", "install", "--offline", "--ignore-scripts", "--silent", archive, runtime)
    (folder / "public").mkdir()
    for level in ("easy", "expert"):
        cross_env.export(level, folder / "public" / f"{level}.onnx", variant="draw", match=True)
    return folder


@contextmanager
def page_of(browser, folder):
    """A page, the address at which `folder` is served, and the names of the files that the page fetches."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page, address, problems, fetched = browser.new_page(), f"http://127.0.0.1:{server.server_port}/", [], []
        page.set_default_timeout(120_000)
        page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: fetched.append(request.url))
        try:
            yield page, address, fetched
        finally:
            page.close()
            server.shutdown()
    assert not problems and all(url.startswith(address) for url in fetched)


def test_the_manuals_examples_run_in_node(project):
    examples = re.findall(r"```js\n(.*?)```", MANUAL, re.DOTALL)
    assert examples[0] in (CLIENT / "README.md").read_text()
    agent = shutil.copy(project / "public" / "expert.onnx", project / "agent.onnx")
    (project / "play.js").write_text("\n".join(examples))
    assert re.match(r"\[ [01] \] \[ \d+, \d+ \]", run(project, "node", "play.js"))
    command = [project / "node_modules" / ".bin" / "cross-dominoes-engine", agent]
    assert replies_of(command, [POSITION | {"variant": "draw", "match": True}])[0]["move"] in ("5-1", "5-6")
    assert json.loads((CLIENT / "package.json").read_text())["version"] == cross_env.__version__


def test_chromium_plays_a_vite_build_of_the_example_to_the_end_of_a_match(browser, project):
    run(project, CLIENT / "node_modules" / ".bin" / "vite", "build")
    with page_of(browser, project / "dist") as (page, address, fetched):
        page.add_init_script("const wait = setTimeout; setTimeout = (then) => wait(then);")
        page.goto(address)
        page.select_option("#level", "easy")
        page.click("#hint")
        expect(page.locator("#status")).to_have_text(re.compile(r"would play .* \d+% chance"), timeout=120_000)
        before = page.inner_html("#hand")
        page.reload()
        assert page.inner_html("#hand") == before
        won = page.locator("#status", has_text="won the match")
        while (button := page.locator("#hand button").or_(won).first).get_attribute("id") != "status":
            button.click()
        match = cross_env.load_record(json.loads(page.evaluate("localStorage.dominoes")))
        assert match.over and won.inner_text().startswith(["You", "The agent"][match.winners[0]])
        assert page.locator("#sheet tr").last.inner_text().split() == ["Total", *map(str, match.totals)]
        assert page.locator("#sheet tr").count() == len(match.games) + 1
    runtimes = {url for url in fetched if url.endswith(".wasm")}
    assert len(runtimes) == 1 and not re.search("jsep|asyncify|jspi", *runtimes)


def test_without_a_bundler_the_runtime_is_fetched_only_for_an_opponent(browser, project, tmp_path):
    shutil.copytree(CLIENT, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("node_modules", "*.onnx"))
    (tmp_path / "node_modules").symlink_to(CLIENT / "node_modules")
    shutil.copy(project / "public" / "expert.onnx", tmp_path / "example")
    your_lead = next(match for seed in range(9) if (match := cross_env.Match("draw", seed=seed)).turn == 0)
    with page_of(browser, tmp_path) as (page, address, fetched):
        page.add_init_script(f"localStorage.dominoes = JSON.stringify({json.dumps(your_lead.record())})")
        page.goto(f"{address}example/", wait_until="networkidle")
        assert page.locator("#hand button").count() == 7 and not any("onnx" in url for url in fetched)
        page.locator("#hand button").first.click()
        page.wait_for_selector("#hand button")
        assert "The agent's move" in page.inner_text("#status")
