"""The universal network's weights as files hold them: with the names of the features that their rows meet.

So a feature can be added at any time. Where a file lacks it, its weights are 0 and the file plays as it did.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cross_env.networks.universal import FEATURES, Tensor
from cross_env.util.files import parse_json

NAMES = "features"  # the tensor that holds them, as the bytes of JSON
# Those of every file that was written before the names were. This never changes.
_UNNAMED = json.loads(Path(__file__).with_name("unnamed_features.json").read_text())


def present_names() -> np.ndarray:
    return np.frombuffer(bytearray(json.dumps(FEATURES).encode()), np.uint8)


def with_present_features(stored: Mapping[str, Tensor], like: Mapping[str, Tensor] | None = None) -> dict[str, Tensor]:
    """Weights, or tensors that are laid out `like` some, with a row for each of today's features.

    They may belong to several networks, each under its own prefix. Any but universal ones stay as they are.
    """
    weights, present = stored if like is None else like, dict(stored)
    for prefix in (name.removesuffix("embed_rules") for name in weights if name.split(".")[-1] == "embed_rules"):
        present.pop(prefix + NAMES, None)
        names = _read_names(weights[prefix + NAMES]) if prefix + NAMES in weights else _UNNAMED
        for name in filter(lambda name: name.startswith(prefix), [*present]):
            if (matrix := name.removeprefix(prefix).rstrip("_0123456789")) in FEATURES:
                present[name] = _rearranged(present[name], names.get(matrix), FEATURES[matrix], name)
    return present


def _read_names(tensor: Tensor) -> dict[str, Any]:
    names = parse_json(bytes(tensor.tolist()).decode(errors="replace"), "list of features")
    return names if isinstance(names, dict) else {}


def _rearranged(tensor: Tensor, names: object, wanted: tuple[str, ...], title: str) -> Tensor:
    if not (isinstance(names, list) and names and tensor.ndim == 2 and len(tensor) % len(names) == 0):
        raise ValueError(f"its {title} does not have a row for each of its features")
    if unknown := [name for name in names if name not in wanted]:
        raise ValueError(
            f"its network is told {unknown[0]!r}, which this release cannot tell it; upgrade cross-dominoes"
        )
    rows = tensor.reshape(len(names), -1)[[names.index(name) if name in names else 0 for name in wanted]]
    rows[[row for row, name in enumerate(wanted) if name not in names]] = 0
    return rows.reshape(-1, tensor.shape[1])


def check_shapes(stored: Mapping[str, Tensor], wanted: Mapping[str, tuple[int, ...]], source: object) -> None:
    for name in sorted(stored.keys() | wanted.keys()):
        theirs, ours = tuple(stored[name].shape) if name in stored else "absent", wanted.get(name, "absent")
        if theirs != ours:
            raise ValueError(f"{source} holds another network: its {name} is {theirs}, and ours is {ours}")
