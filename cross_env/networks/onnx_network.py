"""Running an exported network, without torch."""

import os
from functools import cache
from typing import Any

import numpy as np

from cross_env.networks.metadata import AGENT_FORMAT, read_metadata
from cross_env.networks.network import Network
from cross_env.util.arrays import Array
from cross_env.util.checks import error_prefix
from cross_env.util.files import PathLike, read_bytes

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

MAX_MODEL_BYTES = 500_000_000
_TRIAL_BYTES = 256_000_000  # for what an agent computes from three positions
_EXTERNAL_DATA = b"\x0a\x08location\x12"  # how a tensor begins to name the file that holds it


@cache
def _bound_shared_memory() -> None:
    place = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    onnxruntime.create_and_register_allocator(place, onnxruntime.OrtArenaCfg(_TRIAL_BYTES, 1, -1, -1))


def open_session(model: bytes, on_trial: bool = False) -> Any:
    """On trial it computes nothing ahead of a run, and runs in bounded memory."""
    options = onnxruntime.SessionOptions()
    if on_trial:
        _bound_shared_memory()
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.add_session_config_entry("session.disable_prepacking", "1")
        # Weights in another file would be looked for in whichever folder we happen to be. None lie below this file.
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", __file__)
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # One thread is fastest for small networks, survives a fork, and leaves the cores to the caller.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class OnnxNetwork(Network):
    def __init__(self, model: bytes, name: str) -> None:
        self._model = model
        try:
            self._session = open_session(model, on_trial=True)
            metadata = self._session.get_modelmeta().custom_metadata_map
        except Exception:  # onnxruntime's errors share no narrower base
            if _EXTERNAL_DATA in model:
                raise ValueError(
                    f"{name} keeps its weights in another file, and an agent is one file; save it whole, as with "
                    "onnx.save(onnx.load(path), new_path) or torch.onnx.export(..., external_data=False)"
                ) from None
            raise ValueError(f"{name} is damaged or is not an ONNX model") from None
        with error_prefix(f"{name} cannot be used as an agent"):
            encoding, training = read_metadata(AGENT_FORMAT, metadata)
        super().__init__(name, encoding, training)
        outputs = {output.name for output in self._session.get_outputs()}
        self._outputs, self.has_reader = ["logits", *outputs & {"value"}], "belief" in outputs
        self._try_out()
        self._session = open_session(model)

    @classmethod
    def load(cls, path: PathLike) -> "OnnxNetwork":
        return cls(read_bytes(path, "agent", MAX_MODEL_BYTES), str(path))

    def export(self) -> bytes:
        return self._model

    def _try_out(self) -> None:
        for size in (port.shape[0] for port in self._session.get_inputs() if port.shape):
            if isinstance(size, int):
                raise ValueError(f"{self.name} takes only batches of {size}; export it with a dynamic batch size")
        for size in (1, 3):
            masks = np.ones((size, self.rules.num_actions), np.int8)
            self.predict(np.zeros((size, self.encoding.size), np.float32), masks)

    def predict(self, observations: Array, masks: Array) -> tuple[Array, Array | None]:
        try:
            logits, *values = self._session.run(self._outputs, {"observation": observations, "action_mask": masks})
            if logits.shape == masks.shape and all(value.size == len(masks) for value in values):
                return logits, values[0] if values else None
            cause = None
        except Exception as error:
            cause = error
        if "Available memory" in str(cause):
            raise ValueError(f"{self.name} needs more than the limit of {_TRIAL_BYTES:,} bytes for a few positions")
        raise ValueError(
            f"{self.name} is damaged: in a batch of {len(masks)}, its inputs and outputs do not fit the "
            f"{self.encoding.name!r} encoding of {self.rules}, which its metadata names"
        ) from cause

    def _read(self, observations: Array, masks: Array) -> Array:
        (chances,) = self._session.run(["belief"], {"observation": observations, "action_mask": masks})
        hidden = len(masks) * (self.rules.players - 1) * self.rules.tiles
        if chances.size != hidden or not ((chances >= 0) & (chances <= 1)).all():
            raise ValueError(f"{self.name} is damaged: its belief is not a chance for each tile of each other hand")
        return chances

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _session=open_session(state["_model"]))
