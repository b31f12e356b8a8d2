"""Checkpoints: tensors and JSON in one safetensors file, never a pickle."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from cross_env.agents.metadata import CHECKPOINT_FORMAT, read_metadata, write_metadata
from cross_env.learn.config import Config, make_config
from cross_env.learn.suit_network import SuitNetwork
from cross_env.learn.torch_network import MaskedPolicy, TorchNetwork, check_policy
from cross_env.util.checks import real_number, whole_number
from cross_env.util.files import write_atomically
from cross_env.util.importing import describe, import_object


@dataclass(frozen=True)
class Checkpoint:
    config: Config
    steps: int
    seconds: float
    ranks: int
    tensors: Mapping[str, Tensor]  # under "network.", "optimizer." and "games.RANK."

    def part(self, prefix: str) -> dict[str, Tensor]:
        return {key.removeprefix(prefix): value for key, value in self.tensors.items() if key.startswith(prefix)}

    @property
    def provenance(self) -> dict[str, Any]:
        totals = {"steps": self.steps, "seconds": self.seconds, "ranks": self.ranks}
        return {"algorithm": "ppo", **totals, "config": self.config.to_dict()}


def build_network(config: Config) -> nn.Module:
    network, encoding = config.network, config.encoding
    if network.is_suit:
        return SuitNetwork(encoding, network.width, network.rounds)
    # A checkpoint chooses this name and these options, so it must not be able to call just anything.
    kind = import_object(network.name)
    if not (isinstance(kind, type) and issubclass(kind, nn.Module)):
        raise ValueError(f"the network {network.name} is not a subclass of torch.nn.Module")
    arguments = {"observation_size": encoding.size, "num_actions": encoding.rules.num_actions, **network.options}
    try:
        module = kind(**arguments).eval()
    except Exception as error:  # the user's code can raise anything
        raise ValueError(f"cannot make the network {network.name} from {arguments}: {describe(error)}") from error
    check_policy(MaskedPolicy(module), encoding, f"the network {network.name}", needs_value=True)
    return module


def load_weights(network: nn.Module, checkpoint: Checkpoint, source: object) -> None:
    saved, wanted = checkpoint.part("network."), network.state_dict()
    for name in sorted(saved.keys() | wanted.keys()):
        shapes = [tuple(weights[name].shape) if name in weights else "absent" for weights in (saved, wanted)]
        if shapes[0] != shapes[1]:
            raise ValueError(f"{source} holds another network: its {name} is {shapes[0]}, and ours is {shapes[1]}")
    network.load_state_dict(saved)


def _digest(tensors: Mapping[str, Tensor]) -> str:
    return hashlib.sha256(
        b"".join(name.encode() + bytes(tensors[name].flatten().view(torch.uint8).numpy()) for name in sorted(tensors))
    ).hexdigest()


def save_checkpoint(checkpoint: Checkpoint, path: Path) -> None:
    tensors = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in checkpoint.tensors.items()}
    metadata = write_metadata(CHECKPOINT_FORMAT, checkpoint.config.encoding, checkpoint.provenance)
    write_atomically(path, safetensors.torch.save(tensors, {**metadata, "sha256": _digest(tensors)}))


def checkpoint_path(run: Path, steps: int) -> Path:
    return run / "checkpoints" / f"step-{steps:012d}.safetensors"


def checkpoints_in(run: Path) -> dict[int, Path]:
    """By their number of steps, oldest first."""
    names = (re.fullmatch("step-([0-9]+)", path.stem) for path in run.glob("checkpoints/*.safetensors"))
    paths = {steps: checkpoint_path(run, steps) for steps in sorted(int(name[1]) for name in names if name)}
    return {steps: path for steps, path in paths.items() if path.is_file()}


def read_checkpoint(path: Path) -> Checkpoint:
    """The checkpoint in a file, or the latest one of a run folder."""
    if path.is_dir():
        if not (saved := checkpoints_in(path)):
            raise ValueError(f"the folder {path} holds no agent.onnx and no checkpoint")
        path = saved[max(saved)]
    if not path.is_file():
        raise ValueError(f"there is no checkpoint at {path}")
    if path.suffix.lower() == ".onnx":
        raise ValueError(f"{path} is an exported agent, not a checkpoint; give its run folder instead")
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        _, training = read_metadata(CHECKPOINT_FORMAT, metadata)
        if metadata.get("sha256") != _digest(tensors):
            raise ValueError("it is damaged: its tensors do not match their checksum")
        if not isinstance(training.get("config"), dict):
            raise ValueError("it holds no config")
        return Checkpoint(
            config=make_config(training["config"]),
            steps=whole_number("steps", training.get("steps")),
            seconds=real_number("seconds", training.get("seconds"), 0, 1e12),
            ranks=whole_number("ranks", training.get("ranks"), 1),
            tensors=tensors,
        )
    except safetensors.SafetensorError as error:
        raise ValueError(f"{path} is damaged or is not a checkpoint: {error}") from None
    except ValueError as error:
        raise ValueError(f"{path} cannot be used as a checkpoint: {error}") from None


def load_checkpoint_network(path: Path) -> TorchNetwork:
    checkpoint = read_checkpoint(path)
    with torch.random.fork_rng(devices=[]):
        network = build_network(checkpoint.config)
    load_weights(network, checkpoint, path)
    return TorchNetwork(network, checkpoint.config.encoding, str(path), checkpoint.provenance)
