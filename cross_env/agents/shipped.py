"""The opponents that come with the package."""

from functools import cache
from pathlib import Path

from cross_env.agents.network import NetworkAgent, can_play
from cross_env.agents.onnx_agent import OnnxAgent
from cross_env.agents.protocol import BuiltinAgent
from cross_env.tables import Array, Tables
from cross_env.variants import Rules, make_rules

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the models inside the package, and a checkout beside it.
MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"


def training_command(rules: Rules) -> str:
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f" {value}")
        for name, value in rules.to_dict().items()
    ]
    return f"cross-dominoes train {' '.join(flags)}"


@cache
def _model(level: str, variant: str) -> OnnxAgent | None:
    path = MODELS / f"{variant}-{level}.onnx"
    return OnnxAgent.load(path) if path.is_file() else None


def shipped_network(level: str, rules: Rules) -> OnnxAgent:
    model = _model(level, rules.variant)
    if model is None or not can_play(model.rules, rules):
        raise ValueError(f"no shipped {level} agent plays {rules}; train one with: {training_command(rules)}")
    return model


class ShippedAgent(BuiltinAgent):
    """Plays each game with the shipped network of its level. `act_batch` is for the rules given here."""

    observation = "belief"

    def __init__(self, level: str, rules: Rules | None, seed: int | None, temperature: float) -> None:
        super().__init__(level, seed)
        self._rules, self._temperature = rules or make_rules(), temperature

    def _network(self, rules: Rules) -> NetworkAgent:
        network = shipped_network(self.name, rules).__copy__()
        network.name, network._random, network._temperature = self.name, self._random, self._temperature
        return network

    def act_batch(self, observations: Array, masks: Array) -> Array:
        return self._network(self._rules).act_batch(observations, masks)

    def _check(self, rules: Rules) -> None:
        shipped_network(self.name, rules)

    def _choose(self, tables: Tables, rows: Array) -> Array:
        return self._network(tables.rules)._choose(tables, rows)
