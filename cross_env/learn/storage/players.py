"""Playing from a checkpoint or a weights file. Torch is loaded only for a network that needs it."""

from pathlib import Path
from pkgutil import resolve_name

from cross_env.agents.network_player import NetworkPlayer, NeuralPlayer
from cross_env.learn.models.sharing import PRIVATE
from cross_env.learn.settings.named_code import code_in
from cross_env.learn.storage.checkpoints import read_checkpoint
from cross_env.rules.variants import Rules
from cross_env.util.trust import check_trust


def checkpoint_player(
    path: Path, rules: Rules | None, seed: int | None, temperature: float, trust: bool
) -> NeuralPlayer:
    checkpoint = read_checkpoint(path)
    config, weights, training = checkpoint.config, checkpoint.part("network."), checkpoint.provenance
    if player := config.network.architecture.player:
        return resolve_name(player)(str(path), weights, training, config.encoding, rules, seed, temperature)
    check_trust(path, code_in({"network.name": config.network.name}), trust)
    if PRIVATE in repr(config.network.options):
        raise ValueError(f"{path} was shared without the paths in its network's options; give it as init, with those")
    import torch

    with torch.random.fork_rng(devices=[]):
        model = config.network.build(config.encoding)
    model.load_weights(weights, path)
    return NetworkPlayer(model.as_network(config.encoding, config.reward, str(path), training), seed, temperature)
