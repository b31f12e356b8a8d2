"""What is made to be shared names none of its maker's files or commands."""

import base64
import json
import re
import shlex
import shutil
import sys

import onnx
import pytest
from own_code import Flat
from support import DATA
from training_support import SMALL

import cross_env
from cross_env.evaluation.labels import public_labels
from cross_env.learn.run.sweep_plan import plan_settings, public_names
from cross_env.learn.settings.config_files import make_config

BOT = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], "move": request["legal_moves"][0]}), flush=True)
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secret")
    (folder / "bot.py").write_text(BOT)
    first = cross_env.train(SMALL, folder / "first", steps=512, progress=False)
    command = f"run:{shlex.join([sys.executable, str(folder / 'bot.py'), '--key=secret'])}"
    opponents = ["greedy", first, cross_env.load_agent(first), f"master:1:{first}", command]
    return cross_env.train(
        SMALL, folder / "run", steps=512, init=first.parent, opponents=opponents, share=0.2, progress=False
    ).parent


@pytest.mark.parametrize("name", ["agent.onnx", "weights.safetensors"])
def test_an_export_holds_no_path_and_no_command(run, name, tmp_path):
    assert "secret" in (run / "config.toml").read_text()
    path = cross_env.export(max(run.glob("checkpoints/*")), tmp_path / name)
    for shared in (path, run / "agent.onnx"):
        assert b"secret" not in shared.read_bytes()
        assert b"greedy" in shared.read_bytes()
    assert cross_env.evaluate(path, run, 20)[0].win_rate == 0.5


def test_a_report_and_a_plot_hold_no_path_and_no_command(run, tmp_path):
    agents = [
        run,
        run.parent / "first",
        f"run:{shlex.join([sys.executable, str(run.parent / 'bot.py'), '--key=secret'])}",
    ]
    cross_env.tournament(agents, 2, html=tmp_path / "report.html")
    cross_env.evaluate_checkpoints(run, agents[1:], 2, plot=tmp_path / "plot.svg")
    report = (tmp_path / "report.html").read_text()
    ratings = base64.b64decode(re.findall(r'base64,([^"]*)', report)[0]).decode()
    for text in (report, ratings, (tmp_path / "plot.svg").read_text()):
        assert "secret" not in text and "first<" in text and "program 1<" in text


def test_labels_keep_only_what_tells_agents_apart():
    labels = {
        "/home/me/a/agent.onnx": "a/agent.onnx",
        "C:\\Users\\Jo Smith\\b\\agent.onnx": "b/agent.onnx",
        "master:8:/home/me/c/": "master:8:c",
        "RUN :bot --key=1": "program 1",
        "run:bot --key=2": "program 2",
        "search:10": "search:10",
        "lab/model-7b (2)": "lab/model-7b (2)",
    }
    assert public_labels(labels) == labels
    varied = {"opponents": [["run:bot --key=1", "greedy"]], "init": ["/home/me/a", "/home/me/b"]}
    expected = [f'opponents=["program 1","greedy"] init={name}' for name in "ab"]
    assert public_names(plan_settings({}, {}, varied, False, make_config)) == expected


class WithFiles(Flat):
    def __init__(self, observation_size, num_actions, hidden, kind, files):
        super().__init__(observation_size, num_actions, hidden)


def test_weights_keep_their_options_but_for_paths(tmp_path):
    options = {"hidden": 4, "kind": "gelu", "files": [{"table": "/secret/table.csv"}, "C:\\secret"]}
    with pytest.raises(KeyboardInterrupt):  # spares the export
        cross_env.train(SMALL, tmp_path / "run", network=WithFiles, options=options, callback=stop, progress=False)
    shared = cross_env.export(tmp_path / "run", tmp_path / "weights.safetensors")
    assert b"secret" not in shared.read_bytes() and b"gelu" in shared.read_bytes()
    with pytest.raises(ValueError, match="shared without the paths"):
        cross_env.load_agent(shared, trust=True)
    cross_env.train(SMALL, tmp_path / "next", network=WithFiles, options=options, init=shared, steps=1, progress=False)


def stop(run):
    raise KeyboardInterrupt


def test_exporting_an_older_file_again_cleans_it(tmp_path):
    model = onnx.load(shutil.copy(DATA / "agent-v1.onnx", tmp_path / "old.onnx"))
    (entry,) = (entry for entry in model.metadata_props if entry.key == "training")
    training = json.loads(entry.value)
    training["config"] |= {"init": "/secret", "imitate": "secret.npz", "opponents": {"names": ["run:bot secret"]}}
    training["config"]["network"]["options"] = {"table": "/secret/table.csv"}
    entry.value = json.dumps(training)
    onnx.save(model, tmp_path / "old.onnx")
    assert b"secret" not in cross_env.export(tmp_path / "old.onnx", tmp_path / "new.onnx").read_bytes()
