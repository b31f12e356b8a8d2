"""The trainer under torchrun, on loopback."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from training_support import IN_TESTS, SMALL, checkpoints, final_weights, metrics

import cross_env

pytestmark = pytest.mark.slow

CONFIG = """
steps = 200_000
[network]
name = "own_code:Witness"
options = { hidden = 64 }
[ppo]
games = 256
rollout_steps = 32
learning_rate = 0.02
[run]
device = "cpu"
checkpoint_seconds = 0.5
evaluation_hands = 0
"""


def torchrun(*arguments, witness):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = [
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    places = os.pathsep.join([IN_TESTS["PYTHONPATH"], str(Path(cross_env.__file__).parents[1])])
    variables = {"WITNESS": str(witness), "PYTHONPATH": places}
    command = [sys.executable, "-m", "torch.distributed.run", *launch, *map(str, arguments)]
    done = subprocess.run(command, env=IN_TESTS | variables, timeout=600, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_two_ranks_learn_together_and_one_resumes_their_run(tmp_path):
    run, config = tmp_path / "run", tmp_path / "config.toml"
    config.write_text(CONFIG)
    assert (
        torchrun("-m", "cross_env", "train", config, "--trust", "--out", run, witness=tmp_path).stdout.count(
            "the agent is"
        )
        == 1
    )

    first, second = (torch.load(tmp_path / f"rank-{rank}-256.pt") for rank in range(2))
    assert not torch.equal(first["observation"], second["observation"])
    assert all(torch.equal(first["weights"][name], second["weights"][name]) for name in first["weights"])
    assert int(metrics(run)[0]["steps"]) == 2 * 256 * 32
    assert cross_env.evaluate(run, "random", hands=4000)[0].ci95[0] > 0.55

    (run / "agent.onnx").unlink()
    kept, *later = checkpoints(run)[1:]
    for path in later:
        path.unlink()
    cross_env.train(out=run, resume=True, trust=True)
    steps = [int(row["steps"]) for row in metrics(run)]
    assert steps[steps.index(int(kept.stem[5:])) + 1] - int(kept.stem[5:]) == 256 * 32
    assert cross_env.evaluate(run, "random", hands=4000)[0].ci95[0] > 0.55


IN_SEPARATE_FOLDERS = """
import os, signal, sys
from pathlib import Path
import pytest, torch.distributed as dist
from training_support import SMALL
import cross_env

def look_at_sockets(run):
    mine = {os.readlink(path) for path in Path("/proc/self/fd").iterdir() if path.exists()}
    rows = [line.split() for name in ("tcp", "tcp6") for line in Path("/proc/net", name).read_text().splitlines()]
    listening = {row[1].split(":")[0] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in mine}
    assert listening and listening <= {"0100007F", "0" * 24 + "01000000"}, listening
    assert os.environ["GLOO_SOCKET_IFNAME"] == "lo"  # some hosts' own names are on loopback too
    signal.raise_signal(signal.SIGINT)

os.chdir(Path(sys.argv[1], os.environ["RANK"]))
dist.distributed_c10d._pickler = dist.distributed_c10d._unpickler = None
os.environ["GLOO_SOCKET_IFNAME"] = "lo"
dist.init_process_group("cuda:gloo")  # the user's own, which like NCCL's sends nothing from the CPU
del os.environ["GLOO_SOCKET_IFNAME"]
with pytest.raises(ValueError, match="absent"):
    cross_env.train(SMALL, "run", init="absent")
with pytest.raises(KeyboardInterrupt):
    cross_env.train(SMALL, "run", steps=4096, init="first", learning_rate=1e-50, callback=look_at_sockets)
cross_env.train(out="run", resume=True)
dist.destroy_process_group()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_ranks_stay_on_loopback_send_no_pickles_and_need_no_files_but_the_first_ones(tmp_path):
    first, second, script = tmp_path / "0", tmp_path / "1", tmp_path / "script.py"
    cross_env.train(SMALL, first / "first", seed=1)
    second.mkdir()
    script.write_text(IN_SEPARATE_FOLDERS)
    torchrun(script, tmp_path, witness=tmp_path)
    assert final_weights(first / "run") == final_weights(first / "first")
    assert list(second.iterdir()) == []
