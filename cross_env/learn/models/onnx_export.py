"""A network as one self-contained ONNX file."""

import copy
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import onnx
import torch

from cross_env.agents.baselines import Baseline
from cross_env.agents.universal_player import UniversalNetwork
from cross_env.engine import NEXT_EPISODE, NEXT_HAND, GameArray
from cross_env.learn.models.torch_network import TorchNetwork
from cross_env.networks.metadata import AGENT_FORMAT, write_metadata
from cross_env.networks.network import Network
from cross_env.networks.onnx_network import OnnxNetwork
from cross_env.util.arrays import Array

_OPSET = 18


def to_onnx(network: Network) -> bytes:
    if isinstance(network, UniversalNetwork):
        return network.model
    if isinstance(network, OnnxNetwork):
        return _without_notes(onnx.load_from_string(network.model))
    assert isinstance(network, TorchNetwork)
    return _by_torchs_exporter(network, write_metadata(AGENT_FORMAT, network.encoding, network.training))


def _by_torchs_exporter(network: TorchNetwork, metadata: dict[str, str]) -> bytes:
    policy = copy.deepcopy(network.policy).cpu().eval()
    observations, masks = _some_positions(network)
    example = torch.from_numpy(observations[:5]), torch.from_numpy(masks[:5])
    batch = torch.export.Dim("batch")
    try:
        with _quietly():
            program = torch.onnx.export(
                policy,
                example,
                input_names=["observation", "action_mask"],
                output_names=["logits", "value"][: len(policy(*example))],
                dynamic_shapes=({0: batch}, {0: batch}),
                opset_version=_OPSET,
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().splitlines()[0]
        raise ValueError(f"{network.name} cannot be exported to ONNX: {cause}") from None
    assert program is not None
    model = program.model_proto
    onnx.helper.set_model_props(model, metadata)
    content = _without_notes(model)
    _verify(network, content, observations, masks)
    return content


def _some_positions(network: Network) -> tuple[Array, Array]:
    games, player = GameArray(network.rules, 8), Baseline("random", 0)
    games.start(games.rows, games.rows)
    seen = []
    for _ in range(24):
        seen.append(games.observe(network.encoding, games.rows))
        games.step(games.rows, player.choose(games, games.rows), NEXT_HAND | NEXT_EPISODE)
    observations, masks = zip(*seen, strict=True)
    return np.concatenate(observations), np.concatenate(masks)


def _verify(network: Network, content: bytes, observations: Array, masks: Array) -> None:
    """Tracing can go wrong silently, so the file must prove itself at other batch sizes than the example's."""
    advice = "if forward() uses len(x), write x.shape[0] instead"
    try:
        exported = OnnxNetwork(content, "the exported file")
    except ValueError:
        raise ValueError(f"{network.name} does not export for every batch size; {advice}") from None
    for size in (1, len(masks)):
        inputs = observations[:size], masks[:size]
        for expected, found in zip(network.evaluate(*inputs), exported.evaluate(*inputs), strict=True):
            scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
            if not np.allclose(found, expected, rtol=0, atol=1e-3 * scale, equal_nan=True):
                raise ValueError(f"the export of {network.name} scores moves differently from the torch policy")


def _without_notes(model: onnx.ModelProto) -> bytes:
    """Torch's exporter attaches stack traces, which name the user's folders, and inner shapes, which tract refuses."""
    graph = model.graph
    del graph.value_info[:]
    for item in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        item.ClearField("metadata_props")
        item.ClearField("doc_string")
    return model.SerializeToString()


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter reports at length on things that users cannot act on."""
    level = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)
