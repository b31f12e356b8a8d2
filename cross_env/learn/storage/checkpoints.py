"""Checkpoints: tensors and JSON in one safetensors file, never a pickle. Reading one needs no torch."""

import hashlib
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import safetensors

from cross_env.learn.models.sharing import shareable_config
from cross_env.learn.settings.config import Config
from cross_env.learn.settings.config_files import make_config
from cross_env.networks.metadata import CHECKPOINT_FORMAT, read_metadata, write_metadata
from cross_env.networks.universal import Tensor
from cross_env.util.checks import real_number, whole_number
from cross_env.util.tensor_files import open_tensors

MAX_CHECKPOINT_BYTES = 2_000_000_000


@dataclass(frozen=True)
class Checkpoint:
    config: Config
    steps: int
    seconds: float
    ranks: int
    tensors: Mapping[str, Tensor]  # torch's or NumPy's, under "network.", "optimizer.", "games.RANK." and others

    def part(self, prefix: str) -> dict[str, Tensor]:
        return {key.removeprefix(prefix): value for key, value in self.tensors.items() if key.startswith(prefix)}

    @property
    def provenance(self) -> dict[str, Any]:
        totals = {"steps": self.steps, "seconds": self.seconds, "ranks": self.ranks}
        return {"algorithm": "ppo", **totals, "config": self.config.to_dict()}


class _NewerFormat(ValueError):
    """Unlike a damaged checkpoint, this must not be passed over."""


def _digest(tensors: Mapping[str, Tensor], metadata: Mapping[str, str] | None) -> str:
    """Version 1 covered the tensors' names and bytes alone, as this does without `metadata`."""
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(name.encode() + _as_bytes(tensors[name]))
    if metadata is not None:
        layout = {
            name: ["torch." + str(tensor.dtype).removeprefix("torch."), *tensor.shape]
            for name, tensor in tensors.items()
        }
        digest.update(json.dumps([layout, metadata], sort_keys=True).encode())
    return digest.hexdigest()


def _as_bytes(tensor: Tensor) -> bytes:
    if isinstance(tensor, np.ndarray):
        return tensor.tobytes()
    import torch

    return tensor.flatten().view(torch.uint8).numpy().tobytes()


def checkpoint_file(checkpoint: Checkpoint) -> bytes:
    import torch
    from safetensors.torch import save

    tensors = {
        name: torch.as_tensor(tensor).detach().cpu().contiguous().clone() for name, tensor in checkpoint.tensors.items()
    }
    metadata = write_metadata(CHECKPOINT_FORMAT, checkpoint.config.encoding, checkpoint.provenance)
    content = save(tensors, {**metadata, "checksum": _digest(tensors, metadata)})
    if len(content) > MAX_CHECKPOINT_BYTES:
        raise ValueError(f"the checkpoint would be larger than the limit of {MAX_CHECKPOINT_BYTES:,} bytes")
    return content


def weights_file(checkpoint: Checkpoint) -> bytes:
    """A checkpoint that holds the network alone, to share."""
    weights = {name: tensor for name, tensor in checkpoint.tensors.items() if name.startswith("network.")}
    config = make_config(shareable_config(checkpoint.config.to_dict(), with_options=True))
    return checkpoint_file(replace(checkpoint, config=config, tensors=weights))


def checkpoint_path(run: Path, steps: int) -> Path:
    return run / "checkpoints" / f"step-{steps:012d}.safetensors"


def checkpoints_in(run: Path) -> dict[int, Path]:
    """By their number of steps, oldest first."""
    names = (re.fullmatch("step-([0-9]+)", path.stem) for path in run.glob("checkpoints/*.safetensors"))
    paths = {steps: checkpoint_path(run, steps) for steps in sorted(int(name[1]) for name in names if name)}
    return {steps: path for steps, path in paths.items() if path.is_file()}


def whole_checkpoints(run: Path) -> Iterator[tuple[Path, Checkpoint]]:
    """Newest first. Each damaged one gets a warning."""
    for path in reversed(checkpoints_in(run).values()):
        try:
            yield path, read_checkpoint(path)
        except _NewerFormat:
            raise
        except ValueError as error:
            warnings.warn(f"{error}; it is passed over", stacklevel=2)


def read_checkpoint(path: Path) -> Checkpoint:
    """The checkpoint in a file, or the newest whole one of a run folder."""
    if path.is_dir():
        for _, checkpoint in whole_checkpoints(path):
            return checkpoint
        raise ValueError(f"the folder {path} holds no agent.onnx and no whole checkpoint")
    if not path.is_file():
        raise ValueError(f"there is no checkpoint at {path}")
    if path.suffix.lower() == ".onnx":
        raise ValueError(f"{path} is an exported agent, not a checkpoint; give its run folder instead")
    try:
        return _read(path)
    except safetensors.SafetensorError as error:
        raise ValueError(f"{path} is damaged or is not a checkpoint: {error}") from None
    except ValueError as error:
        kind = _NewerFormat if str(error).endswith("upgrade cross-dominoes") else ValueError
        raise kind(f"{path} cannot be used as a checkpoint: {error}") from None


def _read(path: Path) -> Checkpoint:
    if path.stat().st_size > MAX_CHECKPOINT_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_CHECKPOINT_BYTES:,} bytes")
    with open_tensors(path, "numpy") as file:
        types = {file.get_slice(name).get_dtype() for name in file.keys()}  # noqa: SIM118
    with open_tensors(path, "pt" if any(kind.startswith(("BF", "F8")) for kind in types) else "numpy") as file:
        metadata = file.metadata() or {}
        tensors = {name: deepcopy(file.get_tensor(name)) for name in file.keys()}  # noqa: SIM118
    checksum = metadata.pop("checksum", None)
    if checksum not in (None, _digest(tensors, metadata)):
        raise ValueError("it is damaged: it does not match its checksum")
    _, training = read_metadata(CHECKPOINT_FORMAT, metadata)
    if not isinstance(training.get("config"), dict):
        raise ValueError("it holds no config")
    checkpoint = Checkpoint(
        config=make_config(training["config"]),
        steps=whole_number("steps", training.get("steps")),
        seconds=real_number("seconds", training.get("seconds"), 0, 1e12),
        ranks=whole_number("ranks", training.get("ranks"), 1),
        tensors=tensors,
    )
    if checksum is None:  # version 1, in which only the file's name can vouch for the steps
        named = re.fullmatch("step-([0-9]{12})", path.stem)
        if metadata.get("sha256") != _digest(tensors, None) or (named and int(named[1]) != checkpoint.steps):
            raise ValueError("it is damaged: it does not match its checksum or its name")
    network = checkpoint.config.network
    if network.built_in and network.width**2 * network.rounds > sum(prod(tensor.shape) for tensor in tensors.values()):
        raise ValueError("it is damaged: it holds fewer weights than its network has")
    return checkpoint
