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
EARLIER_DEFAULTS = {1: _VERSION_1, 2: _VERSION_2, 3: {}}

# Each seat's last move in a rollout is not learnt from, so more seats need longer rollouts than this has.
_SHORT_FOR_TWO: dict[str, Any] = {
    "steps": 1_080_000,
    "ppo.games": 1536,
    "ppo.rollout_steps": 16,
    "ppo.minibatches": 12,
    "ppo.learning_rate": 0.03,
    "ppo.weight_decay": 0.05,
    "ppo.value_weight": 1.0,
}
# A short run's high rate learns quickly, and then stalls.
_MINUTES: dict[str, Any] = {
    "network.rounds": 2,
    "ppo.games": 2048,
    "ppo.minibatches": 20,
    "ppo.learning_rate": 0.011,
    "ppo.weight_decay": 0.03,
    "ppo.entropy_start": 0.12,
    "ppo.entropy_end": 0.04,
}
_HOURS = _MINUTES | {
    "network.width": 48,
    "network.rounds": 3,
    "ppo.rollout_steps": 40,
    "ppo.learning_rate": 0.005,
    "ppo.gae_lambda": 0.7,
    "ppo.entropy_start": 0.07,
    "ppo.entropy_end": 0.02,
}
_BY_BUDGET = ((100_000_000, 3600, _HOURS), (8_000_000, 150, _MINUTES))  # from so many steps, or seconds
_TIMED_TILES = 28  # a step takes about as much longer as the set is larger


def defaults_for_budget(config: Config) -> dict[str, Any]:
    """They are known only for the default network, as it learns from its own games."""
    steps, seconds = config.steps or 0, (config.seconds or 0) * min(_TIMED_TILES / config.rules.tiles, 1)
    if config.imitate or not config.network.architecture.any_rules:
        return {}
    for least_steps, least_seconds, recipe in _BY_BUDGET:
        if steps >= least_steps or seconds >= least_seconds:
            return recipe | {"network.outlook": config.rules.scoring == "fives"}
    return _SHORT_FOR_TWO if config.rules.players == 2 and not config.mix.draws else {}
