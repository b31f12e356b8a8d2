"""The JavaScript client writes the rules a second time, so it is held to the engine."""

import base64
import random
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from client_support import CLIENT, POSITION, WRONG_REQUESTS, barely_decided_agent, decisions, in_node, replies_of
from support import DATA, GAMES, HOUSE_RULES, MATCHES, TABLES, VARIANTS, halves, over, positions, random_options, start

import cross_env
from cross_env.agents.match_odds import match_odds
from cross_env.networks.onnx_network import OnnxNetwork

AGENT = DATA / "agent-v1.onnx"
ENCODINGS = ("belief", "basic", "events", "history")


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


@pytest.mark.slow
def test_it_builds_the_engines_observation_and_mask_bit_for_bit():
    chance = random.Random(0)
    variants = [*VARIANTS * 76, *TABLES * 16]
    generated = [random_options(chance, variant, match=chance.random() < 0.25) for variant in variants]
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
    requests = [line for line, _ in WRONG_REQUESTS]
    *refusals, last = replies_of(engine(AGENT), [*requests, b"", b" \r", POSITION | {"id": "é"}])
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


@pytest.mark.slow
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


def test_a_level_that_was_exported_for_single_hands_refuses_a_match(expert):
    hand, match = replies_of(engine(expert), [POSITION, POSITION | {"match": True}])
    assert "move" in hand and "export it with --match" in match["error"]


@pytest.mark.slow
def test_it_plays_an_export_with_events_as_expert_does(tmp_path):
    exported = cross_env.export("expert", tmp_path / "agent.onnx", observation="events", variant="all_fives")
    views, agent = decisions({"variant": "all_fives"}, 200), cross_env.load_agent("expert", temperature=1)
    for view, reply in zip(views, replies_of(engine(exported), [view.to_dict() for view in views]), strict=True):
        policy = agent.policy(view)  # two ends may be alike, and then rounding chooses between them
        assert policy[reply["move"]] == pytest.approx(max(policy.values()), rel=1e-4)


@pytest.mark.slow
def test_it_has_the_same_result_as_the_file_that_it_runs(expert):
    name = f"run:node '{CLIENT / 'engine.js'}' '{expert}'"
    (theirs,), (ours,) = (cross_env.evaluate(agent, "heuristic", hands=200) for agent in (name, expert))
    assert theirs == replace(ours, temperature=None)


EXPORTS = [
    ("expert", {"variant": "all_fives", "teams": True, "spinner": False, "match": True}),
    ("expert", {"variant": "mexican_train", "first_turn": "chain"}),
    (DATA / "exported-expert-v1.onnx", {"variant": "cross"}),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "options"), EXPORTS, ids=str)
def test_onnxruntime_web_picks_the_same_moves(name, options, tmp_path):
    path, views = cross_env.export(name, tmp_path / "agent.onnx", **options), decisions(options, 100)
    agent = cross_env.load_agent(path, temperature=1)
    for view, reply in zip(views, replies_of(engine(path), [view.to_dict() for view in views]), strict=True):
        chances = agent.policy(view)
        # Only moves that are level to within rounding may be told apart differently.
        assert np.log(chances[reply["move"]] / max(chances.values())) > -1e-4


def test_it_breaks_a_near_tie_as_python_does(tmp_path):
    views = decisions({}, 10)
    replies = replies_of(engine(barely_decided_agent(tmp_path)), [view.to_dict() for view in views])
    assert [reply["move"] for reply in replies] == [view.legal_moves()[0] for view in views]


def test_an_id_that_javascript_would_round_is_refused():
    ids = [2**53 - 1, str(2**53 + 1), 2**53 + 1, -(2**70)]
    replies = replies_of(engine(AGENT), [POSITION | {"id": each} for each in ids])
    assert [reply.get("id") for reply in replies] == [*ids[:2], None, None]
    assert all("past 2^53" in reply["error"] for reply in replies[2:])


def advised(path, views):
    code = """
        const opponent = await Opponent.load(readFileSync(data.path));
        console.log(JSON.stringify(await Promise.all(data.positions.map((position) => opponent.advise(position)))));
    """
    return in_node(code, path=path, positions=[view.to_dict() for view in views])


