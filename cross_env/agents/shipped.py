"""The opponents that come with the package."""

from functools import cache
from pathlib import Path

from cross_env.agents.network import Network, NetworkPlayer
from cross_env.agents.onnx_network import OnnxNetwork
from cross_env.rules.variants import Rules, make_rules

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
def _model(level: str, variant: str) -> OnnxNetwork | None:
    path = MODELS / f"{variant}-{level}.onnx"
    return OnnxNetwork.load(path) if path.is_file() else None


def shipped_network(level: str, rules: Rules) -> OnnxNetwork:
    model = _model(level, rules.variant)
    if model is None or not model.plays(rules):
        raise ValueError(f"no shipped {level} agent plays {rules}; train one with: {training_command(rules)}")
    return model


class ShippedPlayer(NetworkPlayer):
    """Plays each game with the shipped network of its level. `usual` are the rules that `act_batch` is for."""

    def __init__(self, level: str, usual: Rules | None, seed: int | None, temperature: float) -> None:
        super().__init__(shipped_network(level, usual or make_rules()), seed, temperature)
        self.name, self._level, self.rules = level, level, None

    def network(self, rules: Rules | None = None) -> Network:
        return self._network if rules is None else shipped_network(self._level, rules)
