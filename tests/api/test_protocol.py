"""`cross-dominoes engine` and `vectors`."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from client_support import POSITION, WRONG_REQUESTS, as_lines, decisions, replies_of
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA, EXTREME_GAMES, MATCHES, over, play_out

import cross_env
from cross_env import View
from cross_env.api.protocol import ProtocolServer
from cross_env.cli import main
from cross_env.networks.onnx_network import OnnxNetwork

VIEW = View.from_moves(**POSITION)


def answers(requests, agent="expert", seed=0):
    replies = io.BytesIO()
    ProtocolServer(agent, seed).serve(io.BytesIO(as_lines(requests)), replies)
    return [json.loads(line, parse_constant=pytest.fail) for line in replies.getvalue().splitlines()]


def test_it_answers_with_the_agents_moves_and_repeats_the_ids():
    views, expert = decisions({}, 20) + decisions({"variant": "all_fives"}, 20), cross_env.load_agent("expert")
    requests = [
        {"id": number, **view.to_dict(), "legal_moves": view.legal_moves()} for number, view in enumerate(views)
    ]
    expected = [{"id": number, "move": view.move_name(expert.act(view))} for number, view in enumerate(views)]
    assert answers(requests) == expected


@over(EXTREME_GAMES[::2] + MATCHES[::4])
def test_it_plays_any_rules(options):
    views = decisions(options, 5)
    replies = answers([view.to_dict() for view in views])
    assert all(reply["move"] in view.legal_moves() for view, reply in zip(views, replies, strict=True))


def test_it_keeps_no_state_and_yet_plays_at_random():
    views = decisions({}, 60)
    requests = [view.to_dict() for view in views]
    replies = answers(requests, "random")
    assert replies == answers(requests[::-1], "random")[::-1] != answers(requests, "random", seed=1)
    firsts = [reply["move"] == view.legal_moves()[0] for view, reply in zip(views, replies, strict=True)]
    assert 0.1 < np.mean(firsts) < 0.7


def test_a_request_may_ask_for_every_moves_chance():
    (reply,) = answers([POSITION | {"chances": True}])
    assert reply["chances"] == [chance._asdict() for chance in cross_env.advise(VIEW)]


def test_a_request_may_choose_a_shipped_agent():
    replies = answers(
        [POSITION | {"agent": name} for name in ("Greedy", "easy", "master", "expert")], "own_code:AlwaysPasses"
    )
    assert replies[0] == {"move": "5-6"} and all(reply["move"] in VIEW.legal_moves() for reply in replies)


def test_a_request_cannot_choose_a_path_a_module_or_a_command(tmp_path):
    path = DATA / "agent-v1.onnx"
    names = [str(path), f"master:{path}", "own_code:AlwaysPasses", f"run:touch {tmp_path}/ran", "master:9", ["easy"]]
    replies = answers([POSITION | {"agent": name} for name in names])
    assert all("unknown shipped agent" in reply["error"] for reply in replies) and not list(tmp_path.iterdir())


def test_a_wrong_line_gets_its_reason_and_the_engine_goes_on():
    finished = play_out(cross_env.Game(seed=0)).view().to_dict()
    wrong = [*WRONG_REQUESTS, (b"[" * 50_000, "nested"), (b'{"id": NaN}', "id must be"), (finished, "is over")]
    from_windows = b"\xef\xbb\xbf" + json.dumps(POSITION | {"id": "é"}, ensure_ascii=False).encode() + b"\r"
    *refusals, named, last = answers([*(line for line, _ in wrong), {"id": 7}, from_windows])
    for (line, reason), reply in zip(wrong, refusals, strict=True):
        assert list(reply) == ["error"] and re.search(reason, reply["error"]), line
    assert (named["id"], last["id"]) == (7, "é") and "error" in named and "move" in last


def test_a_blank_line_gets_no_reply():
    assert [list(reply) for reply in answers([b"", POSITION, b" \r", POSITION], "greedy")] == [["move"]] * 2


def test_the_limit_on_a_line_is_as_stated():
    line = json.dumps(POSITION).encode()
    assert [list(reply) for reply in answers([line.ljust(100_000), line.ljust(100_001), line])] == [
        ["move"], ["error"], ["move"],
    ]  # fmt: skip


@settings(max_examples=300)
@given(st.integers(0, 120), st.integers(0, 3), st.binary(max_size=3) | st.sampled_from([b"null", b"1e999", b"\\ud800"]))
def test_a_line_with_any_bytes_changed_gets_one_reply(place, cut, insert):
    line = json.dumps({"id": 1} | POSITION).encode()
    (reply,) = answers([line[:place] + insert.replace(b"\n", b"") + line[place + cut :]], "greedy")
    assert ("move" in reply) != ("error" in reply) and ".py" not in reply.get("error", "")


def test_nothing_but_replies_reaches_standard_output(tmp_path):
    (tmp_path / "noisy.py").write_text(
        "import os\nprint('loading')\n"
        "class Agent:\n"
        "    def act(self, view):\n"
        "        print('thinking'); os.write(1, b'from C')\n"
        "        return view.legal_moves()[{'cross': 0}[view.rules.variant]]\n"
    )
    command = [sys.executable, "-m", "cross_env", "engine", "--agent", "noisy:Agent"]
    failed, played = replies_of(command, [POSITION | {"variant": "draw"}, POSITION], cwd=tmp_path)
    assert "KeyError: 'draw'" in failed["error"] and played == {"move": "5-1"}


def test_the_manuals_client_gets_a_move():
    page = (Path(__file__).parents[2] / "docs" / "game-makers.md").read_text()
    code = re.search(r"```perl\n(.*?)```", page, re.DOTALL)[1]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    if not shutil.which("perl"):
        pytest.skip("the example needs Perl on the PATH")
    move = subprocess.check_output(["perl", "-e", code], env=os.environ | {"PATH": path}, text=True).strip()
    assert move == VIEW.move_name(cross_env.load_agent("expert").act(VIEW))


def vectors(folder, *arguments):
    assert main(["vectors", *map(str, arguments), "--out", str(folder / "vectors.json")]) == 0
    return json.loads((folder / "vectors.json").read_text())


@pytest.mark.parametrize("flags", [["--variant", "all-fives"], ["--variant", "block", "--match", "--target", "30"]])
def test_the_vectors_are_what_the_exported_file_is_given_and_gives(flags, tmp_path):
    assert main(["export", "expert", "--out", str(tmp_path / "agent.onnx"), *flags]) == 0
    network, written = OnnxNetwork.load(tmp_path / "agent.onnx"), vectors(tmp_path, "expert", "--hands", 2, *flags)
    assert len(written["turns"]) > 20 and ("--match" in flags) == any(
        t["position"].get("hand_number") for t in written["turns"]
    )
    for turn in written["turns"]:
        view, observation = View.from_moves(**turn["position"]), np.array(turn["observation"], np.float32)
        assert (view.legal_moves(), view.action_mask().tolist()) == (turn["legal_moves"], turn["action_mask"])
        own = cross_env.observation_slices(**written["rules"])
        for field, (start, stop) in written["slices"].items():
            assert (view.observation()[own[field]] == observation[start:stop]).all()
        logits, value = network.predict(observation[None], view.action_mask()[None])
        np.testing.assert_allclose([*logits[0], *value], [*turn["logits"], turn["value"]], atol=1e-3)
        assert turn["move"] == view.move_name(np.argmax(turn["logits"]))


def test_an_agent_that_is_no_network_gets_vectors_without_logits(tmp_path):
    written = vectors(tmp_path, "greedy", "--variant", "mexican-train", "--first-turn", "chain", "--hands", 1)
    assert "chaining" in written["slices"] and not any("logits" in turn for turn in written["turns"])
