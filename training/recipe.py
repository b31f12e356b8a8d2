"""What the frameworks' scripts share: their command line, and exporting and measuring what they trained."""

import argparse
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cross_env

REPORT_HANDS = 20_000
AGENT_HELP = "any name or path that cross_env.load_agent takes"


def count(text: str) -> int:
    """An argparse type that also reads 1e6."""
    number = int(text) if text.isdecimal() else float(text)
    if number < 0 or number % 1:
        raise ValueError(text)
    return int(number)


def parse_with_rules(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, dict[str, Any]]:
    """The script's own arguments, and the rule flags as keywords, which cross_env checks when it is given them."""
    parser.epilog = "It also takes the rule flags of `cross-dominoes train`, such as --variant draw --reserve 2."
    own = set(re.findall(r"--[\w-]+", parser.format_usage())) | {"--help"}
    flags = {word.partition("=")[0] for word in sys.argv[1:] if word.startswith("--")} - own
    for flag in flags:
        parser.add_argument(flag, action="store_true" if flag in ("--teams", "--match", "--trust") else "store")
    arguments = parser.parse_args()
    return arguments, {name: getattr(arguments, name) for name in sorted(flag[2:].replace("-", "_") for flag in flags)}


@contextmanager
def mistakes_in_one_line() -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        sys.exit(f"{Path(sys.argv[0]).name}: error: {error}")


def make_folder(out: Path) -> None:
    if any((out / name).exists() for name in ("agent.onnx", "model.zip", "checkpoints")):
        raise ValueError(f"{out} holds an earlier run; choose another folder with --out")
    out.mkdir(parents=True, exist_ok=True)


def report(name: object, results: list[Any]) -> None:
    for result in results:
        interval = "{:.1%} to {:.1%}".format(*result.ci95)
        print(f"{name} wins {result.win_rate:.1%} ({interval}) of {result.hands:,} against {result.opponent}")


def export_and_report(source: Any, folder: Path, **trained_on: Any) -> None:
    path = cross_env.export(source, folder / "agent.onnx", **trained_on)
    report(path, cross_env.evaluate(path, ["random", "heuristic"], REPORT_HANDS))


def run(train: Callable[[dict[str, Any], str, int, int], Any], framework: str, steps: int) -> None:
    """Call `train(rules, opponent, steps, seed)`, which returns a torch module that `cross_env.export` takes."""
    parser = argparse.ArgumentParser(description=sys.modules[train.__module__].__doc__)
    parser.add_argument("--opponent", default="random", help=f"{AGENT_HELP} (default: random)")
    parser.add_argument("--steps", type=count, default=steps, help=f"the learner's decisions (default: {steps:,})")
    parser.add_argument("--seed", type=count, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs", framework), help="the folder for agent.onnx")
    arguments, rules = parse_with_rules(parser)
    with mistakes_in_one_line():
        make_folder(arguments.out)
        network = train(rules, arguments.opponent, max(arguments.steps, 1), arguments.seed)
        export_and_report(network, arguments.out, **rules)
