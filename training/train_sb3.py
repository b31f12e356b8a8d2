"""Train the universal network with Stable-Baselines3's MaskablePPO, against a pool of its own snapshots."""

import argparse
import difflib
import inspect
import re
import tomllib
from pathlib import Path
from typing import Any

from recipe import count, export_and_report, make_folder, mistakes_in_one_line, parse_with_rules
from sb3_contrib import MaskablePPO
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecMonitor

from cross_env.integrations.sb3 import DominoVecEnv, SelfPlay, UniversalPolicy

DEFAULTS = Path(__file__).resolve().parents[1] / "configs" / "sb3.toml"
PPO_KEYS = set(inspect.signature(MaskablePPO).parameters) - {"policy", "policy_kwargs", "env", "seed"}


def train(config: dict[str, Any]) -> MaskablePPO:
    ppo = dict(config["ppo"])
    env = VecMonitor(DominoVecEnv(ppo.pop("num_envs"), opponent="random", **config["game"]))
    ppo["learning_rate"] = LinearSchedule(ppo["learning_rate"], 0.0, 1.0)
    model = MaskablePPO(UniversalPolicy, env, policy_kwargs=config["network"], seed=config["seed"], **ppo)
    return model.learn(config["steps"], SelfPlay(**config["self_play"]), log_interval=10)


def read_toml(path: Path) -> dict[str, Any]:
    content = path.read_bytes()
    text = content.decode("utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    return tomllib.loads("\n".join(text.splitlines()))


def merged(defaults: dict[str, Any], changes: dict[str, Any], section: str = "") -> dict[str, Any]:
    config, known = dict(defaults), sorted({*defaults, *(PPO_KEYS if section == "ppo" else ())})
    for name, value in changes.items():
        key = name.lower().replace("-", "_").replace(" ", "_")
        if key not in known and section != "game":  # the environment checks its own keys
            raise ValueError(f"unknown key {name!r}; did you mean {difflib.get_close_matches(key, known, 1, 0)[0]!r}?")
        default = defaults.get(key)
        if isinstance(default, dict):
            if not isinstance(value, dict):
                raise ValueError(f"{key} must be a table, not {value!r}")
            value = merged(default, value, key)
        elif isinstance(default, int | float):
            try:
                value = count(str(value)) if isinstance(default, int) else float(str(value))
            except ValueError:
                raise ValueError(f"{key} must be a number such as {default}, not {value!r}") from None
        config[key] = value
    return config


def check_trust(config: dict[str, Any], path: Path, trust: bool) -> None:
    if "trust" in config["game"]:
        raise ValueError(f"{path} cannot trust itself; give --trust")
    others = config["self_play"]["others"]
    for name in map(str, others if isinstance(others, list) else [others]):
        if ":" in name and not (trust or re.fullmatch(r"(search|master):\d+|(easy|medium|expert):points", name)):
            raise ValueError(f"{path} would run {name!r}; if you trust that file, add --trust")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", nargs="?", type=Path, default=DEFAULTS, help="changes to configs/sb3.toml")
    parser.add_argument("--steps", type=count, help="the learner's decisions")
    parser.add_argument("--seed", type=count)
    parser.add_argument("--out", type=Path, default=Path("runs", "sb3"), help="the folder for model.zip and agent.onnx")
    arguments, rules = parse_with_rules(parser)
    flags = {key: value for key in ("steps", "seed") if (value := getattr(arguments, key)) is not None}
    with mistakes_in_one_line():
        config = merged(read_toml(DEFAULTS), read_toml(arguments.config))
        check_trust(config, arguments.config, rules.get("trust", False))
        config = merged(config, {"game": rules, **flags})
        make_folder(arguments.out)
        train(config).save(partial := arguments.out / "model.partial")
        export_and_report(partial.replace(arguments.out / "model.zip"), arguments.out)


if __name__ == "__main__":
    main()
