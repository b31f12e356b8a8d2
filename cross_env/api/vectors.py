"""Reference vectors: what an agent is shown and what it answers, to check a port to another language against."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cross_env.agents.network_player import NetworkPlayer, NeuralPlayer
from cross_env.agents.player import Player
from cross_env.agents.universal_player import UniversalNetwork
from cross_env.api.evaluating import load_agents
from cross_env.engine import NEXT_HAND, GameArray
from cross_env.game.game import View
from cross_env.learn.models.sharing import shareable_name
from cross_env.networks.network import Network
from cross_env.networks.onnx_network import OnnxNetwork
from cross_env.networks.universal import ILLEGAL
from cross_env.rules.encodings import VERSION as ENCODING_VERSION
from cross_env.rules.encodings import Encoding, encoding_for
from cross_env.util.arrays import Array
from cross_env.util.checks import whole_number
from cross_env.util.files import PathLike
from cross_env.util.outputs import VECTORS, Output
from cross_env.util.seeds import derive_seeds

FORMAT = "cross-dominoes-vectors"
VERSION = 1
_MAX_HANDS = 1_000


def write_vectors(
    agent: str, out: PathLike, hands: int, seed: int, options: Mapping[str, Any], trust: bool = False
) -> Path:
    """Every turn of some hands or matches with `agent` in all seats, one turn a line."""
    hands, output = whole_number("hands", hands, 1, _MAX_HANDS), Output(out, VECTORS)
    (name,), (player,), rules, seed = load_agents([agent], options, seed, trust)
    network = player.for_arrays(rules) if isinstance(player, NeuralPlayer) else None
    if isinstance(network, UniversalNetwork):  # a port runs its export, which gives a forced move another logit
        network = OnnxNetwork(network.export(), name)
        player = NetworkPlayer(network)
    encoding = network.encoding if network else encoding_for(rules, "belief")
    header = {
        "format": FORMAT,
        "version": VERSION,
        "agent": shareable_name(name),
        "rules": rules.to_dict(),
        "encoding": encoding.name,
        "encoding_version": ENCODING_VERSION,
        "slices": {field: [place.start, place.stop] for field, place in encoding.slices.items()},
    }
    lines = []
    for deal in derive_seeds("deals", seed, hands).tolist():
        games = GameArray(rules)
        games.start(games.rows, deal)
        lines += [json.dumps(turn, separators=(",", ":")) for turn in _turns(games, player, network, encoding)]
    return output.write(json.dumps(header)[:-1] + ', "turns": [\n' + ",\n".join(lines) + "\n]}\n")


def _turns(games: GameArray, player: Player, network: Network | None, encoding: Encoding) -> Iterator[dict[str, Any]]:
    while not games.over[0]:
        view, actions = View(games, 0, int(games.turn[0])), player.choose(games, games.rows)
        observations, masks = games.observe(encoding, games.rows)
        turn = {
            "position": view.to_dict(),
            "legal_moves": view.legal_moves(),
            "observation": _shortest(observations[0]),
            "action_mask": masks[0].tolist(),
            "move": view.move_name(actions[0]),
        }
        if network:
            logits, values = network.evaluate(observations, masks)
            turn["logits"] = _shortest(np.maximum(logits[0], np.float32(ILLEGAL)))
            turn |= {} if np.isnan(values[0]) else {"value": _shortest(values)[0]}
        yield turn
        games.step_unchecked(games.rows, actions, NEXT_HAND)


def _shortest(numbers: Array) -> list[float]:
    """With the fewest digits that give the same float32 back."""
    return [float(str(number)) for number in numbers]
