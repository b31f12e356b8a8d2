"""The memory that a run needs. The factors lie a little below measured peaks, so that no run that fits is refused."""

from math import prod

from cross_env.envs.room import game_bytes
from cross_env.learn.settings.config import Config
from cross_env.networks.universal import weight_shapes
from cross_env.rules.encodings import encoding_for
from cross_env.util.capacity import check_memory

_BYTES_A_WEIGHT = 40  # with its gradient, the optimizer's state, and the copies that are saved and exported
_BYTES_A_FEATURE = 12  # of an observation in a rollout
_BYTES_A_UNIT, _BYTES_A_UNIT_A_ROUND = 28, 16  # kept for the backward pass, for each suit of each sample


def check_footprint(config: Config, on_cpu: bool, processes: int = 1) -> None:
    ppo, network = config.ppo, config.network
    samples = ppo.games * ppo.rollout_steps
    kept = encoding_for(config.rules, "belief") if network.reader else config.encoding  # a reader's events are not
    needs = {
        "lower games or rollout_steps": (
            ppo.games * game_bytes(config.encoding) + samples * kept.size * _BYTES_A_FEATURE
        )
    }
    if network.built_in:
        weights = sum(map(prod, weight_shapes(network.width, network.rounds, network.parts).values()))
        units = samples // config.rule_sets // ppo.minibatches * config.rules.suits * network.width * on_cpu
        needs["lower width or rounds"] = processes * weights * _BYTES_A_WEIGHT
        needs["lower width or games, or raise minibatches"] = units * (
            _BYTES_A_UNIT + _BYTES_A_UNIT_A_ROUND * network.rounds
        )
    check_memory(sum(needs.values()), "this run", max(needs, key=needs.__getitem__), processes)
