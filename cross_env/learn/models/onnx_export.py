"""A network as one self-contained ONNX file."""

import copy
import json
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import onnx
import torch

from cross_env.agents.baselines import Baseline
from cross_env.agents.match_odds import match_odds
from cross_env.agents.universal_player import UniversalNetwork
from cross_env.engine import NEXT_EPISODE, NEXT_HAND, GameArray
from cross_env.learn.models.sharing import shareable_config
from cross_env.learn.models.torch_network import MaskedPolicy, TorchNetwork
from cross_env.learn.models.universal_module import GridScorer
from cross_env.networks.metadata import AGENT_FORMAT, write_metadata
from cross_env.networks.network import Network
from cross_env.networks.onnx_network import OnnxNetwork
from cross_env.networks.universal import parts_of
from cross_env.util.arrays import Array

_OPSET = 18


def to_onnx(network: Network) -> bytes:
    if isinstance(network, OnnxNetwork):
        return _for_sharing(onnx.load_from_string(network.model), network)
    observations, masks = _some_positions(network)
    if isinstance(network, UniversalNetwork):
        model, reference = onnx.load_from_string(network.model), _in_torch(network)
    else:
        assert isinstance(network, TorchNetwork)
        model, reference = _by_torchs_exporter(network, observations, masks), network
    content = _for_sharing(model, network)
    _verify(reference, content, observations, masks)
    return content


def _in_torch(network: UniversalNetwork) -> TorchNetwork:
    scorer, size = GridScorer(network.reads, network.reward, parts_of(network.weights)), network.reads.size
    weights = {name: torch.tensor(array) for name, array in network.weights.items()}

    class Policy(torch.nn.Module):
        def forward(self, observation: torch.Tensor, action_mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            return scorer(weights, observation[:, :size], action_mask)

    return TorchNetwork(MaskedPolicy(Policy()), network.encoding, network.name, network.training)


def _by_torchs_exporter(network: TorchNetwork, observations: Array, masks: Array) -> onnx.ModelProto:
    policy = copy.deepcopy(network.policy).cpu().eval()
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
    onnx.helper.set_model_props(model, write_metadata(AGENT_FORMAT, network.encoding, network.training))
    return model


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


def _for_sharing(model: onnx.ModelProto, network: Network) -> bytes:
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    if isinstance(config := (training := json.loads(metadata["training"])).get("config"), dict):
        metadata["training"] = json.dumps(training | {"config": shareable_config(config)})
    if network.reward == "match" and network.rules.plays_for_totals:
        metadata["match_odds"] = json.dumps(match_odds(network.rules).to_dict())
    onnx.helper.set_model_props(model, metadata)
    _erase_notes(model.graph)
    return model.SerializeToString()


def _erase_notes(graph: onnx.GraphProto) -> None:
    """Torch's exporter attaches stack traces, which name the user's folders, and inner shapes, which tract refuses."""
    del graph.value_info[:]
    for item in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        item.ClearField("metadata_props")
        item.ClearField("doc_string")
    for branch in (attribute.g for node in graph.node for attribute in node.attribute if attribute.HasField("g")):
        _erase_notes(branch)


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
