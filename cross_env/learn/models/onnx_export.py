"""A network as one self-contained ONNX file."""

import json

import numpy as np
import onnx

from cross_env.agents.baselines import Baseline
from cross_env.agents.match_odds import match_odds
from cross_env.engine import NEXT_EPISODE, NEXT_HAND, GameArray
from cross_env.learn.models.sharing import shareable_config
from cross_env.networks.network import Network
from cross_env.networks.onnx_network import OnnxNetwork
from cross_env.util.arrays import Array


def to_onnx(network: Network) -> bytes:
    """Checked against the network itself, and fit to share."""
    content = _for_sharing(onnx.load_from_string(network.export()), network)
    _verify(network, content, *_some_positions(network))
    return content


def _some_positions(network: Network) -> tuple[Array, Array]:
    games, player = GameArray(network.rules, 8), Baseline("random", 0)
    games.start(games.rows, games.rows)
    seen = []
    for _ in range(24):
        seen.append(games.observe(network.encoding, games.rows))
        games.step(games.rows, player.choose(games, games.rows), NEXT_HAND | NEXT_EPISODE)
    observations, masks = map(np.concatenate, zip(*seen, strict=True))
    masks[:, -2:] = 0  # a draw or a pass is never a choice, so its logit may be anything
    return observations, masks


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
                raise ValueError(f"the export of {network.name} scores moves differently from the network itself")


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
