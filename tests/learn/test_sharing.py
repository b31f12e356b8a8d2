"""What is made to be shared names none of its maker's files or commands."""

import json
import shlex
import shutil
import sys

import onnx
import pytest
from support import DATA
from training_support import SMALL

import cross_env

BOT = """
import json, sys
for line in sys.stdin:
    print(json.dumps({"move": json.loads(line)["legal_moves"][0]}), flush=True)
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


def test_exporting_an_older_file_again_cleans_it(tmp_path):
    model = onnx.load(shutil.copy(DATA / "agent-v1.onnx", tmp_path / "old.onnx"))
    (entry,) = (entry for entry in model.metadata_props if entry.key == "training")
    training = json.loads(entry.value)
    training["config"] |= {"init": "/secret", "imitate": "secret.npz", "opponents": {"names": ["run:bot secret"]}}
    training["config"]["network"]["options"] = {"table": "/secret/table.csv"}
    entry.value = json.dumps(training)
    onnx.save(model, tmp_path / "old.onnx")
    assert b"secret" not in cross_env.export(tmp_path / "old.onnx", tmp_path / "new.onnx").read_bytes()
