"""The JavaScript client writes the rules a second time, so it is held to the engine."""

import base64
import json
import random
import re
import shutil
import subprocess
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import onnx
import pytest
from client_support import CLIENT, POSITION, WRONG_REQUESTS, decisions, replies_of
from support import DATA, GAMES, HOUSE_RULES, MATCHES, VARIANTS, halves, positions, random_options, start

import cross_env

AGENT = DATA / "agent-v1.onnx"
ENCODINGS = ("belief", "basic", "belief", "history")


def engine(agent):
    return ["node", CLIENT / "engine.js", agent]


def observed(cases):
    return replies_of(["node", Path(__file__).with_name("observe.js")], cases)


def facts(view, encoding):
    arrays = view.action_mask(), view.observation(encoding)
    return [view.turn, view.hand, view.ends, view.legal_moves(), *(base64.b64encode(a).decode() for a in arrays)]


def some_views(options, chance):
    """Up to 60 views of an episode, with its first two. One in five is any seat's, and the rest are the mover's."""
    views = [
        played.view(chance.randrange(played.rules.players) if chance.random() < 0.2 else None)
        for _, played in zip(range(300), positions(start(options, chance.randrange(2**32))), strict=False)
        if not played.over
    ]
    return views[:2] + chance.sample(views[2:], min(len(views[2:]), 58))


def test_it_builds_the_engines_observation_and_mask_bit_for_bit():
    chance = random.Random(0)
    generated = [random_options(chance, variant, match=not turn % 4) for variant in VARIANTS for turn in range(85)]
    views = [view for options in (*GAMES, *MATCHES, *generated) for view in some_views(options, chance)]
    assert len(views) >= 20_000
    played = {item for rules in {view.rules for view in views} for item in vars(rules).items()}
    assert played >= {(name, value) for name, values in HOUSE_RULES.items() for value in values}

    cases = [(view.to_dict(), ENCODINGS[number % 4]) for number, view in enumerate(views)]
    for view, case, theirs in zip(views, cases, observed(cases), strict=True):
        assert theirs == facts(view, case[1]), case


def test_it_fills_in_the_same_defaults():
    games = [{"variant": variant, "max_pip": top} for variant in VARIANTS for top in (2, 4, 5)]
    games += [{"variant": "Chicken Foot"}, {"variant": "block", "teams": True}]
    views = [cross_env.Game(**options, seed=0).view() for options in games]
    told = [{name: view.to_dict()[name] for name in ("hand", "seat", "leader")} for view in views]
    cases = [(options | position, "belief") for options, position in zip(games, told, strict=True)]
    assert observed(cases) == [facts(view, "belief") for view in views]


def test_it_reads_tiles_as_pairs_and_turned_round():
    def respelt(move):
        word, _, tile = move.rpartition(" ")
        return move if "-" not in move else ["draw", halves(tile)] if word else halves(move)

    views = decisions({"variant": "draw"}, 60)
    cases = []
    for data in (view.to_dict() for view in views):
        hand = [halves(tile)[::-1] for tile in data["hand"]]
        cases.append((data | {"hand": hand, "moves": list(map(respelt, data["moves"]))}, "history"))
    assert observed(cases) == [facts(view, "history") for view in views]
    view = cross_env.View.from_moves(**POSITION | {"moves": ["5-5", "5-1"]})
    assert observed([(POSITION | {"moves": ["[5|5]", "1 5"]}, "belief")]) == [facts(view, "belief")]


def test_a_wrong_line_gets_its_reason_and_the_engine_goes_on():
    *refusals, last = replies_of(engine(AGENT), [*(line for line, _ in WRONG_REQUESTS), POSITION | {"id": "é"}])
    for (line, reason), reply in zip(WRONG_REQUESTS, refusals, strict=True):
        assert list(reply) == ["error"] and re.search(reason, reply["error"]), line
    assert last["id"] == "é" and last["move"] in ("5-1", "5-6")


def test_a_position_under_other_rules_is_refused():
    others = [{"variant": "draw"}, {"reserve": 1}, {"players": 3, "hand_size": 7}, {"opening": "highest_double"}]
    same = [{"reserve": 0, "hand_size": 7}, {"match": True, "target": 50, "totals": [10, 20], "next_leader": "winner"}]
    replies = replies_of(engine(AGENT), [POSITION | change for change in others + same])
    assert all("this agent plays" in reply["error"] for reply in replies[: len(others)])
    agent = cross_env.load_agent(AGENT)
    for change, reply in zip(same, replies[len(others) :], strict=True):
        view = cross_env.View.from_moves(**POSITION | change)
        assert reply == {"move": view.move_name(agent.act(view))}


