"""What torchrun's ranks send each other: JSON and tensors. Unlike a pickle, it can run no code."""

import json
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from cross_env.learn.settings.config import Config
from cross_env.learn.settings.config_files import make_config
from cross_env.learn.storage.checkpoints import Checkpoint
from cross_env.util.checks import ORDINARY_ERRORS, one_line

_TAG = ""  # the only key of a JSON object that stands for something else


def pack(value: object) -> Tensor:
    """As bytes. Tuples become lists, and an error keeps only its message and its broad kind."""
    tensors: dict[str, Tensor] = {}

    def tagged(item: object) -> tuple[str, object]:
        match item:
            case Tensor() | np.ndarray():
                tensors[name := str(len(tensors))] = torch.as_tensor(item).cpu().contiguous().clone()
                return "tensor" if isinstance(item, Tensor) else "array", name
            case Path():
                return "path", str(item)
            case Config():
                return "config", item.to_toml()
            case Checkpoint():
                return "checkpoint", vars(item)
            case Exception():
                return next(kind.__name__ for kind in ORDINARY_ERRORS if isinstance(item, kind)), one_line(item)
        raise TypeError(f"ranks cannot exchange a {type(item).__name__}")

    text = json.dumps(value, default=lambda item: {_TAG: tagged(item)})
    return _as_tensor(safetensors.torch.save(tensors | {"json": _as_tensor(text.encode())}))


def unpack(message: Tensor) -> Any:
    tensors = safetensors.torch.load(message.numpy().tobytes())
    makers: dict[str, Callable[[Any], object]] = {
        "tensor": lambda name: tensors[name],
        "array": lambda name: tensors[name].numpy(),
        "path": Path,
        "config": lambda text: make_config(tomllib.loads(text)),
        "checkpoint": lambda fields: Checkpoint(**fields),
        **{kind.__name__: kind for kind in ORDINARY_ERRORS},
    }

    def untagged(table: dict[str, Any]) -> object:
        return makers[table[_TAG][0]](table[_TAG][1]) if _TAG in table else table

    return json.loads(tensors["json"].numpy().tobytes(), object_hook=untagged)


def _as_tensor(content: bytes) -> Tensor:
    return torch.frombuffer(bytearray(content), dtype=torch.uint8)