ADVISED = [
    {"variant": "draw", "players": 3},
    {"variant": "block", "teams": True, "match": True, "target": 60},
    {"variant": "all_fives", "match": True, "target": 100, "match_ends": "at_once"},
    {"variant": "chicken_foot", "max_pip": 6, "hand_size": 4, "match": True, "target": 50},
    {"variant": "mexican_train", "players": 2, "max_pip": 4, "hand_size": 4, "match": True},
]


@pytest.mark.slow
@over(ADVISED)
def test_advice_has_the_agents_policy_and_the_chance_that_its_value_stands_for(options, tmp_path):
    path, views = cross_env.export("expert", tmp_path / "agent.onnx", **options), decisions(options, 60)
    agent, rules = cross_env.load_agent(path, temperature=1), views[0].rules
    network = OnnxNetwork.load(path)
    for view, advice in zip(views, advised(path, views), strict=True):
        policy = {each["move"]: each["probability"] for each in advice["moves"]}
        assert policy == pytest.approx(agent.policy(view), abs=1e-3)
        assert list(policy.values()) == sorted(policy.values(), reverse=True)
        (value,) = network.evaluate_games(view._games, view._games.rows)[1]
        chance = (1 + value * (rules.sides - 1)) / rules.sides
        if rules.match:
            odds = match_odds(rules)
            chance = odds.chances(view._games.totals, view._games.hand_number)[0, view.seat % rules.sides]
            chance += value / odds.scale
        assert advice["chance"] == pytest.approx(np.clip(chance, 0, 1), abs=1e-3)


def test_advice_has_no_chance_where_the_value_is_not_one(tmp_path):
    (tmp_path / "agent.onnx").write_bytes(with_metadata(training='{"reward": "points"}'))
    (advice,) = advised(tmp_path / "agent.onnx", [cross_env.View.from_moves(**POSITION)])
    assert advice["chance"] is None and len(advice["moves"]) == 2


@pytest.mark.slow
def test_a_temperature_samples_from_the_policy_and_a_seed_repeats_the_move(expert):
    agent = cross_env.load_agent(expert, temperature=2)
    views = decisions({}, 40)
    view = min(views, key=lambda view: max(agent.policy(view).values()))
    code = """
        const opponent = await Opponent.load(readFileSync(data.path));
        const move = (seed) => opponent.move(data.position, { temperature: 2, seed });
        const moves = (seeds) => Promise.all(seeds.map(move));
        const seeds = [...Array(600).keys()];
        assert.deepEqual(await moves(seeds.slice(0, 30)), await moves(seeds.slice(0, 30).map(BigInt)));
        assert(new Set(await moves(Array(30).fill(undefined))).size > 1);
        for (const wrong of [{ temperature: -1 }, { temperature: "1" }, { seed: 2 ** 60 }, { temprature: 1 }]) {
          await assert.rejects(opponent.move(data.position, wrong), new RegExp(Object.keys(wrong)[0]));
        }
        console.log(JSON.stringify(await moves(seeds)));
    """
    moves = in_node(code, path=expert, position=view.to_dict())
    assert {move: moves.count(move) / 600 for move in view.legal_moves()} == pytest.approx(agent.policy(view), abs=0.06)


def test_release_waits_for_the_calls_in_progress_and_later_ones_are_refused():
    code = """
        const [opponent, other] = await Promise.all([0, 1].map(() => Opponent.load(readFileSync(data.path))));
        const alone = [await other.move(data.position), await other.advise(data.position)];
        const calls = [opponent.move(data.position), opponent.advise(data.position), other.move(data.position)];
        const released = [opponent.release(), opponent.release()];
        await assert.rejects(opponent.move(data.position), /has been released/);
        assert.deepEqual(await Promise.all(calls), [...alone, alone[0]]);
        await Promise.all(released);
        await assert.rejects(opponent.advise(data.position), /has been released/);
        assert.equal(await other.move(data.position), alone[0]);
    """
    in_node(code, path=AGENT, position=POSITION)