def with_metadata(**changes):
    model = onnx.load(AGENT)
    onnx.helper.set_model_props(model, {entry.key: entry.value for entry in model.metadata_props} | changes)
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (AGENT.read_bytes()[:5000], "damaged"),
        (b"<!doctype html>", "not ONNX"),
        (with_metadata(format="other"), "does not name the format"),
        (with_metadata(encoding_version="2"), "later release"),
        (with_metadata(rules='{"variant": "cross", "jokers": 2}'), "jokers"),
        (with_metadata(encoding="full"), "every hand"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_agent_gets_one_line(content, cause, tmp_path):
    (tmp_path / "agent.onnx").write_bytes(content)
    done = subprocess.run(engine(tmp_path / "agent.onnx"), input="", capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and cause in line


@pytest.fixture(scope="module")
def expert(tmp_path_factory):
    return cross_env.export("expert", tmp_path_factory.mktemp("exported agent") / "agent.onnx")


def test_it_has_the_same_result_as_the_file_that_it_runs(expert):
    name = f"run:node '{CLIENT / 'engine.js'}' '{expert}'"
    (theirs,), (ours,) = (cross_env.evaluate(agent, "heuristic", hands=200) for agent in (name, expert))
    assert theirs == replace(ours, temperature=None)


EXPORTS = [
    ("expert", {"variant": "all_fives", "teams": True, "spinner": False, "match": True}),
    ("expert", {"variant": "mexican_train", "first_turn": "chain"}),
    (DATA / "exported-expert-v1.onnx", {"variant": "cross"}),
]


@pytest.mark.parametrize(("name", "options"), EXPORTS, ids=str)
def test_onnxruntime_web_picks_the_same_moves(name, options, tmp_path):
    path, views = cross_env.export(name, tmp_path / "agent.onnx", **options), decisions(options, 100)
    agent = cross_env.load_agent(path, temperature=1)
    for view, reply in zip(views, replies_of(engine(path), [view.to_dict() for view in views]), strict=True):
        chances = agent.policy(view)
        # Only moves that are level to within rounding may be told apart differently.
        assert np.log(chances[reply["move"]] / max(chances.values())) > -1e-4


def test_the_packed_package_plays_the_manuals_five_lines_in_an_empty_folder(expert, tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout

    (tmp_path / "package.json").write_text("{}")
    archive = run("npm", "pack", "--silent", CLIENT).strip()
    # The runtime is linked from the checkout, so that no registry is needed.
    runtime = CLIENT / "node_modules" / "onnxruntime-web"
    run("npm", "install", "--offline", "--ignore-scripts", "--silent", archive, runtime)
    page = (CLIENT.parents[1] / "docs" / "game-makers.md").read_text()
    code = re.search(r"```js\n(.*?)```", page, re.DOTALL)[1]
    assert len([line for line in code.splitlines() if line]) == 5 and code in (CLIENT / "README.md").read_text()
    (tmp_path / "play.mjs").write_text(code)
    shutil.copy(expert, tmp_path)
    move = run("node", "play.mjs").strip()
    command = [tmp_path / "node_modules" / ".bin" / "cross-dominoes-engine", expert]
    assert replies_of(command, [POSITION]) == [{"move": move}]
    assert json.loads((CLIENT / "package.json").read_text())["version"] == cross_env.__version__


@pytest.fixture
def example(expert, tmp_path):
    """The address of the example page, served as static files."""
    shutil.copytree(CLIENT, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("node_modules", "*.onnx"))
    (tmp_path / "node_modules").symlink_to(CLIENT / "node_modules")
    shutil.copy(expert, tmp_path / "example")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_example_page_plays_a_hand(browser, example):
    page, problems = browser.new_page(), []
    page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda request: example in request.url or problems.append(request.url))
    page.goto(f"{example}/example/")
    while (button := page.locator("#choices button").first).inner_text(timeout=120_000) != "Deal again":
        button.click()
    assert re.search("went out|is blocked", page.inner_text("#status"))
    assert re.search(r"The agent: \d-\d", page.inner_text("#log")) and not problems
