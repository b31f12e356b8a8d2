"""Reading a file from `MaskablePPO.save` without running the pickles in it. Import from `cross_env.integrations.sb3`.

Each is read with a stand-in for every class and function that it names, and the few values that playing needs are made
from those. Only a pickle that names something else, such as a policy of the user's own, is really loaded, given trust.
"""

import base64
import io
import json
import pickle
import pickletools
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch.nn.modules import activation

from cross_env.envs.spaces import LABEL
from cross_env.integrations.sb3_policy import SuitPolicy, UniversalPolicy
from cross_env.util.archives import check_archive, read_member
from cross_env.util.trust import check_trust

__all__: list[str] = []

MAX_ZIP_BYTES = 2_000_000_000
_MAX_VALUES = 1_000_000  # parsed, each can take thirty times its text
_NEEDED = ("policy_class", "policy_kwargs", "observation_space", "action_space", "_last_obs", "_last_original_obs")
_ACTIVATIONS = [getattr(activation, name) for name in activation.__all__]
_POLICIES = (MaskableActorCriticPolicy, RecurrentActorCriticPolicy, ActorCriticPolicy, SuitPolicy, UniversalPolicy)
_STOCK_CLASSES = {
    f"{stock.__module__}:{stock.__name__}": stock for stock in (*_POLICIES, FlattenExtractor, *_ACTIVATIONS)
}
_NEVER_CALLED = ("numpy:", "numpy.", "gymnasium.spaces.", "torch.optim.", "stable_baselines3.common.sb2_compat.")


class _StandIn:
    """Notes what a pickle would have called or made, and does nothing."""

    place = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _InertUnpickler(pickle.Unpickler):
    def __init__(self, content: bytes) -> None:
        # The unpickler makes room for any index of its memo, and for any length, that the content states.
        for number, (operation, argument, _) in enumerate(pickletools.genops(content)):
            if (argument if operation.name.endswith("PUT") else number) > _MAX_VALUES:  # type: ignore[operator]
                raise ValueError(f"its settings hold more than the limit of {_MAX_VALUES:,} values")
        super().__init__(io.BytesIO(content))
        self.own_code: list[str] = []

    def find_class(self, module: str, name: str) -> type:
        place = f"{module}:{name}"
        if place not in _STOCK_CLASSES and not place.startswith(_NEVER_CALLED):
            self.own_code.append("code that is stored in it" if module.startswith("cloudpickle") else place)
        return type("StandIn", (_StandIn,), {"place": place})


def read_model(path: Path, content: bytes, trust: bool) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    """Those of the model's attributes that playing needs, and its policy's weights."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_archive(archive, MAX_ZIP_BYTES, 3, "use a larger machine")
        if (data := read_member(archive, "data")).count(b",") > _MAX_VALUES:
            raise ValueError(f"its settings hold more than the limit of {_MAX_VALUES:,} values")
        saved, policy = json.loads(data), read_member(archive, "policy.pth")
    check_archive(zipfile.ZipFile(io.BytesIO(policy)), MAX_ZIP_BYTES, 3, "use a larger machine")
    weights = torch.load(io.BytesIO(policy), "cpu", weights_only=True)
    model = {key: _attribute(saved.get(key), path, trust) for key in _NEEDED}
    return model | {"num_timesteps": saved["num_timesteps"]}, weights


def _attribute(entry: Any, path: Path, trust: bool) -> Any:
    if not (isinstance(entry, dict) and ":serialized:" in entry):
        return entry
    reader = _InertUnpickler(content := base64.b64decode(entry[":serialized:"]))
    try:
        value = reader.load()
    except Exception:  # other code may expect more of an object than a stand-in does
        if not reader.own_code:
            raise
    if reader.own_code:
        check_trust(path, list(dict.fromkeys(reader.own_code)), trust)
        return pickle.loads(content)
    return {key: _real(item) for key, item in value.items()} if isinstance(value, dict) else _real(value)


def _real(value: Any) -> Any:
    if isinstance(value, type) and issubclass(value, _StandIn):
        return _STOCK_CLASSES.get(value.place, value)
    if not isinstance(value, _StandIn):
        return value
    match value.place.partition(":")[2]:
        case "_frombuffer":
            numbers, kind, shape, order = value.arguments[:4]
            return np.frombuffer(numbers, kind.arguments[0]).reshape(shape, order=order)
        case "_reconstruct":
            _, shape, kind, fortran, numbers = value.state
            return np.frombuffer(numbers, kind.arguments[0]).reshape(shape, order="F" if fortran else "C")
        case "Box":
            high = _real(value.state["high"])
            return spaces.Box(_real(value.state["low"]), high, dtype=high.dtype.type)
        case "Discrete":
            space = spaces.Discrete(int.from_bytes(value.state["n"].arguments[1], "little"))
            vars(space).update({key: item for key, item in value.state.items() if key == LABEL})
            return space
    raise ValueError(f"it holds {value.place}, which no model of these games has")
