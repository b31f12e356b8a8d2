"""`run:COMMAND`."""

import copy
import gc
import json
import pickle
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest
from client_support import POSITION

import cross_env
from cross_env.agents.agent import as_agent
from cross_env.cli import main
from cross_env.play.table.roster import Roster

VIEW = cross_env.View.from_moves(**POSITION)
BOT = """
import json, os, subprocess, sys, time
log = open(sys.argv[1], "a", buffering=1)
print(json.dumps(os.getpid()), file=log)
for line in sys.stdin:
    request = json.loads(line)
    log.write(line)
    reply = {{"id": request["id"], "move": request["legal_moves"][0]}}
    {change}
    print(json.dumps(reply), flush=True)
"""
WITH_A_CHILD = "print(subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(600)']).pid, file=log); "


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Bot:
    """Plays its first legal move, and notes its process ids and the requests."""

    def __init__(self, folder, change="pass"):
        script, self._log = folder / "my bot.py", folder / "log; $HOME"
        script.write_text(BOT.format(change=change))
        self.name = "run:" + shlex.join([sys.executable, "-S", str(script), str(self._log)])

    def noted(self, kind):
        lines = self._log.read_text().splitlines() if self._log.exists() else []
        return [entry for entry in map(json.loads, lines) if isinstance(entry, kind)]

    def is_gone(self):
        for _ in range(100):
            if not any(map(is_running, self.noted(int))):
                return bool(self.noted(int))
            time.sleep(0.05)
        return False


class First:
    def act(self, view):
        return view.legal_moves()[0]

    def act_batch(self, observations, masks):
        return masks.argmax(axis=1)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"variant": "mexican_train", "first_turn": "chain"}, {"match": True}], ids=str)
def test_a_program_plays_like_the_same_agent_in_python_and_is_sent_only_its_view(options, tmp_path):
    bot = Bot(tmp_path)
    assert cross_env.evaluate(bot.name, "random", 8, **options) == cross_env.evaluate(First(), "random", 8, **options)
    assert len(bot.noted(int)) == 1 and bot.noted(dict)
    for request in bot.noted(dict):
        _, legal = request.pop("id"), request.pop("legal_moves")
        view = cross_env.View.from_moves(**request)
        assert (view.to_dict(), view.legal_moves(), view.over) == (request, legal, False)
    gc.collect()
    assert bot.is_gone()


