"""The trainer under torchrun, on loopback."""

import socket
import subprocess
import sys

import torch
from training_support import IN_TESTS, checkpoints, metrics

import cross_env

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
    launch = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}", "-m", "cross_env", "train"]
    variables = {"WITNESS": str(witness)}
    variables["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    command = [sys.executable, "-m", "torch.distributed.run", *launch, *map(str, arguments)]
    return subprocess.run(command, env=IN_TESTS | variables, check=True, timeout=600, capture_output=True, text=True)


def test_two_ranks_learn_together_and_one_resumes_their_run(tmp_path):
    run, config = tmp_path / "run", tmp_path / "config.toml"
    config.write_text(CONFIG)
    assert torchrun(config, "--out", run, witness=tmp_path).stdout.count("the agent is") == 1

    first, second = (torch.load(tmp_path / f"rank-{rank}-256.pt") for rank in range(2))
    assert not torch.equal(first["observation"], second["observation"])
    assert all(torch.equal(first["weights"][name], second["weights"][name]) for name in first["weights"])
    assert int(metrics(run)[0]["steps"]) == 2 * 256 * 32
    assert cross_env.evaluate(run, "random", hands=4000)[0].ci95[0] > 0.55

    (run / "agent.onnx").unlink()
    kept, *later = checkpoints(run)[1:]
    for path in later:
        path.unlink()
    cross_env.train(out=run, resume=True)
    steps = [int(row["steps"]) for row in metrics(run)]
    assert steps[steps.index(int(kept.stem[5:])) + 1] - int(kept.stem[5:]) == 256 * 32
    assert cross_env.evaluate(run, "random", hands=4000)[0].ci95[0] > 0.55
