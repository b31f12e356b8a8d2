"""Train the suit network with Stable-Baselines3's MaskablePPO, against a pool of its own snapshots."""

import argparse
import inspect
import io
from pathlib import Path
from typing import Any

from recipe import export_and_report, mistakes_in_one_line
from sb3_contrib import MaskablePPO
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecMonitor

from cross_env.checks import one_of, quote, real_number, whole_number
from cross_env.cli.options import add_rule_flags, count, rule_options
from cross_env.files import write_atomically
from cross_env.integrations.sb3 import DominoVecEnv, SelfPlay, SuitPolicy
from cross_env.learn.config import read_toml
from cross_env.variants import HOUSE_RULES

DEFAULTS = Path(__file__).resolve().parents[1] / "configs" / "sb3.toml"
MORE_KEYS = {
    "game": ("players", "observation", "reward", "match", *HOUSE_RULES),
    "ppo": set(inspect.signature(MaskablePPO).parameters) - {"policy", "policy_kwargs", "env", "seed"},
}


def train(config: dict[str, Any]) -> MaskablePPO:
    ppo = dict(config["ppo"])
    env = VecMonitor(DominoVecEnv(ppo.pop("num_envs"), opponent="random", **config["game"]))
    ppo["learning_rate"] = LinearSchedule(ppo["learning_rate"], 0.0, 1.0)
    model = MaskablePPO(SuitPolicy, env, policy_kwargs=config["network"], seed=config["seed"], **ppo)
    return model.learn(config["steps"], SelfPlay(**config["self_play"]), log_interval=10)


def merged(defaults: dict[str, Any], changes: dict[str, Any], section: str = "") -> dict[str, Any]:
    config = dict(defaults)
    for name, value in changes.items():
        key = one_of(
            f"key in [{section}]" if section else "key", name, sorted({*defaults, *MORE_KEYS.get(section, ())})
        )
        if isinstance(default := defaults.get(key), dict):
            if not isinstance(value, dict):
                raise ValueError(f"{key} must be a table, not {quote(value)}")
            value = merged(default, value, key)
        elif isinstance(default, int):
            value = whole_number(key, value, 0 if key in ("seed", "verbose") else 1, 2**32 - 1)
        elif isinstance(default, float):
            value = real_number(key, value, 0, 1e6)
        config[key] = value
    return config


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", nargs="?", default=DEFAULTS, help="changes to configs/sb3.toml")
    parser.add_argument("--steps", type=count, help="the learner's decisions")
    parser.add_argument("--seed", type=count)
    parser.add_argument("--out", type=Path, default=Path("runs", "sb3"), help="the folder for model.zip and agent.onnx")
    add_rule_flags(parser)
    arguments = parser.parse_args()
    flags = {key: value for key in ("steps", "seed") if (value := getattr(arguments, key)) is not None}
    with mistakes_in_one_line():
        config = merged(read_toml(DEFAULTS), read_toml(arguments.config))
        config = merged(config, {"game": rule_options(arguments), **flags})
        arguments.out.mkdir(parents=True, exist_ok=True)
        saved = io.BytesIO()
        train(config).save(saved)
        export_and_report(write_atomically(arguments.out / "model.zip", saved.getvalue()), arguments.out)


if __name__ == "__main__":
    main()