def test_it_plays_in_a_tournament_at_the_prompt_and_in_training(tmp_path, monkeypatch, capsys):
    bot = Bot(tmp_path)
    assert bot.name in [standing.agent for standing in cross_env.tournament([bot.name, "random"], 4).standings]
    monkeypatch.setattr("builtins.input", lambda *_: "1")
    assert main(["play", "--against", bot.name, "--seed", "0", "--out", str(tmp_path / "hand.json")]) == 0
    assert cross_env.load_record(tmp_path / "hand.json").over
    asked = len(bot.noted(dict))
    settings = {"steps": 64, "ppo": {"games": 8, "rollout_steps": 8, "minibatches": 1}, "run": {"evaluation_hands": 0}}
    agent = cross_env.train(settings, tmp_path / "run", progress=False, opponents={"names": [bot.name], "share": 1})
    assert len(bot.noted(dict)) > asked

    # The checkpoints name the command now, and none of the run's files may start it.
    started, checkpoint = bot.noted(int), max((tmp_path / "run" / "checkpoints").iterdir())
    assert b"run:" in checkpoint.read_bytes() and b"run:" not in agent.read_bytes()
    for source in (agent, checkpoint, tmp_path / "run"):
        cross_env.evaluate(source, "random", 2)
        cross_env.export(source, tmp_path / "again.onnx")
    cross_env.train(settings, tmp_path / "next", progress=False, init=str(checkpoint))
    assert bot.noted(int) == started


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("time.sleep(600)", "no reply in 2 s"),
        ("1 / 0", "ZeroDivisionError"),
        ("sys.stdout.writelines(iter(lambda: 'x' * 999, 0))", "longer than the limit"),
        ("sys.stdout.writelines(iter(lambda: json.dumps(reply) + chr(10), 0))", "must reply once"),
        ("sys.stderr.writelines(iter(lambda: time.sleep(0.01) or 'x' * 99999, 0))", "no reply in 2 s"),
        ("sys.stdout.writelines(iter(lambda: 'thinking' + chr(10), 0))", "limit of 1,000 lines that are no reply"),
        ("reply['move'] = 'pass'", "'pass' is not legal"),
        ("reply['move'] = None", "must reply once"),
        ("reply = {'id': reply['id'], 'error': 'no idea' + chr(10)}", "no idea"),
        ("reply = '6-3'", "no reply in 2 s (it last printed '\"6-3\"')"),
    ],
)
def test_a_failure_gives_one_line_and_leaves_no_process(change, cause, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("CROSS_DOMINOES_REPLY_SECONDS", "2" if "no reply in" in cause else "100")
    bot = Bot(tmp_path, WITH_A_CHILD + change)
    assert main(["evaluate", bot.name, "--against", "random", "--hands", "4"]) == 2
    (shown,) = capfd.readouterr().err.strip().split("\n")
    line = shown.rpartition("\r")[2]  # which has overwritten any progress bar
    assert cause in line and len(line) < 600 and bot.is_gone()


@pytest.mark.parametrize(
    "change",
    [
        "print('Bot 1.0, ready'); print(); print('[1, 2]'); print(line, end='')",
        "print(json.dumps({'level': 'info', 'error': None})); sys.stdout.flush(); os.write(1, bytes([255, 10]))",
        "print(chr(10) * 999)",
        "reply |= {'error': '', 'policy': {}, 'score': 3}",
        "reply |= {'error': None, 'policy': None}",
    ],
)
def test_what_is_no_reply_is_skipped_and_an_empty_key_is_absent(change, tmp_path):
    assert cross_env.evaluate(Bot(tmp_path, change).name, "random", 4) == cross_env.evaluate(First(), "random", 4)


AT_RANDOM = "import random; moves = request['legal_moves']; reply['move'] = random.choice(moves); "
TINY = {"variant": "block", "max_pip": 3, "hand_size": 2, "method": "exact"}


def test_a_bot_that_states_its_policy_is_exploited_exactly(tmp_path):
    bot = Bot(tmp_path, AT_RANDOM + "reply['policy'] = dict.fromkeys(moves, 1 / len(moves))")
    found, truth = (cross_env.exploit(name, **TINY) for name in (bot.name, "random"))
    assert found.win_rate == pytest.approx(truth.win_rate) and not found.assumed_deterministic
    assert set(cross_env.load_agent(bot.name).policy(VIEW).values()) == {1 / len(VIEW.legal_moves())}


@pytest.mark.parametrize(
    ("change", "cause"), [("", 'moves at random.*"policy"'), ("reply['policy'] = {moves[0]: 0.5}", "add up to 0.5")]
)
def test_a_random_bot_without_a_right_policy_is_refused(change, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        cross_env.exploit(Bot(tmp_path, AT_RANDOM + change).name, **TINY)


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_a_hung_bot_ends_with_the_job_that_was_stopped(stop, tmp_path):
    bot = Bot(tmp_path, WITH_A_CHILD + "time.sleep(600)")
    with subprocess.Popen([sys.executable, "-m", "cross_env", "evaluate", bot.name, "--hands", "2"]) as job:
        while len(bot.noted(int)) < 2 and job.poll() is None:
            time.sleep(0.05)
        getattr(job, stop)()
    assert job.returncode in ((1,) if sys.platform == "win32" else (-signal.SIGTERM, -signal.SIGKILL))
    assert bot.is_gone()


def test_it_starts_again_after_a_failure_and_a_copy_has_a_process_of_its_own(tmp_path):
    bot = Bot(tmp_path, "assert request['variant'] == 'cross'")
    agent = cross_env.load_agent(bot.name)
    with pytest.raises(ValueError, match="ended with status 1"):
        agent.act(cross_env.Game("draw").view())
    for player in (agent, agent, copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))):
        assert VIEW.move_name(player.act(VIEW)) == "5-1"
    assert len(bot.noted(int)) == 4


def test_a_servers_tables_share_one_process_and_never_see_the_command(tmp_path):
    bot = Bot(tmp_path)
    roster = Roster([f"{bot.name} --level=3", f"Mine={bot.name}"])
    assert list(roster.opponents)[-2:] == ["Bot", "Mine"]
    seats = [roster.new_agent("Bot", VIEW.rules, seed) for seed in range(3)]
    assert [VIEW.move_name(as_agent(player).act(VIEW)) for player in seats] == ["5-1"] * 3
    assert len(bot.noted(int)) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
def test_a_program_ends_with_python_and_outlives_a_fork(tmp_path):
    bot = Bot(tmp_path, WITH_A_CHILD)
    code = (
        "import os, sys, cross_env; agent, view = cross_env.load_agent(sys.argv[1]), cross_env.Game().view()\n"
        "agent.act(view); os.fork() and os.wait(); agent.act(view)"
    )
    subprocess.run([sys.executable, "-c", code, bot.name], check=True)
    assert len(bot.noted(int)) == 2 + 3 and bot.is_gone()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("run:", "needs a command"), ("run:no-such-bot --fast", "not a program"), ("run:node 'bot", "closing quotation")],
)
def test_a_wrong_command_is_refused_before_any_play(name, cause):
    with pytest.raises(ValueError, match=cause):
        cross_env.load_agent(name)
