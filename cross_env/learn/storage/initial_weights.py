"""The weights that `init` names."""

from cross_env.agents.shipped import weights_path
from cross_env.agents.spec import parse_agent
from cross_env.learn.storage.checkpoints import Checkpoint, read_checkpoint
from cross_env.rules.variants import Rules


def initial_weights(source: str, rules: Rules) -> Checkpoint:
    spec = parse_agent(source)
    if spec.kind not in ("path", "level", "master"):
        raise ValueError(f"{spec.name} has no weights to start from; init takes a level, a run or a checkpoint")
    return read_checkpoint(spec.path or weights_path(spec.target, rules))
