"""The defaults that depend on a config: those of its budget, or of the earlier version that it names."""

from typing import Any

from cross_env.learn.settings.config import Config

_VERSION_2: dict[str, Any] = {"steps": 1_100_000, "network.rounds": 2, "ppo.gae_lambda": 0.7}
_VERSION_1: dict[str, Any] = {
    "steps": 1_250_000,
    "network.rounds": 2,
    "network.name": "suit",
    "ppo.games": 512,
    "ppo.rollout_steps": 32,
    "ppo.minibatches": 16,
    "ppo.learning_rate": 0.01,
    "ppo.weight_decay": 0.03,
    "ppo.gae_lambda": 0.6,
    "ppo.entropy_start": 0.1,
    "ppo.entropy_end": 0.01,
    "ppo.value_weight": 0.5,
}
EARLIER_DEFAULTS = {1: _VERSION_1, 2: _VERSION_2, 3: {"steps": 1_150_000}}

# The short run's high rate and strong decay learn quickly, and then stall.
_LONG_RUN: dict[str, Any] = {
    "network.rounds": 2,
    "ppo.games": 2048,
    "ppo.minibatches": 10,
    "ppo.learning_rate": 0.012,
    "ppo.weight_decay": 0.05,
    "ppo.entropy_start": 0.1,
    "ppo.entropy_end": 0.02,
}
_LONG_STEPS, _LONG_SECONDS = 8_000_000, 150
_TIMED_TILES = 28  # a step takes about as much longer as the set is larger


def defaults_for_budget(config: Config) -> dict[str, Any]:
    """They are known only for the default network, as it learns from its own games."""
    seconds = (config.seconds or 0) * min(_TIMED_TILES / config.rules.tiles, 1)
    is_long = (config.steps or 0) >= _LONG_STEPS or seconds >= _LONG_SECONDS
    return _LONG_RUN if is_long and config.network.architecture.any_rules and not config.imitate else {}
