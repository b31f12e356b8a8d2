"""`sweep`."""

import argparse
import json
import math
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cross_env.agents.spec import HEURISTIC
from cross_env.cli.flags import Commands, add_command, count, rule_options
from cross_env.cli.run_flags import add_run_flags, key_and_text, parse_value, run_settings, split_values
from cross_env.util.checks import quote


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "sweep", _sweep, "train several settings with several seeds each, and compare them")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    parser.add_argument("config", nargs="?", metavar="CONFIG.toml", help="what the settings share")
    parser.add_argument("--vary", metavar="KEY=A,B", help="values to try, in every combination", **several)
    parser.add_argument("--one-at-a-time", action="store_true", help="instead, try the base and each change alone")
    parser.add_argument("--seeds", type=count, default=3, metavar="N", help="runs a setting, from --seed (default: 3)")
    parser.add_argument("--jobs", type=count, metavar="N", help="runs at once (default: one for each core)")
    parser.add_argument("--against", default=HEURISTIC, metavar="AGENT", help="at the end (default: heuristic)")
    parser.add_argument("--hands", type=count, metavar="N", help="hands or matches against it (default: 20000 hands)")
    parser.add_argument("--metric", metavar="NAME", help="the column of metrics.csv to draw (default: a win rate)")
    parser.add_argument("--line", metavar="LABEL=Y", help="a horizontal line in the figure", **several)
    parser.add_argument("--plot", metavar="FILE", help="PNG, SVG or PDF (default: curves.png in --out)")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    add_run_flags(parser, "the sweep's folder; the same command goes on with it", out_required=True)


def _varied(items: list[str]) -> dict[str, list[Any]]:
    varied: dict[str, list[Any]] = {}
    for item in items:
        key, text = key_and_text(item, "--vary takes KEY=A,B")
        if key in varied:
            raise ValueError(f"{key} is varied twice")
        if not all(values := split_values(text)):
            raise ValueError(f"--vary {quote(item)} has an empty value; write default to leave a key as it is")
        varied[key] = [parse_value(value) for value in values]
    return varied


def _line(item: str) -> tuple[str, float]:
    label, text = key_and_text(item, usage := "--line takes LABEL=NUMBER")
    height = parse_value(text)
    if type(height) not in (int, float) or not math.isfinite(height):
        raise ValueError(f"{usage}, not {quote(item)}")
    return label, height


def _sweep(arguments: argparse.Namespace) -> None:
    from cross_env.learn.settings.named_code import trusted_table

    fixed = run_settings(arguments) | {f"game.{name}": value for name, value in rule_options(arguments).items()}
    table, out = trusted_table(arguments.config or None, fixed, arguments.trust), Path(arguments.out)
    varied, lines = _varied(arguments.vary), dict(map(_line, arguments.line))
    options = {name: getattr(arguments, name) for name in ("against", "hands", "jobs", "metric", "trust")}

    from cross_env.api.sweeping import FIGURE, TABLE, sweep
    from cross_env.api.training import new_config
    from cross_env.evaluation import output
    from cross_env.learn.run.sweep_plan import as_begun, plan_settings

    plot = Path(arguments.plot or out / FIGURE)
    try:
        with redirect_stdout(sys.stderr):  # users' own code may print
            settings = plan_settings(as_begun(table, out), fixed, varied, arguments.one_at_a_time, new_config)
            results = sweep(settings, arguments.seeds, out, lines=lines, plot=plot, **options)
    except KeyboardInterrupt:
        raise KeyboardInterrupt("the same command goes on from here") from None
    if arguments.json:
        print(json.dumps([asdict(result) for result in results], indent=2))
    else:
        print(output.sweep_text(results, bool(arguments.metric)), f"wrote {out / TABLE} and {plot}", sep="\n\n")
    if failures := [failure for result in results for failure in result.failures]:
        print(*failures, sep="\n", file=sys.stderr)
        raise ValueError(
            f"{len(failures)} of {len(results) * arguments.seeds} runs failed; the same command retries them"
        )
